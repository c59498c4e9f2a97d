package dev.transom.io;

import dev.transom.Communicator;
import dev.transom.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The ranks that touch the file in a two-phase call, and their window. A round covers one chunk for each of them, end to
 * end. Each has a few slots that the rounds take in turn; a slot holds a chunk, and a map with a bit for each byte.
 */
final class Aggregators implements AutoCloseable {
    /** A round is written while the next arrives. With a third, that need not wait for the slowest writer. */
    private static final int SLOTS = 3;

    final Window window;
    final long chunkBytes;

    private final int[] ranks;

    /** This rank's place among them, or -1. */
    private final int own;

    /** Collective. */
    Aggregators(Communicator communicator, Tuning tuning) {
        int size = communicator.size();
        int count = Math.min(size, tuning.maxAggregators());
        chunkBytes = tuning.chunkBytes();
        ranks = IntStream.range(0, count)
                .map(i -> (int) ((long) i * size / count))
                .toArray();
        own = IntStream.of(ranks).boxed().toList().indexOf(communicator.rank());
        window = communicator.allocateWindow(own < 0 ? 0 : SLOTS * slotBytes());
    }

    int rank(int aggregator) {
        return ranks[aggregator];
    }

    boolean includeThisRank() {
        return own >= 0;
    }

    /** Takes what lies in the round whose first byte is at {@code first}: a share for each aggregator. */
    List<Share> deal(Pieces pieces, long first) {
        return IntStream.range(0, ranks.length)
                .mapToObj(aggregator -> new Share(pieces, chunkStart(first, aggregator), chunkBytes))
                .toList();
    }

    long ownChunkStart(long first) {
        return chunkStart(first, own);
    }

    long chunkOffset(long round) {
        return round % SLOTS * slotBytes();
    }

    long mapOffset(long round) {
        return chunkOffset(round) + chunkBytes;
    }

    MemorySegment ownChunk(long round) {
        return window.memory().asSlice(chunkOffset(round), chunkBytes);
    }

    MemorySegment ownMap(long round, int grainShift) {
        long words = Math.ceilDiv(chunkBytes >> grainShift, Long.SIZE);
        return window.memory().asSlice(mapOffset(round), words * Long.BYTES);
    }

    /** Forgets the pieces of a write that was given up. */
    void clear() {
        window.memory().fill((byte) 0);
    }

    @Override
    public void close() {
        window.close();
    }

    private long chunkStart(long first, int aggregator) {
        return (first / chunkBytes + aggregator) * chunkBytes;
    }

    private long slotBytes() {
        return chunkBytes + chunkBytes / Byte.SIZE;
    }
}
