package dev.transom.transport;

import dev.transom.transport.host.Host;
import dev.transom.transport.host.RankPage;
import org.jspecify.annotations.Nullable;

/** How long one rank has shown no sign of life, and whether that means that it has failed. Not thread-safe. */
public final class Silence {
    /** A longer gap between two looks was this rank's own pause, during which it could not have heard anybody. */
    private static final long MAX_STEP_NS = 2 * FailureDetector.TICK_NS;

    /** Reading a process's state costs tens of microseconds, so only a rank that has been quiet is looked up. */
    private static final long LOOK_UP_INTERVAL_NS = 4 * FailureDetector.TICK_NS;

    private static final long UNKNOWN = Long.MAX_VALUE;

    private final Seat seat;
    private final Host host;
    private final int rank;
    private final @Nullable RankPage page;
    private final long timeoutNs;

    private long lastSigns;
    private long lastCpuTicks = UNKNOWN;
    private long watchedNs;
    private long silenceNs;
    private long sinceLookUpNs;

    public Silence(Seat seat, int rank) {
        this.seat = seat;
        this.rank = rank;
        host = seat.host();
        page = host.pageOf(rank);
        timeoutNs = seat.failureTimeout().toNanos();
    }

    /**
     * Returns how the rank has failed, or null. Needs the engine's lock, unless that rank shares memory with this one.
     */
    public @Nullable String judge(long sinceLastCallNs) {
        long stepNs = Math.min(sinceLastCallNs, MAX_STEP_NS);
        watchedNs += stepNs;
        long signs = page != null ? page.beats() : seat.network().signsOfLife(rank);
        if (signs != lastSigns || signs < 0) {
            lastSigns = signs;
            lastCpuTicks = UNKNOWN;
            silenceNs = 0;
            sinceLookUpNs = 0;
            return null;
        }
        silenceNs += stepNs;
        sinceLookUpNs += stepNs;
        if (sinceLookUpNs >= LOOK_UP_INTERVAL_NS) {
            if (host.hasProcessEnded(rank)) {
                return "died: its process has ended";
            } else if (page == null && seat.network().hasHungUp(rank)) {
                return "closed its sockets without a goodbye";
            } else if (isPausedButWorking()) {
                silenceNs -= sinceLookUpNs;
            }
            sinceLookUpNs = 0;
        }
        boolean excused = page != null
                ? !page.promisesBeats()
                : signs == 0 && watchedNs < seat.network().startAllowanceNs();
        return silenceNs <= timeoutNs || excused
                ? null
                : "was silent for " + timeoutNs / 1_000_000 + " ms, so rank " + seat.rank() + " gave it up";
    }

    /** As in a long collection. Without shared memory, the same could be a rank that works behind a cut link. */
    private boolean isPausedButWorking() {
        if (page == null || !page.promisesBeats()) {
            return false;
        }
        long before = lastCpuTicks;
        lastCpuTicks = host.cpuTicksOf(rank);
        return lastCpuTicks > before;
    }
}
