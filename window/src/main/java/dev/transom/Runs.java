package dev.transom;

import static dev.transom.Shape.BLOCKS;
import static dev.transom.Shape.BLOCK_BYTES;
import static dev.transom.Shape.RUN_WORDS;
import static dev.transom.Shape.START;
import static dev.transom.Shape.STRIDE;

import java.util.Arrays;

/** Collects the runs of a {@link Shape}, as few as it can. Not thread-safe. */
final class Runs {
    private long[] words = new long[RUN_WORDS];
    private int end;

    void add(long start, long stride, long blockBytes, long blocks) {
        if (blocks == 0 || blockBytes == 0) {
            return;
        }
        if (end == words.length) {
            requireFew(count() + 1);
            words = Arrays.copyOf(words, 2 * end);
        }
        boolean solid = blocks == 1 || stride == blockBytes;
        words[end + START] = start;
        words[end + STRIDE] = solid ? 0 : stride;
        words[end + BLOCK_BYTES] = solid ? multiply(blockBytes, blocks) : blockBytes;
        words[end + BLOCKS] = solid ? 1 : blocks;
        end += RUN_WORDS;
    }

    /** Extends the last run if the block continues it. */
    void addBlock(long start, long bytes) {
        int last = end - RUN_WORDS;
        if (last >= 0 && bytes > 0) {
            long distance = start - words[last + START];
            long blocks = words[last + BLOCKS];
            if (blocks == 1 && distance == words[last + BLOCK_BYTES]) {
                words[last + BLOCK_BYTES] += bytes;
                return;
            }
            boolean inStep =
                    blocks == 1 ? distance > 0 : distance - words[last + STRIDE] * (blocks - 1) == words[last + STRIDE];
            if (inStep && bytes == words[last + BLOCK_BYTES]) {
                words[last + STRIDE] = distance / blocks;
                words[last + BLOCKS]++;
                return;
            }
        }
        add(start, 0, bytes, 1);
    }

    void addSubarray(long elementBytes, long[] sizes, long[] starts, long[] counts) {
        // The dimensions that are left, innermost first, once each is folded into the one within if it continues it.
        long[] strides = new long[sizes.length + 2];
        long[] lengths = new long[sizes.length + 2];
        strides[0] = 1;
        lengths[0] = elementBytes;
        int kept = 1;
        long origin = 0;
        long stride = elementBytes;
        for (int d = sizes.length - 1; d >= 0; d--) {
            long outerStride = multiply(stride, sizes[d]);
            origin += starts[d] * stride;
            if (strides[kept - 1] * lengths[kept - 1] == stride) {
                lengths[kept - 1] *= counts[d];
            } else if (counts[d] > 1) {
                strides[kept] = stride;
                lengths[kept++] = counts[d];
            }
            stride = outerStride;
        }
        long planes = Arrays.stream(lengths, Math.min(2, kept), kept).reduce(1, Runs::multiply);
        requireFew(planes);
        for (long plane = 0; plane < planes; plane++) {
            long start = origin;
            long rest = plane;
            for (int d = 2; d < kept; d++) {
                start += rest % lengths[d] * strides[d];
                rest /= lengths[d];
            }
            add(start, strides[1], lengths[0], Math.max(1, lengths[1]));
        }
    }

    int count() {
        return end / RUN_WORDS;
    }

    long[] toArray() {
        return Arrays.copyOf(words, end);
    }

    private static void requireFew(long runs) {
        if (runs > Shape.MAX_RUNS) {
            throw new IllegalArgumentException(
                    "a shape has at most " + Shape.MAX_RUNS + " runs of blocks, and this needs " + runs + " or more");
        }
    }

    private static long multiply(long a, long b) {
        try {
            return Math.multiplyExact(a, b);
        } catch (ArithmeticException e) {
            throw Shape.tooLarge(e);
        }
    }
}
