package dev.transom;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * One collective call, as a plan that {@link CollectiveQueue} carries out step by step after the {@link Agreement}. It
 * belongs to the calling thread until it is queued, and then needs the engine's lock.
 */
abstract class Collective {
    static final long NOT_INLINE = -1;

    final Group group;
    final Signature signature = new Signature();

    MemorySegment source = Operation.NONE;
    MemorySegment result = Operation.NONE;

    @Nullable
    Request<?> request;

    /** The only thread that may touch the buffers, if they are confined. */
    @Nullable
    Thread owner;

    @Nullable
    TransomException failure;

    private boolean borrows;
    private @Nullable Arena arena;

    Collective(Group group) {
        this.group = group;
    }

    /** The bytes of {@link #source} that ride with the agreement, or {@link #NOT_INLINE}. The same on all ranks. */
    long inlineBytes() {
        return NOT_INLINE;
    }

    /** Makes the result from what rode with the agreement. */
    void conclude(Agreement agreement) {}

    /** Plans the next exchange, or returns false after the last. Steps count from 0. */
    abstract boolean plan(int step, Exchange exchange);

    final long inlineIfSmall(long bytes) {
        return bytes <= Agreement.MAX_INLINE_BYTES / group.size ? bytes : NOT_INLINE;
    }

    /** Memory that lasts until the collective ends. It is not zeroed. */
    final MemorySegment scratch(long bytes) {
        if (!borrows) {
            group.rank.scratch.enter();
            borrows = true;
        }
        MemorySegment lent = group.rank.scratch.take(bytes);
        return lent != null ? lent : allocate(bytes);
    }

    /** Gives the caller's buffers back before the data has begun to move. */
    final void detach() {
        source = allocate(source.byteSize()).copyFrom(source);
        result = allocate(result.byteSize());
        owner = null;
    }

    final void release() {
        source = Operation.NONE;
        result = Operation.NONE;
        owner = null;
        if (borrows) {
            group.rank.scratch.leave();
            borrows = false;
        }
        if (arena != null) {
            arena.close();
            arena = null;
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // By release.
    private MemorySegment allocate(long bytes) {
        if (arena == null) {
            arena = Arena.ofShared();
        }
        return arena.allocate(bytes, Long.BYTES);
    }
}
