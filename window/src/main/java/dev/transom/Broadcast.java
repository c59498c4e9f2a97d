package dev.transom;

import java.lang.foreign.MemorySegment;

/** Copies the root's data to all. */
final class Broadcast extends Collective {
    private final int root;
    private final long bytes;

    Broadcast(Group group, Call call, int root, MemorySegment data) {
        super(group);
        this.root = group.requireMember(root);
        bytes = data.byteSize();
        if (group.self == root) {
            Checks.requireReadable(data, "data");
            source = data;
        } else {
            Checks.requireWritable(data, "data");
            result = data;
        }
        signature.set(call, group.self, root, bytes);
    }

    @Override
    long inlineBytes() {
        return inlineIfSmall(bytes);
    }

    @Override
    void conclude(Agreement agreement) {
        MemorySegment.copy(agreement.slots, agreement.slotOf(root), result, 0, result.byteSize());
    }

    @Override
    boolean plan(int step, Exchange exchange) {
        if (step == group.rounds) {
            return false;
        }
        // The longest edges come first.
        int round = group.rounds - 1 - step;
        int position = Trees.outwardPosition(group, root);
        exchange.on(round);
        if (Trees.meetsParent(position, round)) {
            exchange.receive(result, 0, bytes);
        } else if (Trees.meetsChild(position, round, group.size)) {
            exchange.send(position == 0 ? source : result, 0, bytes);
        }
        return true;
    }
}
