package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** A JVM on the tests' class path, which ends with the JVM that started it. */
final class ChildJvm implements AutoCloseable {
    private final Path output = Files.createTempFile("transom-test", ".txt");
    private final Process process;

    /** The words of {@code prefix} come before the {@code java} command. */
    ChildJvm(List<String> prefix, Map<String, String> environment, Class<?> main, String... arguments)
            throws IOException {
        List<String> command = new ArrayList<>(prefix);
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                ChildJvm.class.getName(),
                main.getName()));
        command.addAll(List.of(arguments));
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
        builder.environment().putAll(environment);
        process = builder.start();
    }

    void awaitOutput(String text) throws InterruptedException {
        while (process.isAlive() && !output().contains(text)) {
            Thread.sleep(5);
        }
        assertThat(output()).contains(text);
    }

    /** Returns what it printed. */
    String awaitExit(int status) throws InterruptedException {
        assertThat(process.waitFor()).as("the exit status after %s", this).isEqualTo(status);
        return output();
    }

    void kill() {
        process.toHandle().destroyForcibly();
    }

    /** Makes a byte available on its standard input. */
    void nudge() throws IOException {
        process.getOutputStream().write('\n');
        process.getOutputStream().flush();
    }

    /** A process runs on after the signal, until the one thread that takes it has had a turn. */
    void stop() throws IOException, InterruptedException {
        signal("STOP");
        Path status = Path.of("/proc", Long.toString(process.pid()), "status");
        while (Files.exists(status) && !Files.readString(status).contains("(stopped)")) {
            Thread.sleep(1);
        }
    }

    void resume() throws IOException, InterruptedException {
        signal("CONT");
    }

    @Override
    public void close() {
        kill();
        process.onExit().join();
        try {
            Files.deleteIfExists(output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public String toString() {
        return output();
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        ProcessHandle parent = ProcessHandle.current().parent().orElseThrow();
        Thread.ofPlatform().daemon().start(() -> endWith(parent));
        Object rest = Arrays.copyOfRange(arguments, 1, arguments.length);
        Class.forName(arguments[0]).getMethod("main", String[].class).invoke(null, rest);
    }

    private static void endWith(ProcessHandle parent) {
        // With no descriptor left, every process looks dead to ProcessHandle.
        while (parent.isAlive() || Files.exists(Path.of("/proc", Long.toString(parent.pid())))) {
            LockSupport.parkNanos(1_000_000_000);
        }
        Runtime.getRuntime().halt(1);
    }

    private String output() {
        try {
            return Files.readString(output);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void signal(String name) throws IOException, InterruptedException {
        assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid())
                        .start()
                        .waitFor())
                .isZero();
    }
}
