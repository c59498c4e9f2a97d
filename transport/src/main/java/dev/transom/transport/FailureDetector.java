package dev.transom.transport;

import dev.transom.transport.host.Host;
import dev.transom.transport.host.RankPage;

/** Finds ranks whose process has ended or that have gone silent. Needs the engine's lock. */
final class FailureDetector {
    static final long TICK_NS = 50_000_000;

    /** Reading a process's state costs tens of microseconds, so only a rank that has been quiet is looked up. */
    private static final long SUSPECT_AFTER_NS = 6 * TICK_NS;

    private final Seat seat;
    private final Host host;
    private final Membership membership;
    private final long timeoutNs;
    private final long[] lastSigns;
    private final long[] silenceNs;

    private long lastTickNs;
    private long seenNews;

    FailureDetector(Seat seat, Membership membership) {
        this.seat = seat;
        this.membership = membership;
        host = seat.host();
        timeoutNs = seat.failureTimeout().toNanos();
        lastSigns = new long[seat.ranks()];
        silenceNs = new long[seat.ranks()];
        lastTickNs = seat.network().nanoTime();
    }

    long quietNs(long nowNs) {
        return lastTickNs + TICK_NS - nowNs;
    }

    /** Returns whether a tick has passed. */
    boolean poll(long nowNs) {
        long news = host.ownPage().news();
        if (news != seenNews) {
            seenNews = news;
            readPages();
        }
        if (quietNs(nowNs) > 0) {
            return false;
        }
        // A longer gap was this rank's own pause, during which it could not have heard anybody.
        long elapsedNs = Math.min(nowNs - lastTickNs, 2 * TICK_NS);
        lastTickNs = nowNs;
        host.ownPage().beat();
        for (int rank = 0; rank < seat.ranks(); rank++) {
            if (rank != seat.rank() && !membership.hasFailed(rank)) {
                judge(rank, elapsedNs);
            }
        }
        return true;
    }

    private void judge(int rank, long elapsedNs) {
        RankPage page = host.pageOf(rank);
        long signs = page != null ? page.beats() : seat.network().signsOfLife(rank);
        if (signs != lastSigns[rank] || signs < 0) {
            lastSigns[rank] = signs;
            silenceNs[rank] = 0;
            return;
        }
        long before = silenceNs[rank];
        silenceNs[rank] += elapsedNs;
        if (before / SUSPECT_AFTER_NS != silenceNs[rank] / SUSPECT_AFTER_NS && host.hasProcessEnded(rank)) {
            readPages();
            membership.declareFailed(rank, "died: its process has ended");
        } else if (silenceNs[rank] > timeoutNs && (page == null || page.promisesBeats())) {
            membership.declareFailed(
                    rank, "was silent for " + timeoutNs / 1_000_000 + " ms, so rank " + seat.rank() + " gave it up");
        }
    }

    private void readPages() {
        host.departures().forEach(membership::declare);
    }
}
