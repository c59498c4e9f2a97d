package dev.transom;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Lends a rank's collectives room for the data that passes through it, and keeps that room between them: fresh pages
 * cost more than the copying. Needs the engine's lock.
 */
final class Scratch {
    private static final long MAX_KEPT_BYTES = 8 << 20;

    private MemorySegment kept = Operation.NONE;
    private @Nullable Arena arena;
    private int borrowers;

    /** Since there last was no borrower, whether it could be lent or not. */
    private long askedBytes;

    /** Grows to what the last borrowers asked for. */
    @SuppressWarnings("MustBeClosedChecker") // By free.
    void enter() {
        if (borrowers == 0) {
            long wanted = Math.min(askedBytes, MAX_KEPT_BYTES);
            askedBytes = 0;
            if (wanted > kept.byteSize()) {
                free();
                arena = Arena.ofShared();
                kept = arena.allocate(BitUtil.findNextPositivePowerOfTwo(wanted), BitUtil.CACHE_LINE_LENGTH);
            }
        }
        borrowers++;
    }

    /** Between {@link #enter} and {@link #leave}. The memory is not zeroed. Returns null if too little is left. */
    @Nullable
    MemorySegment take(long bytes) {
        if (bytes > MAX_KEPT_BYTES) {
            return null;
        }
        long start = askedBytes;
        askedBytes += BitUtil.align(bytes, BitUtil.CACHE_LINE_LENGTH);
        return askedBytes <= kept.byteSize() ? kept.asSlice(start, bytes) : null;
    }

    void leave() {
        borrowers--;
    }

    void free() {
        kept = Operation.NONE;
        if (arena != null) {
            arena.close();
            arena = null;
        }
    }
}
