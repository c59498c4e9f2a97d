package dev.transom;

import java.util.concurrent.atomic.AtomicInteger;

/**
 * A window or communicator, as listeners know it. Its id is its line of descent from the world, which every member can
 * work out alone. Thread-safe.
 */
final class Subject {
    static final Subject NONE = new Subject("", "", new int[0]);

    private static final String WORLD = "world";

    final String id;
    volatile String name;

    private final int[] worldRanks;
    private final AtomicInteger windows = new AtomicInteger();
    private final AtomicInteger communicators = new AtomicInteger();

    private Subject(String id, String name, int[] worldRanks) {
        this.id = id;
        this.name = name;
        this.worldRanks = worldRanks;
    }

    static Subject world(int[] worldRanks) {
        return new Subject(WORLD, WORLD, worldRanks);
    }

    Subject nextWindow() {
        return child("window " + windows.incrementAndGet(), worldRanks);
    }

    /** The parts of one split differ in their first ranks. */
    Subject nextCommunicator(int[] members) {
        String part = members.length < worldRanks.length ? "." + members[0] : "";
        return child("communicator " + communicators.incrementAndGet() + part, members);
    }

    /** Not numbered, since the survivors of a failure may disagree on what they have made. */
    Subject survivors(int[] members) {
        return child("survivors", members);
    }

    int size() {
        return worldRanks.length;
    }

    /** {@link CallEvent#NONE} for a member that does not exist, which the call itself will refuse. */
    int worldRank(int member) {
        return member >= 0 && member < worldRanks.length ? worldRanks[member] : CallEvent.NONE;
    }

    private Subject child(String what, int[] members) {
        String childId = id.equals(WORLD) ? what : what + " of " + id;
        return new Subject(childId, childId, members);
    }
}
