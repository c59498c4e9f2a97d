package dev.transom.tools.observe.check;

import dev.transom.CallEvent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What the locks of a window pass from holder to holder. Two shared holders learn nothing from each other. */
final class Locks {
    /** The target of {@code lockAll}. */
    private static final int ALL = CallEvent.NONE;

    private record Hold(int rank, int target) {}

    private final Knowledge knowledge;
    private final Map<Hold, Boolean> exclusiveByHold = new HashMap<>();

    /** By target. {@link #ALL} has what any exclusive holder released. */
    private final Map<Integer, Clock> releasedExclusive = new HashMap<>();

    private final Map<Integer, Clock> releasedShared = new HashMap<>();

    Locks(Knowledge knowledge) {
        this.knowledge = knowledge;
    }

    void acquire(int rank, int target, boolean exclusive) {
        exclusiveByHold.put(new Hold(rank, target), exclusive);
        knowledge.learn(rank, releasedExclusive.getOrDefault(target, Clock.NOTHING));
        if (exclusive) {
            knowledge.learn(rank, releasedShared.getOrDefault(target, Clock.NOTHING));
            knowledge.learn(rank, releasedShared.getOrDefault(ALL, Clock.NOTHING));
        }
    }

    void release(int rank, int target) {
        if (Boolean.TRUE.equals(exclusiveByHold.remove(new Hold(rank, target)))) {
            releasedExclusive.merge(target, knowledge.of(rank), Clock::join);
            releasedExclusive.merge(ALL, knowledge.of(rank), Clock::join);
        } else {
            releasedShared.merge(target, knowledge.of(rank), Clock::join);
        }
    }

    void releaseAllOf(int rank) {
        for (Hold hold : List.copyOf(exclusiveByHold.keySet())) {
            if (hold.rank == rank) {
                release(rank, hold.target);
            }
        }
    }
}
