package dev.transom;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Bruck's all-gather: in each round a rank passes on all the pieces that it has, and so doubles them. */
final class AllGather extends Collective {
    private final Pieces pieces;

    AllGather(Group group, Call call, MemorySegment source, MemorySegment result, long @Nullable [] sizes) {
        super(group);
        pieces = new Pieces(group.size, source.byteSize(), sizes);

        Checks.requireReadable(source, "source");
        Checks.requireSize(source, pieces.bytes(group.self), "source");
        Checks.requireWritable(result, "result");
        Checks.requireSize(result, pieces.totalBytes(), "result");
        this.source = source;
        this.result = result;
        signature.set(call, group.self, Signature.NO_ROOT, source.byteSize()).varying(sizes);
    }

    @Override
    long inlineBytes() {
        return pieces.equal ? inlineIfSmall(pieces.bytes(0)) : NOT_INLINE;
    }

    @Override
    void conclude(Agreement agreement) {
        agreement.collect(0, pieces, result);
    }

    @Override
    boolean plan(int round, Exchange exchange) {
        if (round == 0) {
            pieces.slice(result, group.self).copyFrom(source);
        }
        return planRound(group, pieces, result, round, exchange);
    }

    /** Plans one round among ranks that each start with their own piece of {@code result}. */
    static boolean planRound(Group group, Pieces pieces, MemorySegment result, int round, Exchange exchange) {
        if (round == group.rounds) {
            return false;
        }
        int distance = 1 << round;
        exchange.on(round);
        for (int back = 0; back < Math.min(distance, group.size - distance); back++) {
            int known = group.at(-back);
            int wanted = group.at(-back - distance);
            exchange.send(result, pieces.start(known), pieces.bytes(known));
            exchange.receive(result, pieces.start(wanted), pieces.bytes(wanted));
        }
        return true;
    }
}
