package dev.transom;

import dev.transom.transport.Mutex;
import dev.transom.transport.Waiting;
import dev.transom.transport.host.Departure;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Waits for the operations on one {@link Route}: to leave the backlog, to be acknowledged, and for their callbacks. */
final class Flush {
    private Flush() {}

    /** Throws what has failed, and throws whenever the target has. */
    static void one(Route route, boolean interruptible) {
        if (!route.isDirectAndQuiet()) {
            route.requireOpen();
            settle(route, interruptible);
            TransomException failure = route.takeFailure();
            Departure failed = route.failedTarget();
            if (failure != null) {
                throw failure;
            } else if (failed != null) {
                throw Rank.peerFailed(failed);
            }
        }
        route.fenceStores();
    }

    /**
     * Flushes the routes together, and returns the first failure. A failed target counts only if an operation was lost
     * with it, so that survivors can go on.
     */
    static @Nullable TransomException all(Route[] routes, boolean interruptible) {
        for (Route route : routes) {
            if (route.peer != null) {
                ask(route, route.peer, interruptible);
            }
        }
        for (Route route : routes) {
            if (!route.isDirectAndQuiet()) {
                settle(route, interruptible);
            }
        }
        VarHandle.fullFence();
        return takeFailures(routes);
    }

    static @Nullable TransomException takeFailures(Route[] routes) {
        TransomException first = null;
        for (Route route : routes) {
            TransomException failure = route.takeFailure();
            if (first == null) {
                first = failure;
            } else if (failure != null) {
                first.addSuppressed(failure);
            }
        }
        return first;
    }

    /** The last steps, once the operations on {@code route} have been acknowledged. */
    static void awaitCallbacks(Route route, boolean interruptible) {
        route.rank.collectStashed();
        route.rank.await(route.rank.callbacks, route.callbackTicket(), Waiting.FOREVER, interruptible);
    }

    private static void settle(Route route, boolean interruptible) {
        route.settleBurst();
        Peer peer = route.peer;
        if (peer != null) {
            route.rank.await(peer.acknowledgement, ask(route, peer, interruptible), Waiting.FOREVER, interruptible);
        }
        awaitCallbacks(route, interruptible);
    }

    /** Gets the route's operations on their way, and returns the sequence number to wait for. */
    private static long ask(Route route, Peer peer, boolean interruptible) {
        Mutex lock = route.rank.engine.lock;
        lock.lock();
        try {
            long ticket = route.rank.lastTicket();
            if (peer.holdsBack(ticket, null)) {
                lock.unlock();
                try {
                    route.rank.await(peer.drained, ticket, Waiting.FOREVER, interruptible);
                } finally {
                    lock.lock();
                }
            }
            long sequence = route.lastSequence();
            peer.requestAcknowledgement(sequence);
            peer.sendNow();
            return sequence;
        } finally {
            lock.unlock();
        }
    }
}
