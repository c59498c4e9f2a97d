package dev.transom;

import dev.transom.transport.host.Uninterrupted;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** A job whose ranks are threads. For one call on one thread. */
final class LocalRun {
    private record Failure(int rank, Throwable cause) {}

    private final int ranks;
    private final Config config;
    private final RankMain main;
    private final List<Transom> joined = new CopyOnWriteArrayList<>();
    private final List<Failure> failures = new CopyOnWriteArrayList<>();

    LocalRun(int ranks, Config config, RankMain main) {
        this.ranks = ranks;
        this.config = config;
        this.main = main;
    }

    void run() {
        try (Job job = Job.create(ranks, config)) {
            awaitAll(IntStream.range(0, ranks)
                    .mapToObj(rank ->
                            Thread.ofPlatform().name("transom-rank-" + rank).start(() -> runRank(job, rank)))
                    .toList());
        }
        if (failures.isEmpty()) {
            return;
        }
        // A rank that only noticed another's failure may have ended sooner.
        Failure first = failures.stream()
                .filter(failure -> !(failure.cause instanceof PeerFailedException))
                .findFirst()
                .orElse(failures.getFirst());
        String message = "rank " + first.rank + " failed: " + first.cause;
        TransomException thrown = first.cause instanceof PeerFailedException peer
                ? (TransomException) new PeerFailedException(peer.rank(), message).initCause(peer)
                : new TransomException(message, first.cause);
        failures.stream()
                .filter(failure -> failure.rank != first.rank)
                .forEach(other -> thrown.addSuppressed(other.cause));
        throw thrown;
    }

    private void runRank(Job job, int rank) {
        try {
            Transom transom = Transom.join(job.identity(rank), job.config());
            joined.add(transom);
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

    /** An interrupt, such as a test's deadline, ends the whole job. */
    private void awaitAll(List<Thread> threads) {
        try {
            for (Thread thread : threads) {
                thread.join();
            }
        } catch (InterruptedException e) {
            threads.forEach(Thread::interrupt);
            joined.forEach(transom -> transom.expel("was stopped, because the thread in runLocal was interrupted"));
            threads.forEach(Uninterrupted::join);
            Thread.currentThread().interrupt();
            TransomException thrown = new Interruption("the ranks of a local job");
            failures.forEach(failure -> thrown.addSuppressed(failure.cause));
            throw thrown;
        }
    }
}
