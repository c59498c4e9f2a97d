package dev.transom.io;

import dev.transom.Shape;
import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** The bytes of the file that one rank's call names, dealt out from the lowest offset up. Not thread-safe. */
final class Pieces {
    static final long NO_MORE = Long.MAX_VALUE;

    /** Blocks at a constant stride in the file, which lie end to end in the caller's buffer from {@code position} on. */
    record Run(long offset, long count, long blockBytes, long strideBytes, long position) {
        long bytes() {
            return count * blockBytes;
        }

        private Run after(long blocks) {
            return new Run(
                    offset + blocks * strideBytes,
                    count - blocks,
                    blockBytes,
                    strideBytes,
                    position + blocks * blockBytes);
        }
    }

    private final PriorityQueue<Run> runs = new PriorityQueue<>(Comparator.comparingLong(Run::offset));
    private final long end;
    private long bytes;
    private long placementBits;

    /** The blocks of {@code shape} must not overlap. */
    Pieces(long offset, Shape shape) {
        end = offset + shape.extent();
        shape.forEachRun((start, count, blockBytes, strideBytes) -> {
            runs.add(new Run(offset + start, count, blockBytes, strideBytes, bytes));
            bytes += count * blockBytes;
            placementBits |= (offset + start) | blockBytes | strideBytes;
        });
    }

    /** The lowest offset that is left, or {@link #NO_MORE}. */
    long next() {
        Run first = runs.peek();
        return first == null ? NO_MORE : first.offset;
    }

    /** The end of the highest block. */
    long end() {
        return end;
    }

    /** Every block's offset and length, or-ed together. */
    long placementBits() {
        return placementBits;
    }

    /** Removes and returns some of the bytes before {@code limit}, or null if none is left. */
    @Nullable
    Run takeBefore(long limit) {
        if (next() >= limit) {
            return null;
        }
        Run run = runs.remove();
        long room = limit - run.offset;
        if (room < run.blockBytes) {
            runs.add(new Run(limit, 1, run.blockBytes - room, 0, run.position + room));
            keepAfter(run, 1);
            return new Run(run.offset, 1, room, 0, run.position);
        }
        long whole = run.count == 1 ? 1 : Math.min(run.count, (room - run.blockBytes) / run.strideBytes + 1);
        keepAfter(run, whole);
        return new Run(run.offset, whole, run.blockBytes, run.strideBytes, run.position);
    }

    private void keepAfter(Run run, long blocks) {
        if (blocks < run.count) {
            runs.add(run.after(blocks));
        }
    }
}
