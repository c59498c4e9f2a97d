package dev.transom.transport.join;

import dev.transom.transport.TransportException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** When a rank stops waiting for the others to join. */
record Deadline(long startNs, Duration timeout) {
    private static final int MOST_RANKS_NAMED = 16;

    static Deadline after(Duration timeout) {
        return new Deadline(System.nanoTime(), timeout);
    }

    boolean hasPassed() {
        return remainingNs() <= 0;
    }

    /** At least 1, because 0 means for ever to a socket. */
    int remainingMs() {
        return Math.clamp(TimeUnit.NANOSECONDS.toMillis(remainingNs()) + 1, 1, Integer.MAX_VALUE);
    }

    /** The message about ranks that have not come. */
    String missedBy(IntStream ranks) {
        List<Integer> all = ranks.boxed().toList();
        int unnamed = Math.max(0, all.size() - MOST_RANKS_NAMED);
        return "ranks " + all.subList(0, all.size() - unnamed) + (unnamed > 0 ? " and " + unnamed + " more" : "")
                + " did not join within " + timeout.toMillis() + " ms. Start them, or raise transom.join.timeout";
    }

    /** Leaves the interrupt pending. */
    static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw interrupted(e);
        }
    }

    static TransportException interrupted(Exception cause) {
        Thread.currentThread().interrupt();
        return new TransportException("interrupted while waiting for the other ranks to join", cause);
    }

    private long remainingNs() {
        return timeout.toNanos() - (System.nanoTime() - startNs);
    }
}
