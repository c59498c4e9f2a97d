package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.agrona.BitUtil.CACHE_LINE_LENGTH;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/**
 * Copies between segments. A single word is a load and a store, several times faster than a bulk copy.
 *
 * <p>The JDK keeps one type profile for all segment accesses in the process, so once any code has used heap segments,
 * every access pays for virtual calls. Casting to the native class first tells the JIT what the profile cannot: that
 * took a direct get from 8 ns to 2.
 */
final class Blocks {
    private static final Class<? extends MemorySegment> NATIVE = MemorySegment.NULL.getClass();

    /**
     * Stores a multiple of this apart fall into few cache sets. When many wait, the lines fetched for them evict each
     * other before they are written. A fence after a few took a column of 1,024 longs from 9 us to 3.
     */
    private static final int SAME_SET_STRIDE = 512;

    private static final int BLOCKS_PER_FENCE = 12;

    private Blocks() {}

    static boolean isNative(MemorySegment segment) {
        return NATIVE.isInstance(segment);
    }

    static MemorySegment asNative(MemorySegment segment) {
        return NATIVE.cast(segment);
    }

    static void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
        if (bytes == Long.BYTES) {
            storeLong(to, toOffset, loadLong(from, fromOffset));
        } else {
            copyBulk(from, fromOffset, to, toOffset, bytes);
        }
    }

    static void copy(
            MemorySegment from,
            long fromOffset,
            long fromStride,
            MemorySegment to,
            long toOffset,
            long toStride,
            long blockBytes,
            long blocks) {
        boolean sharesSets = toStride % SAME_SET_STRIDE == 0 && blockBytes <= CACHE_LINE_LENGTH;
        long done = 0;
        for (; sharesSets && blocks - done > BLOCKS_PER_FENCE; done += BLOCKS_PER_FENCE) {
            copyEach(
                    from,
                    fromOffset + done * fromStride,
                    fromStride,
                    to,
                    toOffset + done * toStride,
                    toStride,
                    blockBytes,
                    BLOCKS_PER_FENCE);
            VarHandle.fullFence();
        }
        copyEach(
                from,
                fromOffset + done * fromStride,
                fromStride,
                to,
                toOffset + done * toStride,
                toStride,
                blockBytes,
                blocks - done);
    }

    private static void copyEach(
            MemorySegment from,
            long fromOffset,
            long fromStride,
            MemorySegment to,
            long toOffset,
            long toStride,
            long blockBytes,
            long blocks) {
        if (blockBytes == Long.BYTES) {
            for (long i = 0; i < blocks; i++) {
                storeLong(to, toOffset + i * toStride, loadLong(from, fromOffset + i * fromStride));
            }
        } else if (blockBytes == Integer.BYTES) {
            for (long i = 0; i < blocks; i++) {
                storeInt(to, toOffset + i * toStride, loadInt(from, fromOffset + i * fromStride));
            }
        } else {
            for (long i = 0; i < blocks; i++) {
                copyBulk(from, fromOffset + i * fromStride, to, toOffset + i * toStride, blockBytes);
            }
        }
    }

    /** Copies the blocks at {@code count} of the {@code starts}, past {@code offset}, to consecutive bytes. */
    static void gather(
            MemorySegment shaped,
            long offset,
            long[] starts,
            int first,
            int count,
            int blockBytes,
            MemorySegment packed,
            long packedOffset) {
        for (int i = 0; i < count; i++) {
            copyListed(shaped, offset + starts[first + i], packed, packedOffset + (long) i * blockBytes, blockBytes);
        }
    }

    /** The reverse of {@link #gather}. */
    static void scatter(
            MemorySegment shaped,
            long offset,
            long[] starts,
            int first,
            int count,
            int blockBytes,
            MemorySegment packed,
            long packedOffset) {
        for (int i = 0; i < count; i++) {
            copyListed(packed, packedOffset + (long) i * blockBytes, shaped, offset + starts[first + i], blockBytes);
        }
    }

    private static void copyListed(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, int bytes) {
        if (bytes == Integer.BYTES) {
            storeInt(to, toOffset, loadInt(from, fromOffset));
        } else {
            copy(from, fromOffset, to, toOffset, bytes);
        }
    }

    /** Reads an int or a long, as {@code bytes} says. */
    static long load(MemorySegment segment, long offset, int bytes) {
        return bytes == Long.BYTES ? loadLong(segment, offset) : loadInt(segment, offset);
    }

    /** Writes an int or a long, as {@code bytes} says. */
    static void store(MemorySegment segment, long offset, int bytes, long bits) {
        if (bytes == Long.BYTES) {
            storeLong(segment, offset, bits);
        } else {
            storeInt(segment, offset, (int) bits);
        }
    }

    private static void copyBulk(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
        if (isNative(from) && isNative(to)) {
            MemorySegment.copy(asNative(from), fromOffset, asNative(to), toOffset, bytes);
        } else {
            MemorySegment.copy(from, fromOffset, to, toOffset, bytes);
        }
    }

    private static long loadLong(MemorySegment segment, long offset) {
        return isNative(segment) ? asNative(segment).get(JAVA_LONG_UNALIGNED, offset) : Heap.loadLong(segment, offset);
    }

    private static int loadInt(MemorySegment segment, long offset) {
        return isNative(segment) ? asNative(segment).get(JAVA_INT_UNALIGNED, offset) : Heap.loadInt(segment, offset);
    }

    private static void storeLong(MemorySegment segment, long offset, long value) {
        if (isNative(segment)) {
            asNative(segment).set(JAVA_LONG_UNALIGNED, offset, value);
        } else {
            Heap.storeLong(segment, offset, value);
        }
    }

    private static void storeInt(MemorySegment segment, long offset, int value) {
        if (isNative(segment)) {
            asNative(segment).set(JAVA_INT_UNALIGNED, offset, value);
        } else {
            Heap.storeInt(segment, offset, value);
        }
    }

    /** Methods of their own, because the JIT inlines the JDK's accessors even on a path that is seldom taken. */
    private static final class Heap {
        static long loadLong(MemorySegment segment, long offset) {
            return segment.get(JAVA_LONG_UNALIGNED, offset);
        }

        static int loadInt(MemorySegment segment, long offset) {
            return segment.get(JAVA_INT_UNALIGNED, offset);
        }

        static void storeLong(MemorySegment segment, long offset, long value) {
            segment.set(JAVA_LONG_UNALIGNED, offset, value);
        }

        static void storeInt(MemorySegment segment, long offset, int value) {
            segment.set(JAVA_INT_UNALIGNED, offset, value);
        }
    }
}
