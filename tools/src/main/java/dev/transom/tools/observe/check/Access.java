package dev.transom.tools.observe.check;

/** One call's use of a target's memory, and the ways in which a rank can know that it is complete. */
final class Access {
    enum Mode {
        READ(false, false),
        WRITE(true, false),
        ATOMIC_READ(false, true),
        ATOMIC_WRITE(true, true);

        private final boolean writes;
        private final boolean atomic;

        Mode(boolean writes, boolean atomic) {
            this.writes = writes;
            this.atomic = atomic;
        }

        static Mode of(boolean writes, boolean atomic) {
            return atomic ? (writes ? ATOMIC_WRITE : ATOMIC_READ) : (writes ? WRITE : READ);
        }

        boolean conflictsWith(Mode other) {
            return (writes || other.writes) && !(atomic && other.atomic);
        }
    }

    /** The accesses of a lane that one flush completes. */
    static final class Batch {
        /** The origin's tick at that flush. */
        long tick = Long.MAX_VALUE;
    }

    final Lane lane;
    final Statement statement;
    final Mode mode;

    /** Its number in the lane. */
    final long number;

    private final Batch batch;
    private final Clock originKnew;
    private final long lastSignal;

    /** For each rank that saw this access complete, by its return or its effect, that rank's tick. */
    private Clock witnesses = Clock.NOTHING;

    Access(Lane lane, Statement statement, Mode mode, Clock originKnew) {
        this.lane = lane;
        this.statement = statement;
        this.mode = mode;
        this.originKnew = originKnew;
        number = lane.accesses;
        batch = lane.batch;
        lastSignal = lane.lastSignal;
    }

    void witness(int rank, Knowledge knowledge) {
        if (witnesses.at(rank) == 0) {
            witnesses = witnesses.raise(rank, knowledge.tick(rank));
        }
    }

    /** {@code rank} has read what this wrote, and so knows all that its origin knew or had signalled. */
    void revealTo(int rank, Knowledge knowledge) {
        knowledge.learn(rank, originKnew);
        if (lastSignal > 0) {
            knowledge.learn(rank, lane.place, lastSignal);
        }
        witness(rank, knowledge);
    }

    boolean isCompleteFor(Clock clock) {
        return isLaneCompleteFor(clock) || clock.reachesAnyOf(witnesses);
    }

    /** Whether it is known to be complete together with all that came before it in its lane. */
    boolean isLaneCompleteFor(Clock clock) {
        return clock.at(lane.origin) >= batch.tick || (lane.lastSignal > 0 && clock.at(lane.place) >= number);
    }
}
