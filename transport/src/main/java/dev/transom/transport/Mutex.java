package dev.transom.transport;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A reentrant lock for short sections. Thread-safe.
 *
 * <p>A small operation takes it once, so it is built to cost one compare-and-set: unlike {@code ReentrantLock} it has
 * no fence on release and stores no reference. In exchange, waiters poll.
 */
public final class Mutex {
    private static final VarHandle OWNER = Handles.field(MethodHandles.lookup(), "owner", long.class);

    @SuppressWarnings("UnusedVariable") // Through OWNER.
    private long owner;

    private int reentries;
    private final AtomicInteger waiting = new AtomicInteger();

    public void lock() {
        long self = Thread.currentThread().threadId();
        if (!OWNER.compareAndSet(this, 0L, self)) {
            lockTaken(self);
        }
    }

    /** Gives way to threads in {@link #lock}, which a thread that polls in a loop would otherwise starve. */
    public boolean tryLock() {
        return waiting.get() == 0
                && OWNER.compareAndSet(this, 0L, Thread.currentThread().threadId());
    }

    public void unlock() {
        if (reentries > 0) {
            reentries--;
        } else {
            OWNER.setRelease(this, 0L);
        }
    }

    boolean isHeldByCurrentThread() {
        return (long) OWNER.getOpaque(this) == Thread.currentThread().threadId();
    }

    private void lockTaken(long self) {
        if (isHeldByCurrentThread()) {
            reentries++;
            return;
        }
        waiting.incrementAndGet();
        for (long attempt = 0; (long) OWNER.getOpaque(this) != 0 || !OWNER.compareAndSet(this, 0L, self); attempt++) {
            Backoff.pause(attempt);
        }
        waiting.decrementAndGet();
    }
}
