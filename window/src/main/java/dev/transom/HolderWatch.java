package dev.transom;

import dev.transom.transport.Seat;
import dev.transom.transport.host.Departure;
import dev.transom.transport.host.Host;
import dev.transom.transport.host.RankPage;

/**
 * Judges a rank of this host that keeps a stripe lock. The waiter may hold the engine's lock, and so cannot count on
 * the failure detector. Thread-safe.
 */
final class HolderWatch {
    private static final long MAX_STEP_NS = 100_000_000;

    private final Seat seat;
    private final Host host;

    HolderWatch(Seat seat) {
        this.seat = seat;
        host = seat.host();
    }

    Vigil begin() {
        return new Vigil();
    }

    /** One wait for one lock. */
    final class Vigil {
        private long lastNs = System.nanoTime();
        private long lastBeats;
        private long silenceNs;

        boolean isGone(int holder) {
            RankPage page = host.pageOf(holder);
            if (page == null) {
                return false;
            }
            host.ownPage().beat();
            long nowNs = System.nanoTime();
            silenceNs = page.beats() == lastBeats ? silenceNs + Math.min(nowNs - lastNs, MAX_STEP_NS) : 0;
            lastBeats = page.beats();
            lastNs = nowNs;
            if (host.hasProcessEnded(holder)) {
                host.publish(new Departure(holder, holder, true, "died in an atomic operation", nowNs));
            } else if (page.promisesBeats() && silenceNs > seat.failureTimeout().toNanos()) {
                host.publish(new Departure(holder, holder, true, "stopped in an atomic operation", nowNs));
            }
            return page.hasFailed();
        }
    }
}
