package dev.transom;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The starts of an indexed {@link Shape} whose blocks are small and of one length, as those of a sparse vector are. Its
 * runs are so short that walking them costs ten times the copying. Immutable.
 */
final class BlockList {
    private static final int MAX_BLOCK_BYTES = 128;
    private static final int LONGEST_MEAN_RUN = 16;

    final long[] starts;
    final int blockBytes;

    private BlockList(long[] starts, int blockBytes) {
        this.starts = starts;
        this.blockBytes = blockBytes;
    }

    /** Returns null for other blocks, and for those that make so few {@code runs} that a list would gain nothing. */
    static @Nullable BlockList of(long[] starts, long[] lengths, int runs) {
        long bytes = runs > 1 && starts.length / runs < LONGEST_MEAN_RUN ? lengths[0] : 0;
        return bytes > 0 && bytes <= MAX_BLOCK_BYTES && Arrays.stream(lengths).allMatch(length -> length == bytes)
                ? new BlockList(starts.clone(), (int) bytes)
                : null;
    }

    /** Whether the {@code bytes} from {@code position} on, of those selected, are whole blocks. */
    boolean hasWhole(long position, long bytes) {
        return position % blockBytes == 0 && bytes % blockBytes == 0;
    }

    /** Copies whole blocks of {@code shaped} to consecutive bytes of {@code packed}, or back. */
    void copy(
            MemorySegment shaped,
            long shapedOffset,
            long position,
            MemorySegment packed,
            long packedOffset,
            long bytes,
            boolean toPacked) {
        int first = (int) (position / blockBytes);
        int count = (int) (bytes / blockBytes);
        if (toPacked) {
            Blocks.gather(shaped, shapedOffset, starts, first, count, blockBytes, packed, packedOffset);
        } else {
            Blocks.scatter(shaped, shapedOffset, starts, first, count, blockBytes, packed, packedOffset);
        }
    }
}
