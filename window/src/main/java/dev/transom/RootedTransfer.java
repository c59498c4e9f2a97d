package dev.transom;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A gather, or its mirror image, a scatter: each edge of a binomial tree carries the pieces of the ranks below it. */
final class RootedTransfer extends Collective {
    private final boolean gathers;
    private final int root;
    private final int position;
    private final Pieces pieces;

    /** The pieces of this rank and of those below it, by distance. */
    private MemorySegment[] held = {};

    RootedTransfer(
            Group group, Call call, int root, MemorySegment source, MemorySegment result, long @Nullable [] sizes) {
        super(group);
        this.root = group.requireMember(root);
        gathers = call == Call.GATHER;
        position = gathers ? Trees.inwardPosition(group, root) : Trees.outwardPosition(group, root);
        long ownBytes = (gathers ? source : result).byteSize();
        pieces = new Pieces(group.size, ownBytes, sizes);

        if (gathers || position == 0) {
            Checks.requireReadable(source, "source");
            Checks.requireSize(source, gathers ? pieces.bytes(group.self) : pieces.totalBytes(), "source");
            this.source = source;
        }
        if (!gathers || position == 0) {
            Checks.requireWritable(result, "result");
            Checks.requireSize(result, gathers ? pieces.totalBytes() : pieces.bytes(group.self), "result");
            this.result = result;
        }
        signature.set(call, group.self, root, ownBytes).varying(sizes);
    }

    @Override
    long inlineBytes() {
        return pieces.equal ? inlineIfSmall(gathers ? pieces.bytes(0) : pieces.totalBytes()) : NOT_INLINE;
    }

    @Override
    void conclude(Agreement agreement) {
        if (!gathers) {
            Blocks.copy(agreement.slots, agreement.slotOf(root) + pieces.start(group.self), result, 0, pieces.bytes(0));
        } else if (position == 0) {
            agreement.collect(0, pieces, result);
        }
    }

    @Override
    boolean plan(int step, Exchange exchange) {
        if (step == 0) {
            hold();
        }
        if (step == group.rounds) {
            if (!gathers && position == 0) {
                result.copyFrom(held[0]);
            }
            return false;
        }
        int round = gathers ? step : group.rounds - 1 - step;
        exchange.on(round);
        if (Trees.meetsParent(position, round)) {
            move(position, gathers, exchange);
        } else if (Trees.meetsChild(position, round, group.size)) {
            move(position + (1 << round), !gathers, exchange);
        }
        return true;
    }

    private void hold() {
        held = new MemorySegment[Trees.subtreeEnd(position, group.size) - position];
        for (int distance = 0; distance < held.length; distance++) {
            int member = group.at(gathers ? -distance : distance);
            if (group.self == root) {
                held[distance] = pieces.slice(gathers ? result : source, member);
            } else {
                held[distance] = distance > 0 ? scratch(pieces.bytes(member)) : gathers ? source : result;
            }
        }
        if (gathers && position == 0) {
            held[0].copyFrom(source);
        }
    }

    private void move(int top, boolean sends, Exchange exchange) {
        for (int below = top; below < Trees.subtreeEnd(top, group.size); below++) {
            MemorySegment piece = held[below - position];
            if (sends) {
                exchange.send(piece, 0, piece.byteSize());
            } else {
                exchange.receive(piece, 0, piece.byteSize());
            }
        }
    }
}
