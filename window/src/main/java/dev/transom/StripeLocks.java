package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.transport.Backoff;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The locks that make operations on one rank's memory atomic. Thread-safe.
 *
 * <p>They live beside that memory, so both paths take the same ones. A lock per stripe, instead of an atomic
 * instruction per element, lets a bulk accumulate be a plain loop, and serves elements of every width.
 */
final class StripeLocks {
    static final int STRIPE_BYTES = 1 << 15;
    static final int LOCK_BYTES = 64;

    /** For all borrowed memory of this process, so that two windows over one buffer are atomic against each other. */
    static final StripeLocks BORROWED = new StripeLocks(Arena.global().allocate(LOCK_BYTES, LOCK_BYTES), 0, null);

    private static final VarHandle WORD = JAVA_LONG.varHandle();
    private static final int STRIPE_SHIFT = Integer.numberOfTrailingZeros(STRIPE_BYTES);

    /** By the clock and not by attempts: on a crowded machine each yield costs a whole turn of every other thread. */
    private static final long WATCH_AFTER_NS = 25_000_000;

    private final MemorySegment words;
    private final int mask;
    private final long token;
    private final @Nullable HolderWatch watch;

    /** A held lock stores its holder's rank, so that {@code watch} can tell a waiter that it will never be released. */
    StripeLocks(MemorySegment words, int rank, @Nullable HolderWatch watch) {
        this.words = words;
        this.watch = watch;
        mask = (int) (words.byteSize() / LOCK_BYTES - 1);
        token = rank + 1L;
    }

    /**
     * Takes the lock for the byte at {@code offset}, and returns what {@link #unlock} needs. Throws {@link
     * PeerFailedException} if a failed rank keeps it: see {@link HolderWatch}.
     */
    long lock(long offset) {
        long lock = (long) indexOf(offset) * LOCK_BYTES;
        if (!WORD.compareAndSet(Blocks.asNative(words), lock, 0L, token)) {
            lockTaken(lock);
        }
        return lock;
    }

    int count() {
        return mask + 1;
    }

    /** Which lock covers the byte at {@code offset}. */
    int indexOf(long offset) {
        return (int) (offset >>> STRIPE_SHIFT) & mask;
    }

    void unlock(long lock) {
        WORD.setRelease(Blocks.asNative(words), lock, 0L);
    }

    /** Frees the locks that this rank holds. None of its threads may be able to go on under one. */
    void unlockOwn() {
        for (long lock = 0; lock < words.byteSize(); lock += LOCK_BYTES) {
            if ((long) WORD.getVolatile(words, lock) == token) {
                unlock(lock);
            }
        }
    }

    private void lockTaken(long lock) {
        HolderWatch.Vigil vigil = null;
        long slowSinceNs = 0;
        for (long attempt = 0; ; attempt++) {
            if (attempt == Backoff.YIELDS_FROM) {
                slowSinceNs = System.nanoTime();
            }
            Backoff.pause(attempt);
            boolean overdue = attempt >= Backoff.YIELDS_FROM && System.nanoTime() - slowSinceNs > WATCH_AFTER_NS;
            long held = (long) WORD.getVolatile(words, lock);
            boolean free = held == 0;
            int holder = (int) held - 1;
            if (free || held == token) {
                vigil = null;
            } else if (watch != null && (overdue || watch.hasFailed(holder))) {
                vigil = vigil != null && vigil.holder == holder ? vigil : watch.begin(holder);
                free = vigil.isGone();
            }
            if (free && WORD.compareAndSet(words, lock, held, token)) {
                return;
            }
        }
    }
}
