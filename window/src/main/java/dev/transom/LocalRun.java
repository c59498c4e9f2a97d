package dev.transom;

import dev.transom.transport.host.Uninterrupted;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** The ranks of a job that are threads of this JVM, and what they threw. Thread-safe. */
final class LocalRun {
    record Failure(int rank, Throwable cause) {
        @Override
        public String toString() {
            return "rank " + rank + " failed: " + cause;
        }
    }

    private final Job job;
    private final SortedMap<Integer, Thread> threads = new ConcurrentSkipListMap<>();
    private final Map<Integer, Transom> joined = new ConcurrentSkipListMap<>();
    private final List<Failure> failures = new CopyOnWriteArrayList<>();

    LocalRun(Job job) {
        this.job = job;
    }

    /** Does what {@link Transom#runLocal} says. An interrupt ends the whole job. */
    static void runAll(int ranks, Config config, RankMain main) {
        try (Job job = Job.create(ranks, config)) {
            LocalRun run = new LocalRun(job);
            run.start(IntStream.range(0, ranks), main);
            try {
                for (Thread thread : run.threads.values()) {
                    thread.join();
                }
            } catch (InterruptedException e) {
                run.stop("was stopped, because the thread in runLocal was interrupted");
                run.threads.values().forEach(Uninterrupted::join);
                Thread.currentThread().interrupt();
                throw suppressing(new Interruption("the ranks of a local job"), run.failures());
            }
            run.throwFirstFailure();
        }
    }

    static <T extends Throwable> T suppressing(T thrown, List<Failure> others) {
        others.forEach(other -> thrown.addSuppressed(other.cause));
        return thrown;
    }

    void start(IntStream ranks, RankMain main) {
        ranks.forEach(rank -> threads.put(
                rank, Thread.ofPlatform().name("transom-rank-" + rank).daemon().unstarted(() -> runRank(rank, main))));
        threads.values().forEach(Thread::start);
    }

    /** Returns false if a rank still runs after {@code patience}. */
    boolean await(Duration patience) throws InterruptedException {
        long startNs = System.nanoTime();
        for (Thread thread : threads.values()) {
            if (!thread.join(patience.minusNanos(System.nanoTime() - startNs))) {
                return false;
            }
        }
        return true;
    }

    /** Ends every wait of every rank. */
    void stop(String reason) {
        threads.values().forEach(Thread::interrupt);
        joined.values().forEach(transom -> transom.expel(reason));
    }

    SortedMap<Integer, Thread> threads() {
        return Collections.unmodifiableSortedMap(threads);
    }

    Map<Integer, Transom> joined() {
        return Collections.unmodifiableMap(joined);
    }

    /** Causes first: a rank that only noticed another's failure may have ended sooner. */
    List<Failure> failures() {
        return failures.stream()
                .sorted(Comparator.comparing(failure -> failure.cause instanceof PeerFailedException))
                .toList();
    }

    private void throwFirstFailure() {
        List<Failure> all = failures();
        if (!all.isEmpty()) {
            Failure first = all.getFirst();
            throw suppressing(
                    first.cause instanceof PeerFailedException peer
                            ? (TransomException) new PeerFailedException(peer.rank(), first.toString()).initCause(peer)
                            : new TransomException(first.toString(), first.cause),
                    all.subList(1, all.size()));
        }
    }

    private void runRank(int rank, RankMain main) {
        try {
            Transom transom = Transom.join(job.identity(rank), job.config());
            joined.put(rank, transom);
            transom.runAndEnd(world -> {
                try {
                    main.run(world);
                } catch (Exception | Error e) {
                    // Noted before the other ranks hear of it, so that the list is in the order of causes.
                    failures.add(new Failure(rank, e));
                    throw e;
                }
            });
        } catch (RuntimeException | Error e) {
            if (failures.stream().noneMatch(failure -> failure.rank == rank)) {
                failures.add(new Failure(rank, e));
            }
        }
    }
}
