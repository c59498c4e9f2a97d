package dev.transom;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.BrokenBarrierException;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.assertj.core.api.ThrowableAssertAlternative;

/** A job in which ranks may fail. Those that a test kills or stops are processes, and the others threads. */
final class FaultyJob implements AutoCloseable {
    /** What a rank throws in order to fail on purpose. */
    static final class Crash extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    private static final System.Logger LOG = System.getLogger("faults");
    private static final ThreadLocal<CyclicBarrier> MEETING = new ThreadLocal<>();

    private final int ranks;
    private final Job job;
    private final LocalRun threads;
    private final Map<Integer, ChildJvm> processes = new TreeMap<>();
    private final List<Transom> joined = new CopyOnWriteArrayList<>();

    FaultyJob(int ranks, Config.Builder config) {
        this.ranks = ranks;
        job = Job.create(ranks, config.build());
        threads = new LocalRun(job);
    }

    /** Runs a job of threads alone. */
    static void run(int ranks, Config.Builder config, RankMain main) throws InterruptedException {
        try (FaultyJob job = new FaultyJob(ranks, config)) {
            job.runOthers(main);
        }
    }

    /**
     * Waits for the other ranks that are threads, outside the library. A rank that returns from a collective cannot
     * know that the others have, and a failure before that may end the collective for them.
     */
    static void meet() throws InterruptedException, BrokenBarrierException {
        requireNonNull(MEETING.get()).await();
    }

    static ThrowableAssertAlternative<PeerFailedException> assertBlames(int rank, ThrowingCallable call) {
        return assertThatExceptionOfType(PeerFailedException.class)
                .isThrownBy(call)
                .satisfies(failure -> assertThat(failure.rank())
                        .as("the rank blamed by '%s'", failure.getMessage())
                        .isEqualTo(rank));
    }

    /** Starts {@code rank} as a process that runs an enum constant. */
    <P extends Enum<P> & RankMain> ChildJvm spawn(int rank, P program) throws IOException {
        return spawn(rank, program, List.of());
    }

    /** The words of {@code prefix} come before the {@code java} command. */
    <P extends Enum<P> & RankMain> ChildJvm spawn(int rank, P program, List<String> prefix) throws IOException {
        ChildJvm process = new ChildJvm(
                prefix,
                job.environment(rank),
                FaultyJob.class,
                program.getDeclaringClass().getName(),
                program.name());
        processes.put(rank, process);
        return process;
    }

    /** Runs the ranks that are not processes, and fails if one throws anything but a {@link Crash}. */
    void runOthers(RankMain main) throws InterruptedException {
        List<Throwable> failures = attemptOthers(main).values().stream()
                .filter(failure -> !(failure instanceof Crash))
                .toList();
        if (!failures.isEmpty()) {
            AssertionError error = new AssertionError("ranks failed. " + processes);
            failures.forEach(error::addSuppressed);
            throw error;
        }
    }

    /** Runs the ranks that are not processes, and returns what they threw. */
    Map<Integer, Throwable> attemptOthers(RankMain main) throws InterruptedException {
        CyclicBarrier meeting = new CyclicBarrier(ranks - processes.size());
        threads.start(IntStream.range(0, ranks).filter(rank -> !processes.containsKey(rank)), world -> {
            MEETING.set(meeting);
            main.run(world);
        });
        try {
            for (Thread thread : threads.threads().values()) {
                thread.join();
            }
        } catch (InterruptedException deadline) {
            // JUnit reports the deadline and the stacks, but a hang is often the echo of one of these.
            threads.failures().forEach(failure -> LOG.log(Level.ERROR, failure.toString(), failure.cause()));
            throw deadline;
        }
        Map<Integer, Throwable> failures = new TreeMap<>();
        threads.failures().forEach(failure -> failures.put(failure.rank(), failure.cause()));
        return failures;
    }

    /** For a test that drives a rank itself. */
    Transom join(int rank) {
        Transom transom = Transom.join(job.identity(rank), job.config());
        joined.add(transom);
        return transom;
    }

    @Override
    public void close() {
        processes.values().forEach(ChildJvm::close);
        joined.forEach(transom -> transom.expel("was still running at the end of its test"));
        threads.stop("was still running at the end of its test");
        job.close();
    }

    public static void main(String[] enumAndConstant) throws ReflectiveOperationException {
        Object program =
                Class.forName(enumAndConstant[0]).getField(enumAndConstant[1]).get(null);
        Transom.run((RankMain) requireNonNull(program));
    }
}
