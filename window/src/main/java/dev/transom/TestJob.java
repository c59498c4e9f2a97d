package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.LocalRun.Failure;
import dev.transom.transport.join.Identity;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs a job inside a test, with its ranks as threads that talk over real UDP. It reports by {@link AssertionError}, so
 * it needs no extension in JUnit or any other framework. Set it up on one thread and run it once; any thread may then
 * {@link #kill}.
 *
 * <pre>{@code
 * TestJob.of(4).loss(0.05).run(world -> assertEquals(6, world.allReduce(world.rank(), Op.SUM)));
 * }</pre>
 */
public final class TestJob {
    private static final Duration DEFAULT_DEADLINE = Duration.ofSeconds(50);

    /** A rank that neither calls the library nor heeds an interrupt is left behind after this. */
    private static final Duration STOPPING = Duration.ofSeconds(5);

    private final int ranks;
    private final Meeting meeting;
    private final Set<Integer> killed = ConcurrentHashMap.newKeySet();
    private final Set<Integer> threw = ConcurrentHashMap.newKeySet();
    private final ThreadLocal<Integer> ownRank = new ThreadLocal<>();
    private Config config;
    private Duration deadline = DEFAULT_DEADLINE;
    private volatile @Nullable LocalRun running;

    private TestJob(int ranks, Config config) {
        Identity.requireSize(ranks);
        this.ranks = ranks;
        this.config = config;
        meeting = new Meeting(ranks);
    }

    /** A job in which every rank reaches every other through Aeron, on loopback. */
    public static TestJob of(int ranks) {
        return of(ranks, Config.builder().transport(Transport.UDP).build());
    }

    /** A job with exactly these settings. Under {@link Transport#AUTO} its ranks share memory. */
    public static TestJob of(int ranks, Config config) {
        return new TestJob(ranks, config);
    }

    /** Drops this share of the datagrams (0.05 is 5%), as {@link Config#loss} does. */
    public TestJob loss(double share) {
        config = config.toBuilder().loss(share).build();
        return this;
    }

    /** How long the job may take, from its start until the last rank has left. The default is 50 s. */
    public TestJob deadline(Duration limit) {
        if (!limit.isPositive()) {
            throw new IllegalArgumentException("a deadline must be positive, not " + limit);
        }
        deadline = limit;
        return this;
    }

    /**
     * Runs {@code main} as every rank, and waits for all of them.
     *
     * @return the traffic of all ranks together, which shows whether any datagram was dropped
     * @throws AssertionError if a rank threw that had not been killed. It names the first, and has what that threw as
     *     its cause and its stack. Also at the deadline or on an interrupt, which stop the job: it then shows where
     *     each rank was.
     */
    public Statistics run(RankMain main) {
        if (running != null) {
            throw new IllegalStateException("a TestJob runs once: make another");
        }
        try (Job job = Job.create(ranks, config)) {
            LocalRun run = new LocalRun(job);
            running = run;
            run.start(IntStream.range(0, ranks), world -> runRank(world, main));
            awaitEnd(run);
            requireNoFailure(run);
            return run.joined().values().stream()
                    .map(Transom::statistics)
                    .reduce(Statistics::plus)
                    .orElseThrow();
        }
    }

    /**
     * Waits until every rank has called this, has ended or has been killed. Call it before a kill: a rank that returns
     * from a collective cannot know that the others have, and the kill would end it for them. It makes no progress.
     *
     * @throws IllegalStateException unless the caller is the thread of a rank
     */
    public void meet() throws InterruptedException {
        Integer rank = ownRank.get();
        if (rank == null) {
            throw new IllegalStateException("only the thread that runs a rank of this job can call meet");
        }
        meeting.attend(rank);
    }

    /**
     * Ends a rank as the death of its process would: it sends nothing more, not even what it has batched, and keeps its
     * locks. When this returns, every rank knows. The rank's thread is interrupted, and what it throws is ignored.
     *
     * @throws IllegalStateException if the rank has not joined yet
     */
    public synchronized void kill(int rank) {
        if (rank < 0 || rank >= ranks) {
            throw Group.noSuchMember(rank, ranks);
        }
        LocalRun run = running;
        Transom victim = run == null ? null : run.joined().get(rank);
        if (run == null || victim == null) {
            throw new IllegalStateException("rank " + rank + " has not joined yet: call meet before kill");
        }
        // What a rank threw before it was killed still counts.
        if (!threw.contains(rank) && run.failures().stream().noneMatch(failure -> failure.rank() == rank)) {
            killed.add(rank);
        }
        victim.kill("was killed by its test", run.joined().values());
        requireNonNull(run.threads().get(rank)).interrupt();
        meeting.excuse(rank);
    }

    private void runRank(Communicator world, RankMain main) throws Exception {
        ownRank.set(world.rank());
        try {
            main.run(world);
        } catch (Exception | Error e) {
            // The meeting may end, and a kill follow, before the run has recorded this.
            threw.add(world.rank());
            throw e;
        } finally {
            meeting.excuse(world.rank());
        }
    }

    private void awaitEnd(LocalRun run) {
        try {
            if (!run.await(deadline)) {
                throw stop(run, "did not end within " + Setting.format(deadline));
            }
        } catch (InterruptedException e) {
            AssertionError error = stop(run, "had not ended when the test was interrupted");
            Thread.currentThread().interrupt();
            throw error;
        }
    }

    /** A hang is often the echo of a failure, so those come first. */
    private AssertionError stop(LocalRun run, String why) {
        List<Failure> failures = unexpectedFailures(run);
        List<Failure> stuck = new ArrayList<>();
        run.threads().forEach((rank, thread) -> {
            if (thread.isAlive()) {
                Throwable place = new Throwable("rank " + rank + " was here");
                place.setStackTrace(thread.getStackTrace());
                stuck.add(new Failure(rank, place));
            }
        });
        run.stop("was stopped, because its job " + why);
        try {
            run.await(STOPPING);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        String message = "ranks " + stuck.stream().map(Failure::rank).toList() + " " + why
                + (failures.isEmpty() ? "" : ", after " + failures.getFirst());
        return LocalRun.suppressing(LocalRun.suppressing(new AssertionError(message), failures), stuck);
    }

    private void requireNoFailure(LocalRun run) {
        List<Failure> failures = unexpectedFailures(run);
        if (!failures.isEmpty()) {
            Failure first = failures.getFirst();
            AssertionError error = new AssertionError(first.toString(), first.cause());
            // Test reports point at the top of this stack, and some leave out the causes.
            error.setStackTrace(first.cause().getStackTrace());
            throw LocalRun.suppressing(error, failures.subList(1, failures.size()));
        }
    }

    private List<Failure> unexpectedFailures(LocalRun run) {
        return run.failures().stream()
                .filter(failure -> !killed.contains(failure.rank()))
                .toList();
    }
}
