package dev.transom.transport;

import dev.transom.transport.host.LiveCounters;
import java.lang.System.Logger.Level;
import org.jspecify.annotations.Nullable;

/** Tells of one thread's wait once it has grown long: in the live counters, the log and Flight Recorder. */
final class LongWait {
    /** When a waiting thread first calls {@link #notice}. It does so again whenever its wait has grown by half. */
    static final long FIRST_NOTICE_NS = 20_000_000;

    /** Describing a wait allocates, which the delays of a busy machine must not bring about. */
    private static final long SHOW_AFTER_NS = 500_000_000;

    private static final long WARN_AFTER_NS = 60_000_000_000L;
    private static final System.Logger LOG = System.getLogger("dev.transom");

    private final Seat seat;
    private final long startNs;
    private final long startMs;
    private String what = "";
    private int counter = LiveCounters.NO_WAIT;
    private boolean warned;

    private LongWait(Seat seat, long startNs, long waitedNs) {
        this.seat = seat;
        this.startNs = startNs;
        startMs = System.currentTimeMillis() - waitedNs / 1_000_000;
    }

    static long nextNoticeNs(long waitedNs) {
        return waitedNs + Math.min(waitedNs / 2, SHOW_AFTER_NS);
    }

    /** Returns what to pass as {@code known} next time, and to {@link #end} if it is not null. */
    static @Nullable LongWait notice(
            @Nullable LongWait known, Seat seat, Condition condition, long argument, long startNs, long waitedNs) {
        if (waitedNs < SHOW_AFTER_NS && !FlightEvents.areWanted()) {
            return known;
        }
        LongWait wait = known != null ? known : new LongWait(seat, startNs, waitedNs);
        wait.show(condition.describe(argument), waitedNs);
        return wait;
    }

    void end() {
        seat.host().counters().endWait(counter);
        FlightEvents.onSlowWait(seat.rank(), what, seat.network().nanoTime() - startNs);
    }

    private void show(String description, long waitedNs) {
        if (!description.equals(what) || counter == LiveCounters.NO_WAIT) {
            what = description;
            counter = seat.host().counters().showWait(counter, what, startMs);
        }
        if (waitedNs >= WARN_AFTER_NS && !warned) {
            warned = true;
            LOG.log(Level.WARNING, "Rank " + seat.rank() + " has waited 60 s for " + what);
        }
    }
}
