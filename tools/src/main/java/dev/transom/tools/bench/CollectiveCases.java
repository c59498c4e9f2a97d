package dev.transom.tools.bench;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.transom.Communicator;
import dev.transom.DataType;
import dev.transom.Op;
import dev.transom.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** The sweep's collectives for one size. Rank r contributes bytes of value r + 1; rank 0 is the root. */
final class CollectiveCases {
    private final Communicator world;
    private final long bytes;
    private final MemorySegment sources;
    private final MemorySegment results;

    CollectiveCases(Communicator world, long bytes, Arena arena) {
        this.world = world;
        this.bytes = bytes;
        sources = arena.allocate(bytes * world.size(), Long.BYTES).fill((byte) (world.rank() + 1));
        results = arena.allocate(bytes * world.size(), Long.BYTES);
    }

    /** Checked by a count in rank 1's part of {@code window}, which is complete only once all have arrived. */
    static SweepCase barrier(Communicator world, Window window) {
        return new SweepCase("barrier", 0, 1, true, world::barrier, () -> {
            long before = window.getLong(1, 0);
            world.barrier();
            window.accumulateLong(1, 0, 1, Op.SUM);
            window.flush(1);
            world.barrier();
            SweepRank.require(window.getLong(1, 0) == before + world.size(), "barrier");
        });
    }

    List<SweepCase> all() {
        MemorySegment source = sources.asSlice(0, bytes);
        MemorySegment result = results.asSlice(0, bytes);
        int size = world.size();
        boolean root = world.rank() == 0;
        return List.of(
                of("broadcast", root ? 0 : 1, piece -> 1, () -> world.broadcast(0, root ? source : result)),
                of("reduce", root ? 1 : 0, piece -> size, () -> world.reduce(0, source, result, DataType.INT, Op.MAX)),
                of("all_reduce", 1, piece -> size, () -> world.allReduce(source, result, DataType.INT, Op.MAX)),
                of("scan", 1, piece -> world.rank() + 1, () -> world.scan(source, result, DataType.INT, Op.MAX)),
                of("gather", root ? size : 0, piece -> piece + 1, () -> world.gather(0, source, results)),
                of("all_gather", size, piece -> piece + 1, () -> world.allGather(source, results)),
                of("scatter", 1, piece -> 1, () -> world.scatter(0, sources, result)),
                of("all_to_all", size, piece -> piece + 1, () -> world.allToAll(sources, results)));
    }

    private SweepCase of(String name, int pieces, IntUnaryOperator valueOfPiece, Runnable call) {
        return new SweepCase(name, bytes, 1, true, call, () -> {
            results.fill((byte) 0);
            call.run();
            for (int piece = 0; piece < pieces; piece++) {
                MemorySegment got = results.asSlice(piece * bytes, bytes);
                boolean uniform = MemorySegment.mismatch(got, 0, bytes - 1, got, 1, bytes) < 0;
                SweepRank.require(
                        uniform && got.get(JAVA_BYTE, 0) == valueOfPiece.applyAsInt(piece), name + "/" + bytes);
            }
        });
    }
}
