package dev.transom;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** A reduce, an all-reduce or a scan; with no data, a barrier. Reusable. */
final class Reduction extends Collective {
    private Call call = Call.BARRIER;
    private int root;
    private long bytes;
    private DataType type = DataType.BYTE;
    private Op op = Op.SUM;
    private MemorySegment partial = Operation.NONE;
    private @Nullable Pieces pieces;

    Reduction(Group group) {
        super(group);
    }

    Reduction barrier(Call call) {
        this.call = call;
        root = Signature.NO_ROOT;
        bytes = 0;
        signature.set(call, group.self, root, 0);
        return this;
    }

    /** Without a root, every rank gets a result. */
    Reduction of(Call call, int root, MemorySegment source, MemorySegment result, DataType type, Op op) {
        Reducer.requireSupported(type, op);
        if (op == Op.REPLACE || op == Op.NO_OP) {
            throw new IllegalArgumentException(op + " does not combine values, so " + call.method + " cannot use it");
        }
        bytes = source.byteSize();
        Checks.requireWholeElements(bytes, bytes, type);
        Checks.requireReadable(source, "source");
        if (root == Signature.NO_ROOT || root == group.self) {
            Checks.requireWritable(result, "result");
            Checks.requireSize(result, bytes, "result");
            this.result = result;
        }
        this.source = source;
        this.call = call;
        this.root = root;
        this.type = type;
        this.op = op;
        signature.set(call, group.self, root, bytes).reducing(type, op);
        return this;
    }

    @Override
    long inlineBytes() {
        return inlineIfSmall(bytes);
    }

    /** Every rank combines in rank order, and so gets the same bits. */
    @Override
    void conclude(Agreement agreement) {
        if (result.byteSize() > 0) {
            Reducer reducer = Reducer.of(type, op);
            Blocks.copy(agreement.slots, agreement.slotOf(0), result, 0, bytes);
            for (int member = 1; member < (call == Call.SCAN ? group.self + 1 : group.size); member++) {
                reducer.combine(result, 0, agreement.slots, agreement.slotOf(member), (int) bytes);
            }
        }
    }

    @Override
    boolean plan(int step, Exchange exchange) {
        boolean more = switch (call) {
            case SCAN -> planScan(step, exchange);
            case REDUCE -> planReduce(step, exchange);
            default -> planAllReduce(step, exchange);
        };
        if (!more) {
            partial = Operation.NONE;
        }
        return more;
    }

    /**
     * Each rank combines one piece and then passes it on, so all get the same bits, and each sends about twice its data
     * however many there are. The first half is the all-gather run backwards.
     */
    private boolean planAllReduce(int step, Exchange exchange) {
        if (pieces == null || pieces.totalBytes() != bytes) {
            pieces = Pieces.dividing(bytes, group.size);
        }
        if (step == 0) {
            result.copyFrom(source);
        }
        if (step >= group.rounds) {
            return AllGather.planRound(group, pieces, result, step - group.rounds, exchange);
        }
        int round = group.rounds - 1 - step;
        int distance = 1 << round;
        exchange.on(round).combining(Reducer.of(type, op));
        for (int ahead = 0; ahead < Math.min(distance, group.size - distance); ahead++) {
            int given = group.at(ahead + distance);
            int kept = group.at(ahead);
            exchange.send(result, pieces.start(given), pieces.bytes(given));
            exchange.receive(result, pieces.start(kept), pieces.bytes(kept));
        }
        return true;
    }

    private boolean planReduce(int step, Exchange exchange) {
        int position = Trees.inwardPosition(group, root);
        if (step == 0) {
            boolean leaf = position > 0 && !Trees.meetsChild(position, 0, group.size);
            partial = leaf ? source : (result.byteSize() > 0 ? result : scratch(bytes)).copyFrom(source);
        }
        if (step == group.rounds) {
            return false;
        }
        exchange.on(step).combining(Reducer.of(type, op));
        if (Trees.meetsParent(position, step)) {
            exchange.send(partial, 0, bytes);
        } else if (Trees.meetsChild(position, step, group.size)) {
            exchange.receive(partial, 0, bytes);
        }
        return true;
    }

    /** After round k the result covers the 2^(k+1) ranks up to this one. A copy leaves while it grows. */
    private boolean planScan(int round, Exchange exchange) {
        if (round == 0) {
            result.copyFrom(source);
            partial = group.self > 0 && group.self + 1 < group.size ? scratch(bytes) : Operation.NONE;
        }
        if (round == group.rounds) {
            return false;
        }
        exchange.on(round).combining(Reducer.of(type, op));
        boolean grows = group.self >= 1 << round;
        if (group.self + (1 << round) < group.size) {
            exchange.send(grows ? partial.copyFrom(result) : result, 0, bytes);
        }
        if (grows) {
            exchange.receive(result, 0, bytes);
        }
        return true;
    }
}
