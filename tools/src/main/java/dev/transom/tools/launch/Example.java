package dev.transom.tools.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URL;
import java.util.List;
import java.util.stream.Stream;

/** A program that the command knows by name, from a line of {@code META-INF/transom/examples} on its class path. */
public record Example(String name, String mainClass, String summary) {
    private static final String INDEX = "META-INF/transom/examples";

    /** Every example, in the order of the index. */
    public static List<Example> all() {
        return ClassLoader.getSystemClassLoader()
                .resources(INDEX)
                .flatMap(Example::lines)
                .map(String::strip)
                .filter(line -> !line.isEmpty() && !line.startsWith("#"))
                .map(Example::parse)
                .toList();
    }

    private static Stream<String> lines(URL index) {
        try (InputStream in = index.openStream()) {
            return new String(in.readAllBytes(), UTF_8).lines();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Example parse(String line) {
        String[] fields = line.split("\\s+", 3);
        if (fields.length < 3) {
            throw new LaunchException(INDEX + " needs a name, a main class and a summary in the line '" + line + "'");
        }
        return new Example(fields[0], fields[1], fields[2]);
    }
}
