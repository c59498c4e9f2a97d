package dev.transom;

import dev.transom.transport.Engine;
import dev.transom.transport.Silence;
import dev.transom.transport.host.Departure;
import dev.transom.transport.host.Host;
import dev.transom.transport.host.RankPage;
import org.jspecify.annotations.Nullable;

/**
 * Judges a rank of this host that keeps a stripe lock. The waiter may hold the engine's lock, and so cannot count on
 * the failure detector. Thread-safe.
 */
final class HolderWatch {
    /** When a rank throws, its other threads get this long to finish their operations. */
    private static final long GRACE_NS = 250_000_000;

    private final Engine engine;
    private final Host host;
    private final boolean guardsData;

    /**
     * A failed rank whose process lives may yet finish its operation, and store a stale value over later ones. So a
     * lock that {@code guardsData} is never taken from it.
     */
    HolderWatch(Engine engine, boolean guardsData) {
        this.engine = engine;
        this.guardsData = guardsData;
        host = engine.seat().host();
    }

    boolean hasFailed(int holder) {
        RankPage page = host.pageOf(holder);
        return page != null && page.hasFailed();
    }

    Vigil begin(int holder) {
        return new Vigil(holder);
    }

    /** One wait for one holder. */
    final class Vigil {
        final int holder;

        private final @Nullable RankPage page;
        private final Silence silence;
        private long lastNs = System.nanoTime();

        Vigil(int holder) {
            this.holder = holder;
            page = host.pageOf(holder);
            silence = new Silence(engine.seat(), holder);
        }

        /** Returns whether the lock may be taken from the holder, and throws if it has failed but may not. */
        boolean isGone() {
            if (page == null) {
                return false;
            }
            engine.showLife();
            long nowNs = System.nanoTime();
            String reason = silence.judge(nowNs - lastNs);
            lastNs = nowNs;
            if (reason != null) {
                host.publish(new Departure(holder, holder, true, reason, nowNs));
            }
            Departure end = page.hasFailed() ? page.departure(holder) : null;
            if (end == null) {
                return false;
            } else if (!guardsData || host.hasProcessEnded(holder)) {
                return true;
            } else if (nowNs - end.noticedNs() < GRACE_NS) {
                return false;
            }
            throw new PeerFailedException(
                    holder,
                    end.describe() + ". It is in the middle of an atomic operation on this memory, which"
                            + " takes no other until that process goes on or ends");
        }
    }
}
