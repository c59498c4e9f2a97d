package dev.transom;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The offsets of an indexed {@link Shape} that picks single ints or longs, as a sparse vector does. Its runs are so short
 * that walking them costs ten times the copying. Immutable.
 */
final class WordList {
    private static final int LONGEST_MEAN_RUN = 16;

    private final long[] offsets;
    private final int wordBytes;

    private WordList(long[] offsets, int wordBytes) {
        this.offsets = offsets;
        this.wordBytes = wordBytes;
    }

    /** Returns null for other blocks, and for those that make so few {@code runs} that a list would gain nothing. */
    static @Nullable WordList of(long[] offsets, long[] lengths, int runs) {
        long wordBytes = runs > 1 && offsets.length / runs < LONGEST_MEAN_RUN ? lengths[0] : 0;
        boolean isWord = wordBytes == Integer.BYTES || wordBytes == Long.BYTES;
        return isWord && Arrays.stream(lengths).allMatch(length -> length == wordBytes)
                ? new WordList(offsets.clone(), (int) wordBytes)
                : null;
    }

    /** Copies between a list of words and one block. For any other pair of shapes it does nothing, and returns false. */
    static boolean copy(
            MemorySegment from, long fromOffset, Shape fromShape, MemorySegment to, long toOffset, Shape toShape) {
        if (fromShape.words != null && toShape.isOneBlock()) {
            fromShape.words.gather(from, fromOffset, to, toOffset + toShape.runs[Shape.START]);
        } else if (toShape.words != null && fromShape.isOneBlock()) {
            toShape.words.scatter(from, fromOffset + fromShape.runs[Shape.START], to, toOffset);
        } else {
            return false;
        }
        return true;
    }

    private void gather(MemorySegment from, long fromOffset, MemorySegment to, long toOffset) {
        for (int i = 0; i < offsets.length; i++) {
            long word = Blocks.load(from, fromOffset + offsets[i], wordBytes);
            Blocks.store(to, toOffset + (long) i * wordBytes, wordBytes, word);
        }
    }

    private void scatter(MemorySegment from, long fromOffset, MemorySegment to, long toOffset) {
        for (int i = 0; i < offsets.length; i++) {
            long word = Blocks.load(from, fromOffset + (long) i * wordBytes, wordBytes);
            Blocks.store(to, toOffset + offsets[i], wordBytes, word);
        }
    }
}
