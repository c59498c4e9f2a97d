package dev.transom.io;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntSupplier;

/** Runs calls one at a time, in the order in which they were made. Thread-safe. No wait here ends at an interrupt. */
final class Lane {
    private static final long IDLE_SECONDS = 1;
    private static final long POLL_INTERVAL_NS = 200_000;

    private final ThreadPoolExecutor background;
    private CompletableFuture<?> last = CompletableFuture.completedFuture(null);

    Lane(String threadName) {
        background = new ThreadPoolExecutor(
                0,
                1,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform().name(threadName).daemon().factory());
    }

    /**
     * Runs {@code work} on this thread, when its turn comes. Until then it calls {@code poll}: earlier calls may wait for
     * a rank that waits for a transfer which only this thread can send.
     */
    void run(IntSupplier poll, Runnable work) {
        Turn turn = takeTurn();
        turn.pollUntilDue(poll);
        turn.run(work);
    }

    /** Runs {@code work} on the lane's own thread. */
    synchronized void start(Runnable work) {
        Turn turn = takeTurn();
        background.execute(() -> turn.run(work));
    }

    void awaitEarlier() {
        takeTurn().run(() -> {});
    }

    void drainAndEnd() {
        awaitEarlier();
        background.shutdown();
    }

    private synchronized Turn takeTurn() {
        Turn turn = new Turn(last, new CompletableFuture<>());
        last = turn.own;
        return turn;
    }

    private record Turn(CompletableFuture<?> previous, CompletableFuture<?> own) {
        void run(Runnable work) {
            previous.join();
            try {
                work.run();
            } finally {
                own.complete(null);
            }
        }

        void pollUntilDue(IntSupplier poll) {
            boolean interrupted = false;
            while (!previous.isDone()) {
                if (poll.getAsInt() == 0) {
                    interrupted |= Thread.interrupted();
                    LockSupport.parkNanos(POLL_INTERVAL_NS);
                }
            }
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
