package dev.transom.tools.observe.trace;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.transom.tools.observe.Probe;
import dev.transom.tools.observe.Text;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;

/** Joins the ranks' trace events into one file. The ranks are on one host, so they share its monotonic clock. */
public final class TraceProbe implements Probe {
    private static final String OPENING = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[";

    private final Path file;
    private final int limit;
    private long kept;
    private long dropped;
    private String separator = "\n";

    /** {@code limit} is the number of calls that each rank keeps. */
    public TraceProbe(Path file, int limit) {
        this.file = file;
        this.limit = limit;
    }

    @Override
    public Class<TraceRecorder> recorder() {
        return TraceRecorder.class;
    }

    @Override
    public List<String> prepare(Path directory) throws IOException {
        requireReplaceable();
        return List.of(
                "-D" + TraceRecorder.LIMIT_PROPERTY + "=" + limit,
                "-D" + TraceRecorder.ORIGIN_PROPERTY + "=" + System.nanoTime());
    }

    @Override
    public boolean report(List<InputStream> byRank, PrintStream out) throws IOException {
        try (Writer json = Files.newBufferedWriter(file, US_ASCII)) {
            json.write(OPENING);
            for (int rank = 0; rank < byRank.size(); rank++) {
                if (!copy(new BufferedReader(new InputStreamReader(byRank.get(rank), US_ASCII)), json)) {
                    out.println("transom: the trace lacks calls of rank " + rank + ": it was killed, or never joined");
                }
            }
            json.write("\n],\"otherData\":{\"droppedCalls\":" + dropped + "}}\n");
        }
        out.println("transom: wrote " + Text.count(kept, "call", "calls") + " to " + file
                + ". Open it at https://ui.perfetto.dev");
        if (dropped > 0) {
            out.println("transom: dropped " + Text.count(dropped, "earlier call", "earlier calls")
                    + ", as each rank keeps its last " + Text.count(limit) + ". --trace-limit keeps more");
        }
        return true;
    }

    /** Finds a mistake before the job runs. 'run --trace Main.java' must not cost the user Main.java. */
    private void requireReplaceable() throws IOException {
        if (Files.isRegularFile(file)) {
            try (InputStream old = Files.newInputStream(file)) {
                if (!OPENING.startsWith(new String(old.readNBytes(OPENING.length()), US_ASCII))) {
                    throw new IOException(
                            "the trace would replace " + file + ", which is not a trace. Give --trace another file");
                }
            }
        }
        boolean existed = Files.exists(file);
        try {
            Files.write(file, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        } catch (IOException e) {
            throw new IOException("the trace cannot be written to " + file + ": " + e, e);
        }
        if (!existed) {
            Files.delete(file.toRealPath());
        }
    }

    /** Returns whether the rank wrote to its end. A line is whole only if another follows it. */
    private boolean copy(BufferedReader lines, Writer json) throws IOException {
        String keptLine = lines.readLine();
        String droppedLine = lines.readLine();
        String line = lines.readLine();
        if (line == null) {
            return false;
        }
        kept += Long.parseLong(keptLine);
        dropped += Long.parseLong(droppedLine);
        for (String next; (next = lines.readLine()) != null; line = next) {
            json.append(separator).append(line);
            separator = ",\n";
        }
        return line.isEmpty();
    }
}
