package dev.transom;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * One rank's exposed memory. Every operation ends here, whichever path it took. Thread-safe.
 *
 * <p>Offsets have been checked by the caller, and the segment checks them again.
 */
final class WindowMemory {
    /** Bounds how long a lock is held, as a stripe does for consecutive elements. */
    private static final int MAX_LISTED_PER_LOCK = 512;

    final MemorySegment segment;
    final StripeLocks locks;

    WindowMemory(MemorySegment segment, StripeLocks locks) {
        this.segment = segment;
        this.locks = locks;
    }

    void put(long offset, MemorySegment source, long sourceOffset, long bytes) {
        Blocks.copy(source, sourceOffset, segment, offset, bytes);
    }

    void get(long offset, MemorySegment destination, long destinationOffset, long bytes) {
        Blocks.copy(segment, offset, destination, destinationOffset, bytes);
    }

    void getWord(long offset, MemorySegment destination) {
        Blocks.store(destination, 0, Long.BYTES, Blocks.load(segment, offset, Long.BYTES));
    }

    void store(long offset, int bytes, long bits) {
        Blocks.store(segment, offset, bytes, bits);
    }

    /** The fence keeps the JIT from lifting the load out of a caller's polling loop. */
    long load(long offset, int bytes) {
        long bits = Blocks.load(segment, offset, bytes);
        VarHandle.acquireFence();
        return bits;
    }

    /** Accumulates one int, long or double, and returns the previous bits. */
    long accumulate(long offset, long bits, DataType type, int bytes, Op op) {
        long lock = locks.lock(offset);
        try {
            long old = Blocks.load(segment, offset, bytes);
            if (op != Op.NO_OP) {
                Blocks.store(segment, offset, bytes, Reducer.scalar(type, op, old, bits));
            }
            return old;
        } finally {
            locks.unlock(lock);
        }
    }

    /** Accumulates {@code count} scalars that have the same stripe lock, given as pairs of offset and bits. */
    void accumulateEach(Action action, long[] pairs, int first, int count) {
        long lock = locks.lock(pairs[first]);
        try {
            Reducer.of(action.type, action.op).combineEach(segment, pairs, first, count);
        } finally {
            locks.unlock(lock);
        }
    }

    long compareAndExchange(long offset, int bytes, long expected, long bits) {
        long lock = locks.lock(offset);
        try {
            long old = Blocks.load(segment, offset, bytes);
            if (old == expected) {
                Blocks.store(segment, offset, bytes, bits);
            }
            return old;
        } finally {
            locks.unlock(lock);
        }
    }

    /** Applies {@code action} to consecutive bytes. Of the two buffers, it touches those that the action uses. */
    void apply(
            Action action,
            long offset,
            MemorySegment source,
            long sourceOffset,
            MemorySegment destination,
            long destinationOffset,
            long bytes) {
        if (action == Action.PUT) {
            put(offset, source, sourceOffset, bytes);
        } else if (action == Action.GET) {
            get(offset, destination, destinationOffset, bytes);
        } else if (bytes == Long.BYTES && !action.fetches && action.writes && action.type == DataType.LONG) {
            accumulate(offset, Blocks.load(source, sourceOffset, Long.BYTES), DataType.LONG, Long.BYTES, action.op);
        } else {
            accumulate(action, offset, source, sourceOffset, destination, destinationOffset, bytes);
        }
    }

    /** Applies {@code action} to blocks that are {@code stride} apart here, and {@code bufferStride} in the buffers. */
    void apply(
            Action action,
            long offset,
            long stride,
            MemorySegment source,
            long sourceOffset,
            MemorySegment destination,
            long destinationOffset,
            long bufferStride,
            long blockBytes,
            long blocks) {
        if (action == Action.PUT) {
            Blocks.copy(source, sourceOffset, bufferStride, segment, offset, stride, blockBytes, blocks);
        } else if (action == Action.GET) {
            Blocks.copy(segment, offset, stride, destination, destinationOffset, bufferStride, blockBytes, blocks);
        } else {
            for (long done = 0; done < blocks; ) {
                long at = offset + done * stride;
                long skip = done * bufferStride;
                long spare = roomInStripe(at) - blockBytes;
                long together = spare < stride || stride == 0 ? 1 : Math.min(blocks - done, spare / stride + 1);
                if (spare < 0) {
                    accumulate(
                            action, at, source, sourceOffset + skip, destination, destinationOffset + skip, blockBytes);
                } else {
                    accumulateInStripe(
                            action,
                            at,
                            stride,
                            source,
                            sourceOffset + skip,
                            destination,
                            destinationOffset + skip,
                            bufferStride,
                            (int) blockBytes,
                            together);
                }
                done += together;
            }
        }
    }

