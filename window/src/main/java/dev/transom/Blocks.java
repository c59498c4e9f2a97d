package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;

/** Copies between segments. A single word is a load and a store, several times faster than a bulk copy. */
final class Blocks {
    private Blocks() {}

    static void copy(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
        if (bytes == Long.BYTES) {
            to.set(JAVA_LONG_UNALIGNED, toOffset, from.get(JAVA_LONG_UNALIGNED, fromOffset));
        } else {
            copyBulk(from, fromOffset, to, toOffset, bytes);
        }
    }

    private static void copyBulk(MemorySegment from, long fromOffset, MemorySegment to, long toOffset, long bytes) {
        MemorySegment.copy(from, fromOffset, to, toOffset, bytes);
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
        if (blockBytes == Long.BYTES) {
            for (long i = 0; i < blocks; i++) {
                long word = from.get(JAVA_LONG_UNALIGNED, fromOffset + i * fromStride);
                to.set(JAVA_LONG_UNALIGNED, toOffset + i * toStride, word);
            }
        } else if (blockBytes == Integer.BYTES) {
            for (long i = 0; i < blocks; i++) {
                int word = from.get(JAVA_INT_UNALIGNED, fromOffset + i * fromStride);
                to.set(JAVA_INT_UNALIGNED, toOffset + i * toStride, word);
            }
        } else {
            for (long i = 0; i < blocks; i++) {
                copyBulk(from, fromOffset + i * fromStride, to, toOffset + i * toStride, blockBytes);
            }
        }
    }

    /** Reads an int or a long, as {@code bytes} says. */
    static long load(MemorySegment segment, long offset, int bytes) {
        return bytes == Long.BYTES ? segment.get(JAVA_LONG_UNALIGNED, offset) : segment.get(JAVA_INT_UNALIGNED, offset);
    }

    /** Writes an int or a long, as {@code bytes} says. */
    static void store(MemorySegment segment, long offset, int bytes, long bits) {
        if (bytes == Long.BYTES) {
            segment.set(JAVA_LONG_UNALIGNED, offset, bits);
        } else {
            segment.set(JAVA_INT_UNALIGNED, offset, (int) bits);
        }
    }
}
