package dev.transom.io;

import static dev.transom.io.Pieces.NO_MORE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.DataType;
import dev.transom.Op;
import dev.transom.Window;
import dev.transom.io.RawFile.Direction;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One collective read or write whose extents interleave. For one call on one thread.
 *
 * <p>Each round starts at the lowest offset that any rank has left, so a gap in the file costs no rounds. The file is
 * never touched in a callback: this thread starts a {@link Round}, and works on the file while callbacks carry it on.
 */
final class TwoPhase {
    private final Team team;
    private final RawFile file;
    private final Aggregators aggregators;
    private final Window window;
    private final Extents extents;
    private final Pieces pieces;
    private final MemorySegment buffer;
    private final int grainShift;

    TwoPhase(Team team, RawFile file, Aggregators aggregators, Extents extents, Pieces pieces, MemorySegment buffer) {
        this.team = team;
        this.file = file;
        this.aggregators = aggregators;
        this.extents = extents;
        this.pieces = pieces;
        this.buffer = buffer;
        window = aggregators.window;
        grainShift = Long.numberOfTrailingZeros(extents.placementBits() | aggregators.chunkBytes);
    }

    /** While round n is written, round n + 1 arrives. Its slot is free: each rank sent n after it wrote n - 2. */
    void write() {
        Throwable failure = null;
        try {
            long first = extents.start();
            Round round = put(0, first, null);
            for (long n = 0; first != NO_MORE; n++) {
                long next = round.await();
                if (next != NO_MORE) {
                    round = put(n + 1, next, failure);
                }
                failure = failure != null ? failure : writeChunk(n, first);
                first = next;
            }
            team.check(FileCall.WRITE_ALL, failure);
        } catch (FileException e) {
            aggregators.clear();
            throw e;
        }
    }

    /** While the ranks get round n, round n + 1 is read. */
    void read() {
        List<Share> shares = List.of();
        long first = extents.start();
        for (long n = 0; first != NO_MORE || !shares.isEmpty(); n++) {
            Round round = new Round(team, FileCall.READ_ALL);
            get(n - 1, shares, round);
            shares = List.of();
            if (first != NO_MORE) {
                shares = aggregators.deal(pieces, first);
                round.fail(readChunk(n, first));
            }
            round.release(pieces.next());
            first = round.await();
        }
    }

    private Round put(long n, long first, @Nullable Throwable earlierFailure) {
        Round round = new Round(team, FileCall.WRITE_ALL);
        round.fail(earlierFailure);
        List<Share> shares = aggregators.deal(pieces, first);
        for (int i = 0; i < shares.size(); i++) {
            int aggregator = staggered(i, shares);
            int target = aggregators.rank(aggregator);
            for (Share.Move move : shares.get(aggregator).moves()) {
                long offset = aggregators.chunkOffset(n) + move.offset();
                MemorySegment source = buffer.asSlice(move.position());
                round.transfer(request -> window.put(target, offset, move.inChunk(), source, move.inBuffer(), request));
            }
            BitSet coverage = shares.get(aggregator).coverage(grainShift);
            if (!coverage.isEmpty()) {
                MemorySegment map = MemorySegment.ofArray(coverage.toLongArray());
                long offset = aggregators.mapOffset(n);
                round.transfer(request -> window.accumulate(target, offset, map, DataType.LONG, Op.BIT_OR, request));
            }
        }
        round.release(pieces.next());
        return round;
    }

    private void get(long n, List<Share> shares, Round round) {
        for (int i = 0; i < shares.size(); i++) {
            int aggregator = staggered(i, shares);
            int target = aggregators.rank(aggregator);
            for (Share.Move move : shares.get(aggregator).moves()) {
                long offset = aggregators.chunkOffset(n) + move.offset();
                MemorySegment into = buffer.asSlice(move.position());
                round.transfer(request -> window.get(target, offset, move.inChunk(), into, move.inBuffer(), request));
            }
        }
    }

    /** Ranks begin at different aggregators, so that they do not all send to one at a time. */
    private int staggered(int i, List<Share> shares) {
        return (team.communicator.rank() + i) % shares.size();
    }

    /** Writes only what arrived. Reading the holes and writing them back would undo what others write there. */
    private @Nullable Throwable writeChunk(long n, long first) {
        return onAggregator(() -> {
            MemorySegment map = aggregators.ownMap(n, grainShift);
            BitSet filled = BitSet.valueOf(map.toArray(JAVA_LONG));
            map.fill((byte) 0);
            for (int from, to = 0; (from = filled.nextSetBit(to)) >= 0; ) {
                to = filled.nextClearBit(from);
                access(Direction.WRITE, n, first, (long) from << grainShift, (long) to << grainShift);
            }
        });
    }

    private @Nullable Throwable readChunk(long n, long first) {
        return onAggregator(() -> {
            if (n == 0) {
                file.requireSize(extents.end());
            }
            long start = aggregators.ownChunkStart(first);
            long to = Math.min(aggregators.chunkBytes, extents.end() - start);
            if (to > 0) {
                access(Direction.READ, n, first, Math.max(0, first - start), to);
            }
        });
    }

    private void access(Direction direction, long n, long first, long from, long to) throws IOException {
        MemorySegment stretch = aggregators.ownChunk(n).asSlice(from, to - from);
        file.transfer(direction, aggregators.ownChunkStart(first) + from, stretch);
    }

    private @Nullable Throwable onAggregator(Failures.Work work) {
        return aggregators.includeThisRank() ? Failures.of(work) : null;
    }
}
