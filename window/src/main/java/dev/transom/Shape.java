package dev.transom;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Which bytes of a buffer or window an operation moves, and in what order. The two shapes of an operation may differ,
 * but select the same number of bytes. Immutable; make one once and reuse it.
 *
 * <p>A shape on the target's side, or one that is written to, must not {@link #overlaps overlap} itself. A shape is
 * kept as runs of equal blocks at a constant stride, and may have up to 2^26 of them.
 */
public final class Shape {
    static final int MAX_RUNS = 1 << 26;

    // Each run is four longs.
    static final int START = 0;
    static final int STRIDE = 1;
    static final int BLOCK_BYTES = 2;
    static final int BLOCKS = 3;
    static final int RUN_WORDS = 4;

    final long[] runs;

    /** The bytes that precede each run, and last the total. */
    final long[] bytesBefore;

    /** Every block's length, or-ed together, to test them all for alignment at once. */
    final long lengthBits;

    /** Every block's start and length, or-ed together. */
    final long placementBits;

    /** The same blocks once more, if a list of them is quicker than the runs. */
    final @Nullable BlockList list;

    private final long extent;
    private final boolean overlaps;

    private Shape(long[] runs, @Nullable BlockList list, boolean overlaps) {
        this.runs = runs;
        this.list = list;
        this.overlaps = overlaps;
        bytesBefore = new long[runs.length / RUN_WORDS + 1];
        long end = 0;
        long lengths = 0;
        long starts = 0;
        try {
            for (int run = 0, at = 0; at < runs.length; run++, at += RUN_WORDS) {
                long blockBytes = runs[at + BLOCK_BYTES];
                long lastBlock = Math.multiplyExact(runs[at + STRIDE], runs[at + BLOCKS] - 1);
                end = Math.max(end, Math.addExact(Math.addExact(runs[at + START], lastBlock), blockBytes));
                bytesBefore[run + 1] =
                        Math.addExact(bytesBefore[run], Math.multiplyExact(blockBytes, runs[at + BLOCKS]));
                lengths |= blockBytes;
                starts |= runs[at + START] | runs[at + STRIDE];
            }
        } catch (ArithmeticException e) {
            throw tooLarge(e);
        }
        extent = end;
        lengthBits = lengths;
        placementBits = lengths | starts;
    }

    /** The first {@code bytes} bytes. */
    public static Shape contiguous(long bytes) {
        return strided(1, bytes, 0);
    }

    /** {@code count} blocks of {@code blockBytes}, whose starts are {@code strideBytes} apart. */
    public static Shape strided(long count, long blockBytes, long strideBytes) {
        if ((count | blockBytes | strideBytes) < 0) {
            throw new IllegalArgumentException(
                    "negative size in " + count + " blocks of " + blockBytes + " bytes at stride " + strideBytes);
        }
        Runs runs = new Runs();
        runs.add(0, strideBytes, blockBytes, count);
        return new Shape(runs.toArray(), null, count > 1 && strideBytes < blockBytes);
    }

    /**
     * A block of an N-dimensional array in row-major order: in dimension d, which has {@code sizes[d]} elements, the
     * {@code counts[d]} from {@code starts[d]} on.
     */
    public static Shape subarray(long elementBytes, long[] sizes, long[] starts, long[] counts) {
        if (elementBytes <= 0 || sizes.length == 0 || starts.length != sizes.length || counts.length != sizes.length) {
            throw new IllegalArgumentException("a sub-array needs a positive element size and equally many sizes,"
                    + " starts and counts, not " + elementBytes + ", " + sizes.length + ", " + starts.length + " and "
                    + counts.length);
        }
        for (int d = 0; d < sizes.length; d++) {
            if ((sizes[d] | starts[d] | counts[d]) < 0 || counts[d] > sizes[d] - starts[d]) {
                throw new IllegalArgumentException(
                        "dimension " + d + " has " + sizes[d] + " elements, not " + counts[d] + " from " + starts[d]);
            }
        }
        Runs runs = new Runs();
        if (Arrays.stream(counts).allMatch(count -> count > 0)) {
            runs.addSubarray(elementBytes, sizes, starts, counts);
        }
        return new Shape(runs.toArray(), null, false);
    }

    /** The {@code lengths[i]} bytes at each {@code offsets[i]}, in the order given. Blocks may be empty. */
    public static Shape indexed(long[] offsets, long[] lengths) {
        if (offsets.length != lengths.length) {
            throw new IllegalArgumentException(offsets.length + " offsets, but " + lengths.length + " lengths");
        }
        Runs runs = new Runs();
        for (int i = 0; i < offsets.length; i++) {
            if ((offsets[i] | lengths[i] | (offsets[i] + lengths[i])) < 0) {
                throw new IllegalArgumentException("block " + i + " has " + lengths[i] + " bytes at " + offsets[i]);
            }
            runs.addBlock(offsets[i], lengths[i]);
        }
        return new Shape(
                runs.toArray(), BlockList.of(offsets, lengths, runs.count()), Ranges.overlap(offsets, lengths));
    }

    /** The number of bytes selected. */
    public long byteSize() {
        return bytesBefore[bytesBefore.length - 1];
    }

    /** The end of the highest block: how long a buffer must be to hold this shape. */
    public long extent() {
        return extent;
    }

    /** Whether some byte is selected twice. Blocks that are empty, only touch or descend do not count. */
    public boolean overlaps() {
        return overlaps;
    }

    /** Takes the blocks of a shape. */
    @FunctionalInterface
    public interface BlockVisitor {
        /** Takes {@code count} blocks of {@code blockBytes}, {@code strideBytes} apart, the first at {@code offset}. */
        void visit(long offset, long count, long blockBytes, long strideBytes);
    }

    /** Passes on every block that is not empty, in order. Blocks that follow without a gap may come as one. */
    public void forEachRun(BlockVisitor visitor) {
        for (int at = 0; at < runs.length; at += RUN_WORDS) {
            visitor.visit(runs[at + START], runs[at + BLOCKS], runs[at + BLOCK_BYTES], runs[at + STRIDE]);
        }
    }

    @Override
    public String toString() {
        return "a shape of " + byteSize() + " bytes with extent " + extent;
    }

    boolean isOneBlock() {
        return runs.length == RUN_WORDS && runs[BLOCKS] == 1;
    }

    static IllegalArgumentException tooLarge(ArithmeticException cause) {
        return new IllegalArgumentException("the shape reaches beyond 2^63 bytes", cause);
    }
}
