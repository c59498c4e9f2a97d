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
        Trees.broadcast(group, root, group.self == root ? source : result, step, exchange);
        return true;
    }
}
