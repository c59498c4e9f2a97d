package dev.transom.examples.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** A process with only the given variables, and all its output in one file. */
final class Command implements AutoCloseable {
    /** Less than a test's timeout, so that a failure shows the output. */
    private static final Duration PATIENCE = Duration.ofSeconds(45);

    private final List<String> words;
    private final Path output;
    private final Process process;

    Command(Path folder, Map<String, String> environment, List<String> words) throws IOException {
        this.words = words;
        output = Files.createTempFile(folder, "output", null);
        ProcessBuilder builder = new ProcessBuilder(words)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(output.toFile());
        builder.environment().clear();
        builder.environment().putAll(environment);
        process = builder.start();
    }

    long pid() {
        return process.pid();
    }

    Command awaitOutput(String text) throws IOException, InterruptedException {
        long startNs = System.nanoTime();
        while (process.isAlive() && !output().contains(text) && System.nanoTime() - startNs < PATIENCE.toNanos()) {
            Thread.sleep(5);
        }
        assertThat(output()).as("the output of %s", words).contains(text);
        return this;
    }

    /** Ends its standard input. */
    void release() throws IOException {
        process.getOutputStream().close();
    }

    /** Returns what it printed. */
    String finish(int status) throws IOException, InterruptedException {
        release();
        assertThat(process.waitFor(PATIENCE) ? process.exitValue() : "still running")
                .as("the status of %s after %s", words, output())
                .isEqualTo(status);
        return output();
    }

    String output() throws IOException {
        return Files.readString(output);
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
    }
}
