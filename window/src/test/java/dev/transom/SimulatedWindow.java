package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * The model of one window, which sees into every member's memory.
 *
 * <p>Each member has a counter that all add to, a word under its lock, and for each origin a signal and an area. Only
 * that origin touches the area, so program order decides all that is in it and all that is fetched from it.
 */
final class SimulatedWindow {
    static final long COUNTER = 0;
    static final long LOCKED_WORD = 8;

    /** How far an origin had got with one target. */
    record Mark(long writes, long increments) {}

    /** One origin's dealings with one target. */
    static final class Area {
        final long signalOffset;
        final long offset;
        final byte[] expected;
        final Map<Integer, Mark> markByPhase = new HashMap<>();
        long writes;
        long increments;
        long incrementsDone;
        int posts;

        private Area(long signalOffset, int bytes) {
            this.signalOffset = signalOffset;
            offset = signalOffset + 16;
            expected = new byte[bytes];
        }

        Mark mark() {
            return new Mark(writes, increments);
        }
    }

    static final class Member {
        final Area[] areas;
        final BitSet tickets = new BitSet();
        MemorySegment memory = Operation.NONE;
        boolean closing;

        /** A death let others finish creating the window, but not this member. */
        boolean absent;

        final BitSet sharedHolders = new BitSet();
        int exclusiveHolder = -1;

        /** The members that have been told, since the lock was last taken exclusively, that a holder was lost. */
        final BitSet warned = new BitSet();

        long lockedWord;
        int lockedWordWriter = -1;

        private Member(int members, int areaBytes) {
            areas = new Area[members];
            Arrays.setAll(areas, origin -> new Area(16 + origin * (16L + areaBytes), areaBytes));
        }

        long increments() {
            long sum = 0;
            for (Area area : areas) {
                sum += area.increments;
            }
            return sum;
        }

        long incrementsDone() {
            long sum = 0;
            for (Area area : areas) {
                sum += area.incrementsDone;
            }
            return sum;
        }
    }

    final Member[] members;
    final boolean borrowed;
    final int areaBytes;

    SimulatedWindow(int size, int areaBytes, boolean borrowed) {
        this.areaBytes = areaBytes;
        this.borrowed = borrowed;
        members = new Member[size];
        Arrays.setAll(members, _ -> new Member(size, areaBytes));
    }

    long bytes() {
        return 16 + members.length * (16L + areaBytes);
    }

    boolean isWithdrawn(int member) {
        return members[member].absent || (borrowed && members[member].closing);
    }

    /** Whether operations on {@code target} may fail. */
    boolean isImpaired(SimulatedRank observer, int target) {
        return observer.member(target).isDead() || isWithdrawn(target);
    }

    /** Checks that all that {@code origin} did up to {@code mark} is in the target's memory, and is there once. */
    void requireApplied(SimulatedRank observer, int origin, int target, Mark mark, String after) {
        Member member = members[target];
        Area area = member.areas[origin];
        area.incrementsDone = Math.max(area.incrementsDone, mark.increments);
        if (!member.memory.scope().isAlive()) {
            // A rank of the target's host has a mapping of its own.
            observer.require(
                    observer.simulation.job.hosts.areTogether(observer.members[origin], observer.members[target])
                            || members[origin].closing
                            || observer.member(target).isDead()
                            || observer.member(origin).isDead(),
                    "memory was freed before the last rank closed");
            return;
        } else if (member.memory.byteSize() == 0) {
            // It serves, but its own call to create the window has not returned.
            return;
        }
        long counter = member.memory.get(JAVA_LONG, COUNTER);
        observer.require(counter >= member.incrementsDone(), "an increment is missing after " + after);
        observer.require(counter <= member.increments(), "an increment was applied twice");
        if (area.writes == mark.writes) {
            observer.simulation.count("areas compared with the model");
            MemorySegment expected = MemorySegment.ofArray(area.expected);
            observer.require(
                    member.memory.asSlice(area.offset, areaBytes).mismatch(expected) < 0,
                    "the target's memory is wrong after " + after);
        }
    }
}
