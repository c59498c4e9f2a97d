package dev.transom;

/** Binomial trees over a {@link Mailbox}, whose channels all lead forwards. A position is a distance from the root. */
final class Trees {
    private Trees() {}

    /** On the way to the root, positions count backwards. */
    static int inwardPosition(Group group, int root) {
        return Math.floorMod(root - group.self, group.size);
    }

    static int outwardPosition(Group group, int root) {
        return Math.floorMod(group.self - root, group.size);
    }

    /** Whether the edge to its parent has the length of this round's channel. */
    static boolean meetsParent(int position, int round) {
        return Integer.lowestOneBit(position) == 1 << round;
    }

    /** Whether it has a child 2^round further from the root. */
    static boolean meetsChild(int position, int round, int size) {
        return position % (2 << round) == 0 && position + (1 << round) < size;
    }

    /** Just past the last position below this one. */
    static int subtreeEnd(int position, int size) {
        return position == 0 ? size : Math.min(size, position + Integer.lowestOneBit(position));
    }
}
