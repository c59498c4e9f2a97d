package dev.transom;

import static dev.transom.Shape.BLOCKS;
import static dev.transom.Shape.BLOCK_BYTES;
import static dev.transom.Shape.RUN_WORDS;
import static dev.transom.Shape.START;
import static dev.transom.Shape.STRIDE;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Walks a {@link Shape} in steps of equal blocks at a constant stride. Reusable; not thread-safe. */
final class ShapeCursor {
    private static final long[] CONTIGUOUS = {0, 0, Long.MAX_VALUE, 1};

    private static final int MAX_SHORT_RUN = 4;

    private long[] runs = CONTIGUOUS;
    private int run;
    private long block;
    private long withinBlock;

    /** Moves to the byte at {@code position} of those selected. No shape means contiguous. */
    ShapeCursor seek(@Nullable Shape shape, long position) {
        if (shape == null) {
            runs = CONTIGUOUS;
            run = 0;
            block = 0;
            withinBlock = position;
        } else {
            int found = Arrays.binarySearch(shape.bytesBefore, position);
            int index = found >= 0 ? found : -found - 2;
            long withinRun = position - shape.bytesBefore[index];
            runs = shape.runs;
            run = index * RUN_WORDS;
            block = withinRun == 0 ? 0 : withinRun / runs[run + BLOCK_BYTES];
            withinBlock = withinRun == 0 ? 0 : withinRun % runs[run + BLOCK_BYTES];
        }
        return this;
    }

    long offset() {
        return runs[run + START] + block * runs[run + STRIDE] + withinBlock;
    }

    /** The longest block that a step from here can have, if it may move {@code limit} bytes. */
    long blockBytes(long limit) {
        return Math.min(runs[run + BLOCK_BYTES] - withinBlock, limit);
    }

    /** How many blocks of that length, or a shorter one, the step can have. */
    long blocks(long blockBytes, long limit) {
        if (!isWhole(blockBytes)) {
            long bytes = blockBytes(limit);
            return bytes == blockBytes ? 1 : bytes / blockBytes;
        }
        long blocks = runs[run + BLOCKS] - block;
        return blocks * blockBytes <= limit ? blocks : limit / blockBytes;
    }

    long stride(long blockBytes) {
        return isWhole(blockBytes) ? runs[run + STRIDE] : blockBytes;
    }

    void advance(long blockBytes, long blocks) {
        if (isWhole(blockBytes)) {
            block += blocks;
        } else {
            withinBlock += blockBytes * blocks;
            if (withinBlock == runs[run + BLOCK_BYTES]) {
                withinBlock = 0;
                block++;
            }
        }
        if (block == runs[run + BLOCKS]) {
            block = 0;
            run += RUN_WORDS;
        }
    }

    /** Copies the selected {@code bytes} of {@code shaped} from {@code position} on to {@code packed}, or back. */
    void copy(
            @Nullable Shape shape,
            long position,
            MemorySegment shaped,
            long shapedOffset,
            MemorySegment packed,
            long packedOffset,
            long bytes,
            boolean toPacked) {
        if (shape != null && shape.list != null && shape.list.hasWhole(position, bytes)) {
            shape.list.copy(shaped, shapedOffset, position, packed, packedOffset, bytes, toPacked);
            return;
        }
        seek(shape, position);
        for (long done = 0; done < bytes; ) {
            if (withinBlock == 0) {
                done += copyWholeRuns(shaped, shapedOffset, packed, packedOffset + done, bytes - done, toPacked);
                if (done == bytes) {
                    break;
                }
            }
            long blockBytes = blockBytes(bytes - done);
            long blocks = blocks(blockBytes, bytes - done);
            long stride = stride(blockBytes);
            long at = shapedOffset + offset();
            if (toPacked) {
                Blocks.copy(shaped, at, stride, packed, packedOffset + done, blockBytes, blockBytes, blocks);
            } else {
                Blocks.copy(packed, packedOffset + done, blockBytes, shaped, at, stride, blockBytes, blocks);
            }
            advance(blockBytes, blocks);
            done += blockBytes * blocks;
        }
    }

    /** Takes the short runs that fit {@code limit} block by block, since a step costs as much as copying several. */
    private long copyWholeRuns(
            MemorySegment shaped,
            long shapedOffset,
            MemorySegment packed,
            long packedOffset,
            long limit,
            boolean toPacked) {
        long[] all = runs;
        long done = 0;
        int at = run;
        for (; block == 0 && done < limit; at += RUN_WORDS) {
            long blockBytes = all[at + BLOCK_BYTES];
            long blocks = all[at + BLOCKS];
            if (blocks > MAX_SHORT_RUN || blocks * blockBytes > limit - done) {
                break;
            }
            for (long offset = shapedOffset + all[at + START];
                    blocks-- > 0;
                    offset += all[at + STRIDE], done += blockBytes) {
                if (toPacked) {
                    Blocks.copy(shaped, offset, packed, packedOffset + done, blockBytes);
                } else {
                    Blocks.copy(packed, packedOffset + done, shaped, offset, blockBytes);
                }
            }
        }
        run = at;
        return done;
    }

    private boolean isWhole(long blockBytes) {
        return blockBytes == runs[run + BLOCK_BYTES];
    }
}
