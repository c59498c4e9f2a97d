package dev.transom;

import java.util.Arrays;

/** The one overlap check. */
final class Ranges {
    private Ranges() {}

    /** Whether two of the ranges share a byte, in O(n log n). They may be empty, touch, and come in any order. */
    static boolean overlap(long[] offsets, long[] lengths) {
        long[] starts = new long[offsets.length];
        long[] ends = new long[offsets.length];
        int count = 0;
        for (int i = 0; i < offsets.length; i++) {
            if (lengths[i] > 0) {
                starts[count] = offsets[i];
                ends[count++] = offsets[i] + lengths[i];
            }
        }
        // Disjoint ranges end in the order in which they start, so the two can be sorted apart.
        Arrays.sort(starts, 0, count);
        Arrays.sort(ends, 0, count);
        for (int i = 1; i < count; i++) {
            if (starts[i] < ends[i - 1]) {
                return true;
            }
        }
        return false;
    }
}
