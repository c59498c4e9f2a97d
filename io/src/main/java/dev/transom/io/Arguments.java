package dev.transom.io;

import dev.transom.Shape;
import java.lang.foreign.MemorySegment;

/** Checks of a call's arguments, which come before it changes anything or counts as a collective call. */
final class Arguments {
    /** Leaves room to add a round's length to any offset. */
    private static final long MAX_FILE_BYTES = 1L << 62;

    private static final Thread NOBODY = Thread.ofVirtual().unstarted(() -> {});

    private Arguments() {}

    static void requireTransfer(long offset, Shape shape, MemorySegment buffer, boolean fills) {
        requireInFile(offset, shape.extent());
        if (shape.byteSize() != buffer.byteSize()) {
            throw new IllegalArgumentException(
                    "the shape selects " + shape.byteSize() + " bytes, but the buffer has " + buffer.byteSize());
        } else if (shape.overlaps()) {
            throw new IllegalArgumentException("the blocks of the file's shape overlap");
        } else if (!buffer.isAccessibleBy(Thread.currentThread())
                || !buffer.scope().isAlive()) {
            throw new IllegalArgumentException("the buffer's arena is closed, or confined to another thread");
        } else if (fills && buffer.isReadOnly()) {
            throw new IllegalArgumentException("the destination is read-only");
        }
    }

    static void requireInFile(long offset, long extent) {
        if (offset < 0 || offset > MAX_FILE_BYTES - extent) {
            throw new IndexOutOfBoundsException(
                    extent + " bytes at offset " + offset + " lie outside a file, which has up to 2^62 bytes");
        }
    }

    static boolean isConfined(MemorySegment buffer) {
        return !buffer.isAccessibleBy(NOBODY);
    }

    static MemorySegment shared(MemorySegment buffer) {
        if (isConfined(buffer)) {
            throw new IllegalArgumentException("a file call with a request cannot take a confined segment, because"
                    + " another thread does its work. Use Arena.ofShared(), Arena.ofAuto() or the heap");
        }
        return buffer;
    }
}
