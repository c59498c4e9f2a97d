package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Heap segments for tests. */
final class Segments {
    static final MemorySegment EMPTY = zeros(0);

    private Segments() {}

    static MemorySegment longs(long... values) {
        return MemorySegment.ofArray(values);
    }

    static long[] longsOf(MemorySegment segment) {
        return segment.toArray(JAVA_LONG_UNALIGNED);
    }

    static MemorySegment repeated(int count, long value) {
        long[] values = new long[count];
        Arrays.fill(values, value);
        return longs(values);
    }

    /** Aligned for every type. */
    static MemorySegment zeros(long bytes) {
        return longs(new long[(int) Math.ceilDiv(bytes, Long.BYTES)]).asSlice(0, bytes);
    }

    /** Random bytes, the same for the same seed. */
    static MemorySegment noise(long bytes, long seed) {
        long[] words = new long[(int) Math.ceilDiv(bytes, Long.BYTES)];
        SplittableRandom random = new SplittableRandom(seed);
        Arrays.setAll(words, _ -> random.nextLong());
        return longs(words).asSlice(0, bytes);
    }

    static void assertSameBytes(MemorySegment actual, MemorySegment expected) {
        assertSameBytes(actual, expected, "the memory");
    }

    static void assertSameBytes(MemorySegment actual, MemorySegment expected, Object what) {
        assertThat(actual.mismatch(expected))
                .as("the first wrong byte of %s", what)
                .isEqualTo(-1);
    }
}
