package dev.transom.tools.launch;

import dev.transom.Job;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The processes of one job: starts them, passes their output on, and stops them. Thread-safe. */
final class Ranks {
    private static final String AGRONA_OPENS = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";

    /** A rank writes to a pipe, so this property tells it whether somebody is watching the other end. */
    private static final String TERMINAL_PROPERTY = "dev.transom.terminal";

    /** How long a rank's shutdown hooks may take when the job is ended. */
    private static final Duration SHUTDOWN_GRACE = Duration.ofSeconds(2);

    private final Output out = new Output(new FileOutputStream(FileDescriptor.out));
    private final Output err = new Output(new FileOutputStream(FileDescriptor.err));
    private final boolean terminal = isTerminal();
    private final List<RankProcess> started = new CopyOnWriteArrayList<>();
    private final BlockingQueue<RankProcess> ended = new LinkedBlockingQueue<>();
    private boolean stopped;

    @SuppressWarnings("SystemConsoleNull") // Since JDK 25 it is null again without a terminal.
    private static boolean isTerminal() {
        Console console = System.console();
        return console != null && console.isTerminal();
    }

    /** Starts every rank, unless {@link #stop} came first. */
    synchronized void start(Job job, JobPlan plan, Program.Compiled program, List<String> arguments) {
        Binding binding = Binding.of(plan);
        for (int rank = 0; rank < plan.ranks() && !stopped; rank++) {
            Path reportFile = job.directory().resolve("failure-" + rank);
            List<String> command = javaCommand(plan, program);
            command.addAll(RankRunner.command(reportFile, program.mainClass(), arguments));
            ProcessBuilder builder = new ProcessBuilder(binding.apply(rank, command));
            builder.environment().putAll(job.environment(rank));
            try {
                start(rank, builder, reportFile);
            } catch (IOException e) {
                throw new LaunchException("cannot start rank " + rank + ": " + e.getMessage(), e);
            }
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Adding to an unbounded queue cannot fail.
    private void start(int rank, ProcessBuilder builder, Path reportFile) throws IOException {
        if (rank == 0) {
            builder.redirectInput(ProcessBuilder.Redirect.INHERIT);
        }
        Process process = builder.start();
        List<LinePump> pumps = List.of(
                new LinePump(process.getInputStream(), out, terminal),
                new LinePump(process.getErrorStream(), err, terminal));
        RankProcess running = new RankProcess(rank, process, reportFile, pumps);
        started.add(running);
        pumps.forEach(Thread::start);
        process.onExit().thenRun(() -> ended.add(running));
        process.getOutputStream().close();
    }

    private List<String> javaCommand(JobPlan plan, Program.Compiled program) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add(AGRONA_OPENS);
        command.add("-D" + TERMINAL_PROPERTY + "=" + terminal);
        command.addAll(ClassArchive.options(plan.jvmOptions()));
        command.addAll(plan.jvmOptions());
        command.add("-cp");
        command.add(Program.fullClassPath(program.classPath()));
        return command;
    }

    /** The started ranks, in order. */
    List<RankProcess> all() {
        return started;
    }

    /** The next rank to end, or null if none does within {@code patience}. */
    @Nullable
    RankProcess nextEnded(Duration patience) throws InterruptedException {
        return ended.poll(patience.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Output that is being lost, as to a closed pipe or a full disk, fails the job. */
    Optional<Failure> outputFailure() {
        return Optional.ofNullable(out.failure())
                .or(() -> Optional.ofNullable(err.failure()))
                .map(cause -> new Failure("cannot write the ranks' output: " + cause.getMessage(), 1));
    }

    /** Tells the user, between the ranks' lines. */
    void say(String message) {
        Charset charset = System.err.charset();
        byte[] line = ("transom: " + message + "\n").getBytes(charset);
        err.write(this, line, line.length);
    }

    /** Ends the ranks that still run, and the processes that they started: politely first, then by force. */
    synchronized void stop() throws InterruptedException {
        stopped = true;
        // Handles, because destroying a Process also discards the output that has not been read yet.
        List<ProcessHandle> victims = new ArrayList<>();
        for (RankProcess rank : started) {
            if (rank.process().isAlive()) {
                victims.add(rank.process().toHandle());
                victims.addAll(rank.process().descendants().toList());
            }
        }
        victims.forEach(ProcessHandle::destroy);
        awaitEnd();
        victims.forEach(ProcessHandle::destroyForcibly);
        awaitEnd();
    }

    private void awaitEnd() throws InterruptedException {
        long deadlineNs = System.nanoTime() + SHUTDOWN_GRACE.toNanos();
        for (RankProcess rank : started) {
            rank.process().waitFor(deadlineNs - System.nanoTime(), TimeUnit.NANOSECONDS);
        }
    }

    /** Waits until all the output of the ended ranks has been passed on. */
    void finishOutput() throws InterruptedException {
        for (RankProcess rank : started) {
            rank.finishOutput();
        }
    }
}
