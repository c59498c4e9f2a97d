package dev.transom.transport;

import java.util.concurrent.locks.LockSupport;

/** Pauses between attempts at a lock whose holder wakes nobody. */
public final class Backoff {
    /** From this attempt on, the pause gives up the core. */
    public static final int YIELDS_FROM = 64;

    private static final int SLEEPS_FROM = 256;
    private static final long SLEEP_NS = 50_000;

    private Backoff() {}

    @SuppressWarnings("ThreadPriorityCheck") // Yielding lets the holder run when threads outnumber cores.
    public static void pause(long attempt) {
        if (attempt < YIELDS_FROM) {
            Thread.onSpinWait();
        } else if (attempt < SLEEPS_FROM) {
            Thread.yield();
        } else {
            LockSupport.parkNanos(SLEEP_NS);
        }
    }
}
