package dev.transom;

import dev.transom.transport.Condition;
import dev.transom.transport.host.Departure;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.IntToLongFunction;
import org.jspecify.annotations.Nullable;

/** Post, start, complete and awaitComplete. Each pair of ranks counts its own, so no signal is taken for another's. Thread-safe. */
final class Epochs {
    private final Control control;
    private final Group group;
    private final Route[] routes;
    private final Side exposing;
    private final Side accessing;

    /** Only for the thread that has opened {@link #accessing}. */
    private final BitSet introduced = new BitSet();

    Epochs(Control control, Route[] routes) {
        this.control = control;
        this.routes = routes;
        group = control.group;
        exposing = new Side("post", "complete", WindowWords::completions);
        accessing = new Side("start", "post", WindowWords::posts);
    }

    void post(int[] origins) {
        for (Route origin : exposing.open(origins, "awaitComplete")) {
            control.increment(origin.member, WindowWords.posts(group.self));
        }
    }

    void start(int[] targets) {
        Route[] partners = accessing.open(targets, "complete");
        try {
            introduceTo(partners);
            group.rank.await(accessing, 0);
        } catch (RuntimeException e) {
            accessing.end(false);
            throw e;
        }
    }

    void complete() {
        Route[] targets = accessing.requireOpen("complete");
        TransomException failure = Flush.all(targets, true);
        // Another thread's start would reuse the array.
        synchronized (accessing) {
            accessing.end(true);
            for (Route target : targets) {
                control.increment(target.member, WindowWords.completions(group.self));
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    /**
     * Returns false if the time ran out. The epoch then stays open, as it does after an interrupt, and without the origin
     * after one is gone: the others may still write, or have yet to start.
     */
    boolean awaitComplete(String call, long timeoutNs) {
        exposing.requireOpen(call);
        try {
            if (!group.rank.await(exposing, 0, timeoutNs, true)) {
                return false;
            }
        } catch (PeerFailedException e) {
            exposing.dropLost();
            throw e;
        }
        exposing.end(true);
        return true;
    }

    /** A target that closes tells only the ranks that it knows may wait for it: see {@link Lingering}. */
    private void introduceTo(Route[] targets) {
        for (Route target : targets) {
            if (!introduced.get(target.member)) {
                introduced.set(target.member);
                control.publish(target.member, WindowWords.started(group.size, group.self), 1);
            }
        }
    }

    /** Once the member has closed, one more than the world rank to blame for it. */
    private long closed(int member) {
        long toAll = control.read(WindowWords.closed(member));
        return toAll != 0 ? toAll : control.read(WindowWords.closedToPartners(group.size, member));
    }

    /** One of a rank's two roles. Met when every partner's signal for the open epoch has come. */
    private final class Side implements Condition {
        private final String opener;
        private final String awaited;
        private final IntToLongFunction wordOf;
        private final long[] consumed = new long[routes.length];
        private final boolean[] named = new boolean[routes.length];

        /** Kept after the epoch, since the next usually has the same. */
        private Route[] partners = new Route[0];

        private boolean open;

        /** A partner that had not signalled at the last look. */
        private int lagging;

        /** The partner that was last found never to signal. */
        private int lost = -1;

        Side(String opener, String awaited, IntToLongFunction wordOf) {
            this.opener = opener;
            this.awaited = awaited;
            this.wordOf = wordOf;
        }

        synchronized Route[] open(int[] members, String closer) {
            if (open) {
                throw new IllegalStateException(opener + " was called again before " + closer);
            }
            Arrays.fill(named, false);
            for (int member : members) {
                if (named[group.requireMember(member)]) {
                    throw new IllegalArgumentException(opener + " names rank " + member + " twice");
                }
                named[member] = true;
            }
            if (partners.length != members.length) {
                partners = new Route[members.length];
            }
            for (int i = 0; i < members.length; i++) {
                partners[i] = routes[members[i]];
            }
            open = true;
            return partners;
        }

        synchronized Route[] requireOpen(String call) {
            if (!open) {
                throw new IllegalStateException(call + " without " + opener);
            }
            return partners;
        }

        synchronized void end(boolean consumesSignals) {
            for (int i = 0; open && consumesSignals && i < partners.length; i++) {
                consumed[partners[i].member]++;
            }
            open = false;
        }

        synchronized void dropLost() {
            partners = Arrays.stream(partners)
                    .filter(partner -> partner.member != lost)
                    .toArray(Route[]::new);
        }

        @Override
        public boolean isMet(long unused) {
            routes[group.self].requireOpen();
            return straggler() == null;
        }

        /** Without the monitor, whose holder may be waiting for the engine's lock. */
        @Override
        public boolean mayBeMet(long unused) {
            int member = lagging;
            return control.read(wordOf.applyAsLong(member)) > consumed[member] || closed(member) != 0;
        }

        @Override
        public String describe(long unused) {
            return straggler() + " to " + awaited;
        }

        private synchronized @Nullable Route straggler() {
            Route straggler = null;
            for (int i = 0; open && i < partners.length; i++) {
                int member = partners[i].member;
                // A rank's last signal arrives before the news that it has left, so look in the opposite order.
                Departure gone = group.departureOf(member);
                long closed = closed(member);
                if (control.read(wordOf.applyAsLong(member)) <= consumed[member]) {
                    if (gone != null || closed != 0) {
                        lost = member;
                        throw gone != null ? Rank.peerFailed(gone) : group.desertion((int) closed - 1, "window");
                    }
                    straggler = partners[i];
                    lagging = member;
                }
            }
            return straggler;
        }
    }
}
