package dev.transom;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/** Runs the parts of a test side by side. */
final class Threads {
    interface Part {
        void run(int index) throws Exception;
    }

    private Threads() {}

    /** Waits for all parts, and throws the first failure. Even parts get platform threads, and odd ones virtual. */
    static void inParallel(int count, Part part) {
        run(count, index -> index % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual(), part);
    }

    private static void run(int count, IntFunction<Thread.Builder> builders, Part part) {
        List<Throwable> failures = new CopyOnWriteArrayList<>();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int index = i;
            threads.add(builders.apply(i).start(() -> {
                try {
                    part.run(index);
                } catch (Exception | Error e) {
                    failures.add(e);
                }
            }));
        }
        for (Thread thread : threads) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                threads.forEach(Thread::interrupt);
                failures.add(e);
                Thread.currentThread().interrupt();
            }
        }
        if (!failures.isEmpty()) {
            throw new AssertionError("a thread of the test failed: " + failures.getFirst(), failures.getFirst());
        }
    }

    /** Waits without a call into the library. The test's deadline ends the wait by an interrupt. */
    static void eventually(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(Duration.ofNanos(100_000));
        }
    }

    /** Runs a job in which only {@code manualRank} has no background thread, so it is paused whenever it does not call. */
    static void runWithManualRank(Topology topology, int ranks, int manualRank, RankMain main) {
        try (Job job = Job.create(ranks, topology.config().build())) {
            Config manual = job.config().toBuilder().progress(Progress.MANUAL).build();
            run(
                    ranks,
                    rank -> Thread.ofPlatform(),
                    rank -> Transom.join(job.identity(rank), rank == manualRank ? manual : job.config())
                            .runAndEnd(main));
        }
    }
}
