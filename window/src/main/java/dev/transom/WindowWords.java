package dev.transom;

/** Where things are in a window's {@link Control} memory. */
final class WindowWords {
    /** Counts the hints that a lock which this rank waits for may be free. */
    static final long LOCK_HINTS = 0;

    /** The start of this rank's {@link LockTable}. */
    static final long LOCK_TABLE = 128;

    private static final long FAREWELLS = 256;
    private static final long MEMBERS = FAREWELLS + Integer.SIZE * Long.BYTES;

    /** Each member writes to a cache line of its own. */
    private static final long MEMBER_BYTES = 64;

    /** After those lines come each member's words that change only once. */
    private static final long SETTLED_BYTES = 16;

    private WindowWords() {}

    static long bytes(int members) {
        return started(members, members);
    }

    /** Set once that member has named this one in a start. */
    static long started(int members, int member) {
        return posts(members) + member * SETTLED_BYTES;
    }

    /** As {@link #closed}, but told only to the ranks that have named that member in a post or start. */
    static long closedToPartners(int members, int member) {
        return started(members, member) + 8;
    }

    /** Set when the sender knows that the 2^round members up to itself have closed. */
    static long farewell(int round) {
        return FAREWELLS + (long) round * Long.BYTES;
    }

    /** The last fence in which that member has signalled this one. */
    static long fence(int member) {
        return posts(member) + 48;
    }

    /** One more than the world rank whose close means that the member will reach no further fence. */
    static long deserter(int member) {
        return posts(member) + 56;
    }

    static long posts(int member) {
        return MEMBERS + member * MEMBER_BYTES;
    }

    static long completions(int member) {
        return posts(member) + 8;
    }

    /**
     * Once that member has closed, one more than the world rank to blame for it. Where telling all would take n links,
     * that is only done after a failure.
     */
    static long closed(int member) {
        return posts(member) + 16;
    }

    /** The member's three words of the {@link LockTable}. */
    static long lockSlot(int member) {
        return posts(member) + 24;
    }
}
