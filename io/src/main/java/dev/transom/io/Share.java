package dev.transom.io;

import dev.transom.Shape;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.LongStream;

/** One rank's pieces of one aggregator's chunk of the file. Immutable. */
final class Share {
    /** One put or get: from {@code offset} in the chunk on, and from {@code position} in the caller's buffer on. */
    record Move(long offset, Shape inChunk, long position, Shape inBuffer) {}

    /** Beyond this many, short runs are listed block by block in one move, which bounds the requests in flight. */
    private static final int FEW_RUNS = 8;

    private static final int LONG_RUN_BLOCKS = 64;

    private final long chunkStart;
    private final List<Pieces.Run> runs = new ArrayList<>();

    /** Takes from {@code pieces}, which have nothing left before {@code chunkStart}. */
    Share(Pieces pieces, long chunkStart, long chunkBytes) {
        this.chunkStart = chunkStart;
        for (Pieces.Run run; (run = pieces.takeBefore(chunkStart + chunkBytes)) != null; ) {
            runs.add(run);
        }
    }

    List<Move> moves() {
        List<Move> moves = new ArrayList<>();
        List<Pieces.Run> shortRuns = new ArrayList<>();
        for (Pieces.Run run : runs) {
            if (runs.size() <= FEW_RUNS || run.count() >= LONG_RUN_BLOCKS) {
                Shape blocks = Shape.strided(run.count(), run.blockBytes(), run.strideBytes());
                moves.add(new Move(run.offset() - chunkStart, blocks, run.position(), Shape.contiguous(run.bytes())));
            } else {
                shortRuns.add(run);
            }
        }
        if (!shortRuns.isEmpty()) {
            moves.add(listed(shortRuns));
        }
        return moves;
    }

    /** A bit for each grain of the chunk that these pieces fill. Blocks start and end at multiples of the grain. */
    BitSet coverage(int grainShift) {
        BitSet grains = new BitSet();
        for (Pieces.Run run : runs) {
            int from = (int) ((run.offset() - chunkStart) >> grainShift);
            int length = (int) (run.blockBytes() >> grainShift);
            int stride = (int) (run.strideBytes() >> grainShift);
            for (int left = (int) run.count(); left > 0; left--, from += stride) {
                if (length == 1) {
                    grains.set(from);
                } else {
                    grains.set(from, from + length);
                }
            }
        }
        return grains;
    }

    private Move listed(List<Pieces.Run> shortRuns) {
        LongStream.Builder offsets = LongStream.builder();
        LongStream.Builder lengths = LongStream.builder();
        for (Pieces.Run run : shortRuns) {
            for (long i = 0; i < run.count(); i++) {
                offsets.add(run.offset() - chunkStart + i * run.strideBytes());
                lengths.add(run.blockBytes());
            }
        }
        Shape inChunk = Shape.indexed(offsets.build().toArray(), lengths.build().toArray());
        Shape inBuffer = Shape.indexed(
                shortRuns.stream().mapToLong(Pieces.Run::position).toArray(),
                shortRuns.stream().mapToLong(Pieces.Run::bytes).toArray());
        return new Move(0, inChunk, 0, inBuffer);
    }
}
