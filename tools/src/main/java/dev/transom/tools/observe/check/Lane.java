package dev.transom.tools.observe.check;

import dev.transom.tools.observe.check.Access.Mode;
import java.util.ArrayList;
import java.util.List;

/**
 * The accesses of one origin to one target's memory in one window. Overlapping ones apply in order, so it is enough to
 * keep the last of each mode for each byte.
 */
final class Lane {
    private static final List<Mode> MODES = List.of(Mode.values());

    final int origin;
    final int target;

    long accesses;
    Access.Batch batch = new Access.Batch();

    /** The number of the last signal, or 0. Whoever sees that knows that the lane is complete up to it. */
    long lastSignal;

    /** Where a {@link Clock} holds that knowledge, once there has been a signal. */
    int place;

    /** The fetching atomics without a request, whose results the origin gets at its next flush. */
    List<Entry.Start> fetches = new ArrayList<>();

    private final Spans[] byMode = MODES.stream().map(_ -> new Spans()).toArray(Spans[]::new);
    private long flushedAccesses;

    Lane(int origin, int target) {
        this.origin = origin;
        this.target = target;
    }

    Access next(Statement statement, Mode mode, Knowledge knowledge) {
        accesses++;
        return new Access(this, statement, mode, knowledge.of(origin));
    }

    Access nextSignal(Statement statement, Knowledge knowledge) {
        if (lastSignal == 0) {
            place = knowledge.newPlace();
        }
        lastSignal = accesses + 1;
        return next(statement, Mode.of(statement.modifies(), true), knowledge);
    }

    /** Completes its accesses so far, and returns the fetches among them. */
    List<Entry.Start> flush(Knowledge knowledge) {
        if (flushedAccesses == accesses) {
            return List.of();
        }
        flushedAccesses = accesses;
        batch.tick = knowledge.tick(origin);
        batch = new Access.Batch();
        List<Entry.Start> due = fetches;
        fetches = new ArrayList<>();
        return due;
    }

    Spans spans(Mode mode) {
        return byMode[mode.ordinal()];
    }

    /** Passes on the accesses that conflict with one of {@code mode} by a rank that knows {@code clock}. */
    void forEachConflict(Mode mode, long start, long end, Clock clock, Spans.Visitor visitor) {
        for (int i = 0; i < byMode.length; i++) {
            if (!byMode[i].isEmpty() && MODES.get(i).conflictsWith(mode)) {
                byMode[i].forEachOverlap(start, end, (access, from, to) -> {
                    if (!access.isCompleteFor(clock) && !hasCompleteSuccessor(access, from, to, clock)) {
                        visitor.visit(access, from, to);
                    }
                });
            }
        }
    }

    /** Drops what can no longer conflict, since every rank knows {@code common}. Returns how many ranges are left. */
    long forget(Clock common) {
        long left = 0;
        for (Spans spans : byMode) {
            left += spans.removeIf(access -> access.isLaneCompleteFor(common));
        }
        return left;
    }

    /** Reading a word back, say, shows that the write before it has been applied. */
    private boolean hasCompleteSuccessor(Access access, long start, long end, Clock clock) {
        for (Spans spans : byMode) {
            long[] covered = {0};
            spans.forEachOverlap(start, end, (later, from, to) -> {
                if (later.number > access.number && later.isCompleteFor(clock)) {
                    covered[0] += to - from;
                }
            });
            if (covered[0] == end - start) {
                return true;
            }
        }
        return false;
    }
}
