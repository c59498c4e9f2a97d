package dev.transom.examples.bfs;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.LineNumberReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;

/**
 * Reads an edge list as SNAP publishes them: two ids on each line, apart by tabs or spaces, and comments after '#'.
 * Further columns, such as a weight or a time, are ignored if every line has as many.
 */
final class EdgeListFile {
    private static final int MAX_EDGES = 1 << 29;
    private static final int MAX_QUOTED = 60;
    private static final Pattern FIELD = Pattern.compile("#.*|([^\\h\\uFEFF#]+)", Pattern.DOTALL);
    private static final Pattern ID = Pattern.compile("0*([1-9][0-9]*|0)");

    /** Ids stay text, because some published ones do not fit a long. */
    private final Map<String, Integer> vertexById = new HashMap<>();

    private final IntArrayList ends = new IntArrayList();
    private int columns;

    private EdgeListFile() {}

    /** The search starts at {@code rootId}, or else at the first id. The exception for a bad line names it. */
    static Edges read(Path file, @Nullable String rootId) throws IOException {
        EdgeListFile list = new EdgeListFile();
        boolean zipped = file.toString().toLowerCase(Locale.ROOT).endsWith(".gz");
        try (InputStream bytes = Files.newInputStream(file);
                LineNumberReader lines = new LineNumberReader(
                        new InputStreamReader(zipped ? new GZIPInputStream(bytes) : bytes, UTF_8))) {
            for (String line; (line = lines.readLine()) != null; ) {
                list.add(line, lines.getLineNumber());
            }
        }
        if (list.ends.isEmpty()) {
            throw new IOException("there are no edges in it");
        }
        return new Edges(list.vertexById.size(), rootId == null ? 0 : list.find(rootId), list.ends.toIntArray());
    }

    private void add(String line, int number) throws IOException {
        int found = 0;
        for (Matcher field = FIELD.matcher(line); field.find() && field.group(1) != null; found++) {
            if (found < 2) {
                Matcher id = ID.matcher(field.group());
                if (!id.matches()) {
                    throw badLine(number, line, "an id must be a whole number from 0 up, followed by a tab or space");
                }
                ends.addInt(vertexById.computeIfAbsent(id.group(1), _ -> vertexById.size()));
            }
        }
        columns = columns == 0 ? found : columns;
        if (found == 1) {
            throw badLine(number, line, "an edge needs two ids");
        } else if (found != 0 && found != columns) {
            throw badLine(number, line, "it has " + found + " columns, but the first edge has " + columns);
        } else if (ends.size() / 2 > MAX_EDGES) {
            throw badLine(number, line, "a graph can have at most " + MAX_EDGES + " edges");
        }
    }

    private int find(String rootId) throws IOException {
        Matcher id = ID.matcher(rootId.strip());
        Integer vertex = id.matches() ? vertexById.get(id.group(1)) : null;
        if (vertex == null) {
            throw new IOException("no edge has the id '" + rootId + "' that --root names");
        }
        return vertex;
    }

    /** Control characters are not shown, as a terminal would act on them. */
    private static IOException badLine(int number, String line, String cause) {
        String quoted = line.length() > MAX_QUOTED ? line.substring(0, MAX_QUOTED) + "..." : line;
        return new IOException("line " + number + " is '" + quoted.replaceAll("[\\p{C}&&[^\t]]", "?") + "': " + cause);
    }
}
