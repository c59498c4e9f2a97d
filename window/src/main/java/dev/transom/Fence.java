package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Condition;
import dev.transom.transport.host.Departure;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A window's fences: a flush, then a dissemination barrier. Needs the engine's lock, except where stated.
 *
 * <p>It is a state machine, so that a fence whose caller was interrupted still lets the other ranks through.
 */
final class Fence implements Rank.Watcher, Condition {
    private enum Stage {
        IDLE,
        DRAINING,
        FLUSHING,
        SIGNALLING
    }

    private final Rank rank;
    private final Group group;
    private final Control control;
    private final Route[] routes;
    private final Route[] remoteRoutes;
    private final long[] marks;

    private Stage stage = Stage.IDLE;
    private long entered;
    private long ticket;
    private int round;

    /** The index of the remote route whose flush may overlap round 0, or -1. */
    private int overlapped;

    private volatile long finished;
    private volatile @Nullable PeerFailedException broken;

    Fence(Control control, Route[] routes) {
        this.control = control;
        this.routes = routes;
        group = control.group;
        rank = group.rank;
        remoteRoutes = Arrays.stream(routes).filter(route -> route.peer != null).toArray(Route[]::new);
        marks = new long[remoteRoutes.length];
    }

    /** Thread-safe. */
    void await() {
        long epoch;
        rank.engine.lock.lock();
        try {
            routes[group.self].requireOpen();
            epoch = ++entered;
            rank.watch(this);
        } finally {
            rank.engine.lock.unlock();
        }
        try {
            rank.await(this, epoch);
        } catch (PeerFailedException e) {
            // This reports the operations that were lost with that rank.
            Flush.takeFailures(routes);
            throw e;
        }
        for (Route route : routes) {
            if (!route.isDirectAndQuiet()) {
                Flush.awaitCallbacks(route, true);
            }
        }
        TransomException failure = Flush.takeFailures(routes);
        if (failure != null) {
            throw failure;
        }
    }

    /** Tells the other ranks that this one will reach no further fence. */
    void close() {
        giveUp(new PeerFailedException(rank.worldRank(), "this rank has closed the window"));
    }

    @Override
    public boolean isMet(long epoch) {
        PeerFailedException failure = broken;
        if (finished >= epoch) {
            return true;
        } else if (failure != null) {
            throw new PeerFailedException(failure.rank(), String.valueOf(failure.getMessage()));
        }
        return false;
    }

    @Override
    public String describe(long epoch) {
        return stage == Stage.SIGNALLING
                ? "fence " + epoch + ": for " + routes[group.at(-(1 << round))] + " or a rank that it waits for"
                : "its operations before fence " + epoch + " to complete";
    }

    @Override
    public boolean isIdle() {
        return finished == entered || broken != null;
    }

    @Override
    public int advance() {
        int steps = 0;
        while (!isIdle() && step()) {
            steps++;
        }
        return steps;
    }

    private boolean step() {
        return switch (stage) {
            case IDLE -> begin();
            case DRAINING -> drain();
            case FLUSHING -> flush();
            case SIGNALLING -> listen();
        };
    }

    private boolean begin() {
        Departure failed = group.firstFailure();
        if (failed != null) {
            return giveUp(Rank.peerFailed(failed));
        }
        ticket = rank.lastTicket();
        stage = Stage.DRAINING;
        return true;
    }

    /**
     * The signal of round 0 follows this rank's writes down the same link, so it need not wait for their acknowledgement.
     * It must wait for fetches, whose destinations the other ranks may read after the fence.
     */
    private boolean drain() {
        for (Route route : remoteRoutes) {
            if (peerOf(route).holdsBack(ticket, true)) {
                return false;
            }
        }
        overlapped = -1;
        for (int i = 0; i < remoteRoutes.length; i++) {
            Peer peer = peerOf(remoteRoutes[i]);
            marks[i] = remoteRoutes[i].lastSequence();
            peer.requestAcknowledgement(marks[i]);
            if (remoteRoutes[i].member == group.at(1) && !peer.inFlight.hasFetches()) {
                overlapped = i;
            } else {
                peer.sendNow();
            }
        }
        stage = Stage.FLUSHING;
        return true;
    }

    private boolean flush() {
        for (int i = 0; i < remoteRoutes.length; i++) {
            if (i != overlapped && !isFlushed(i)) {
                return giveUpIfHindered(remoteRoutes[i].member);
            }
        }
        stage = Stage.SIGNALLING;
        enter(0);
        return true;
    }

    private boolean listen() {
        if (overlapped >= 0 && !isFlushed(overlapped)) {
            return giveUpIfHindered(group.at(1));
        }
        long deserter = control.read(WindowWords.deserter(round));
        if (control.read(WindowWords.fence(round)) > finished) {
            enter(round + 1);
            return true;
        } else if (deserter != 0) {
            return giveUp(group.desertion((int) deserter - 1, "window"));
        }
        return giveUpIfHindered(group.at(-(1 << round)));
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the engine's lock writes.
    private void enter(int next) {
        if (next < group.rounds) {
            round = next;
            control.signal(group.at(1 << next), WindowWords.fence(next), finished + 1, Op.REPLACE);
        } else {
            stage = Stage.IDLE;
            finished = finished + 1;
        }
    }

    private boolean isFlushed(int index) {
        return peerOf(remoteRoutes[index]).isAcknowledged(marks[index]);
    }

    private boolean giveUpIfHindered(int member) {
        PeerFailedException failure = group.hindrance(member);
        return failure != null && giveUp(failure);
    }

    private boolean giveUp(PeerFailedException failure) {
        if (broken == null) {
            broken = failure;
            for (int k = 0; k < group.rounds; k++) {
                control.signal(group.at(1 << k), WindowWords.deserter(k), failure.rank() + 1L, Op.REPLACE);
            }
        }
        return true;
    }

    private static Peer peerOf(Route route) {
        return requireNonNull(route.peer);
    }
}
