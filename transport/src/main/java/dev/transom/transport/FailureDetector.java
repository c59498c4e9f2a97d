package dev.transom.transport;

import dev.transom.transport.host.Host;
import java.util.Arrays;

/** Finds ranks whose process has ended or that have gone silent. Needs the engine's lock. */
final class FailureDetector {
    static final long TICK_NS = 50_000_000;

    private final Seat seat;
    private final Host host;
    private final Membership membership;
    private final Silence[] silences;

    private long lastTickNs;
    private long seenNews;

    FailureDetector(Seat seat, Membership membership) {
        this.seat = seat;
        this.membership = membership;
        host = seat.host();
        silences = new Silence[seat.ranks()];
        Arrays.setAll(silences, rank -> new Silence(seat, rank));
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
            membership.catchUp();
        }
        if (quietNs(nowNs) > 0) {
            return false;
        }
        long elapsedNs = nowNs - lastTickNs;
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
        String reason = silences[rank].judge(elapsedNs);
        if (reason != null) {
            membership.catchUp();
            membership.declareFailed(rank, reason);
        }
    }
}
