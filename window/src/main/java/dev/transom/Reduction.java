package dev.transom;

import java.lang.foreign.MemorySegment;

/** A reduce, an all-reduce or a scan; with no data, a barrier. Reusable. */
final class Reduction extends Collective {
    private Call call = Call.BARRIER;
    private int root;
    private long bytes;
    private DataType type = DataType.BYTE;
    private Op op = Op.SUM;
    private MemorySegment partial = Operation.NONE;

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
        boolean more = call == Call.SCAN ? planScan(step, exchange) : planTree(step, exchange);
        if (!more) {
            partial = Operation.NONE;
        }
        return more;
    }

    /** One rank makes the result, and for an all-reduce passes it on, so all get the same bits. */
    private boolean planTree(int step, Exchange exchange) {
        int top = Math.max(root, 0);
        if (step >= group.rounds) {
            if (group.size == 1) {
                result.copyFrom(source);
            }
            if (root != Signature.NO_ROOT || step == 2 * group.rounds) {
                return false;
            }
            Trees.broadcast(group, top, result, step - group.rounds, exchange);
            return true;
        }
        int position = Trees.inwardPosition(group, top);
        if (step == 0) {
            boolean leaf = !Trees.meetsChild(position, 0, group.size);
            partial = leaf ? source : (result.byteSize() > 0 ? result : scratch(bytes)).copyFrom(source);
        }
        exchange.on(step);
        if (Trees.meetsParent(position, step)) {
            exchange.send(partial, 0, bytes);
        } else if (Trees.meetsChild(position, step, group.size)) {
            exchange.receive(partial, bytes, Reducer.of(type, op));
        }
        return true;
    }

    /** After round k the result covers the 2^(k+1) ranks up to this one. A copy leaves while it grows. */
    private boolean planScan(int round, Exchange exchange) {
        if (round == 0) {
            result.copyFrom(source);
            partial = group.self + 1 < group.size ? scratch(bytes) : Operation.NONE;
        }
        if (round == group.rounds) {
            return false;
        }
        exchange.on(round);
        if (group.self + (1 << round) < group.size) {
            exchange.send(partial.copyFrom(result), 0, bytes);
        }
        if (group.self >= 1 << round) {
            exchange.receive(result, bytes, Reducer.of(type, op));
        }
        return true;
    }
}
