package dev.transom;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Checks of arguments that several calls share. */
final class Checks {
    private static final Thread NOBODY = Thread.ofVirtual().unstarted(() -> {});

    private Checks() {}

    static boolean isConfined(MemorySegment segment) {
        return !segment.isAccessibleBy(NOBODY);
    }

    /** Checks those buffers of an operation that its action uses. */
    static void requireBuffers(Action action, MemorySegment source, MemorySegment destination) {
        if (action.writes) {
            requireReadable(source, "source");
        }
        if (action.fetches) {
            requireWritable(destination, "destination");
        }
    }

    static void requireReadable(MemorySegment segment, String name) {
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw new IllegalArgumentException("the " + name + " is confined to another thread");
        } else if (!segment.scope().isAlive()) {
            throw new IllegalArgumentException("the arena of the " + name + " is closed");
        }
    }

    static void requireWritable(MemorySegment segment, String name) {
        requireReadable(segment, name);
        if (segment.isReadOnly()) {
            throw new IllegalArgumentException("the " + name + " is read-only");
        }
    }

    static void requireExposable(MemorySegment memory) {
        if (isConfined(memory)) {
            throw new IllegalArgumentException("a window cannot expose a confined segment, because other threads serve"
                    + " the peers' operations. Allocate it from Arena.ofShared() or Arena.ofAuto(), or on the heap");
        }
        requireReadable(memory, "memory");
    }

    static void requireSize(MemorySegment segment, long bytes, String name) {
        if (segment.byteSize() != bytes) {
            throw new IllegalArgumentException("the " + name + " has " + segment.byteSize() + " bytes, not " + bytes);
        }
    }

    static void requireApart(MemorySegment source, MemorySegment result) {
        if (source.asOverlappingSlice(result).isPresent()) {
            throw new IllegalArgumentException("the source and the segment for the result overlap");
        }
    }

    static void requireWholeElements(long lengthBits, long bytes, DataType type) {
        if ((lengthBits & (type.byteSize() - 1)) != 0) {
            throw new IllegalArgumentException("the " + bytes + " bytes do not lie in whole elements of type " + type
                    + ", which has " + type.byteSize());
        }
    }

    /** A negative timeout has passed already, and one beyond 292 years never does. */
    static long timeoutNs(Duration timeout) {
        return Math.max(0, TimeUnit.NANOSECONDS.convert(timeout));
    }
}
