package dev.transom.tools;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** A command in a real process, with its output in files. Closing it kills whatever a failed test left running. */
final class CommandRun implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofSeconds(50);

    record Result(int status, String out, String err) {
        /** The lines of standard output of a command that must have succeeded without a complaint. */
        List<String> lines() {
            assertThat(err).isEmpty();
            assertThat(status).isZero();
            return out.lines().toList();
        }
    }

    private final Process process;
    private final Path out;
    private final Path err;

    CommandRun(Path folder, ProcessBuilder builder) throws IOException {
        out = Files.createTempFile(folder, "out", null);
        err = Files.createTempFile(folder, "err", null);
        process = builder.directory(folder.toFile())
                .redirectOutput(out.toFile())
                .redirectError(err.toFile())
                .start();
    }

    /** The transom command, on the classes under test. */
    static ProcessBuilder transom(String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName()));
        command.addAll(List.of(arguments));
        if (arguments.length > 1 && List.of("run", "bench").contains(arguments[0])) {
            // These jobs are over before the optimising compiler pays off.
            command.add(command.size() - arguments.length + 1, "--jvm-option=-XX:TieredStopAtLevel=1");
        }
        return new ProcessBuilder(command);
    }

    /** Runs the transom command in {@code folder} to its end. */
    static Result transom(Path folder, String... arguments) throws Exception {
        return run(folder, transom(arguments));
    }

    static Result run(Path folder, ProcessBuilder builder) throws Exception {
        try (CommandRun run = new CommandRun(folder, builder)) {
            return run.finish("");
        }
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        long startNs = System.nanoTime();
        while (!condition.call()) {
            assertThat(Duration.ofNanos(System.nanoTime() - startNs)).as(what).isLessThan(DEADLINE);
            Thread.sleep(20);
        }
    }

    ProcessHandle handle() {
        return process.toHandle();
    }

    List<String> awaitLines(int count) throws Exception {
        await(count + " lines of output", () -> Files.readAllLines(out).size() >= count || !process.isAlive());
        return Files.readAllLines(out);
    }

    Result finish(String input) throws Exception {
        try (OutputStream stdin = process.getOutputStream()) {
            stdin.write(input.getBytes(UTF_8));
        }
        assertThat(process.waitFor(DEADLINE))
                .as("ended in time, having said: %s", Files.readString(err))
                .isTrue();
        return new Result(process.exitValue(), Files.readString(out), Files.readString(err));
    }

    @Override
    public void close() {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
    }
}