    /** Applies {@code action} to the blocks at {@code count} of the {@code starts}, and to packed buffers. */
    void applyListed(
            Action action,
            long offset,
            long[] starts,
            int count,
            int blockBytes,
            MemorySegment source,
            long sourceOffset,
            MemorySegment destination,
            long destinationOffset) {
        if (action == Action.PUT) {
            Blocks.scatter(segment, offset, starts, 0, count, blockBytes, source, sourceOffset);
            return;
        } else if (action == Action.GET) {
            Blocks.gather(segment, offset, starts, 0, count, blockBytes, destination, destinationOffset);
            return;
        }
        Reducer reducer = Reducer.of(action.type, action.op);
        for (int done = 0, together; done < count; done += Math.max(1, together)) {
            long at = offset + starts[done];
            long from = sourceOffset + (long) done * blockBytes;
            long to = destinationOffset + (long) done * blockBytes;
            together = underOneLock(offset, starts, done, Math.min(count - done, MAX_LISTED_PER_LOCK), blockBytes);
            if (together == 0) {
                accumulate(action, at, source, from, destination, to, blockBytes);
                continue;
            }
            long lock = locks.lock(at);
            try {
                if (action.fetches) {
                    Blocks.gather(segment, offset, starts, done, together, blockBytes, destination, to);
                }
                reducer.combineListed(segment, offset, starts, done, together, blockBytes, source, from);
            } finally {
                locks.unlock(lock);
            }
        }
    }

    /** How many blocks from {@code first} on lie wholly under the lock of its first byte. */
    private int underOneLock(long offset, long[] starts, int first, int most, int blockBytes) {
        int lock = locks.indexOf(offset + starts[first]);
        for (int i = 0; i < most; i++) {
            long at = offset + starts[first + i];
            if (locks.indexOf(at) != lock || roomInStripe(at) < blockBytes) {
                return i;
            }
        }
        return most;
    }

    private void accumulate(
            Action action,
            long offset,
            MemorySegment source,
            long sourceOffset,
            MemorySegment previous,
            long previousOffset,
            long bytes) {
        for (long done = 0; done < bytes; ) {
            // In a region attached at an odd offset, an element can straddle two stripes. It belongs to the first.
            long room = (roomInStripe(offset + done) + action.alignmentMask) & ~action.alignmentMask;
            int piece = (int) Math.min(bytes - done, room);
            accumulateInStripe(
                    action,
                    offset + done,
                    0,
                    source,
                    sourceOffset + done,
                    previous,
                    previousOffset + done,
                    0,
                    piece,
                    1);
            done += piece;
        }
    }

    private void accumulateInStripe(
            Action action,
            long offset,
            long stride,
            MemorySegment source,
            long sourceOffset,
            MemorySegment previous,
            long previousOffset,
            long bufferStride,
            int blockBytes,
            long blocks) {
        long lock = locks.lock(offset);
        try {
            if (action.fetches) {
                Blocks.copy(segment, offset, stride, previous, previousOffset, bufferStride, blockBytes, blocks);
            }
            Reducer.of(action.type, action.op)
                    .combine(segment, offset, stride, source, sourceOffset, bufferStride, blockBytes, blocks);
        } finally {
            locks.unlock(lock);
        }
    }

    private static long roomInStripe(long offset) {
        return StripeLocks.STRIPE_BYTES - (offset & (StripeLocks.STRIPE_BYTES - 1));
    }
}
