package dev.transom;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * One rank's exposed memory. Every operation ends here, whichever path it took. Thread-safe.
 *
 * <p>Offsets have been checked by the caller, and the segment checks them again.
 */
final class WindowMemory {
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
            for (long i = 0; i < blocks; i++) {
                long skip = i * bufferStride;
                apply(
                        action,
                        offset + i * stride,
                        source,
                        sourceOffset + skip,
                        destination,
                        destinationOffset + skip,
                        blockBytes);
            }
        }
    }

    private void accumulate(
            Action action,
            long offset,
            MemorySegment source,
            long sourceOffset,
            MemorySegment previous,
            long previousOffset,
            long bytes) {
        Reducer reducer = Reducer.of(action.type, action.op);
        for (long done = 0; done < bytes; ) {
            long at = offset + done;
            // In a region attached at an odd offset, an element can straddle two stripes. It belongs to the first.
            long room = StripeLocks.STRIPE_BYTES - at % StripeLocks.STRIPE_BYTES;
            int piece = (int) Math.min(bytes - done, (room + action.alignmentMask) & ~action.alignmentMask);
            long lock = locks.lock(at);
            try {
                if (action.fetches) {
                    get(at, previous, previousOffset + done, piece);
                }
                reducer.combine(segment, at, source, sourceOffset + done, piece);
            } finally {
                locks.unlock(lock);
            }
            done += piece;
        }
    }
}
