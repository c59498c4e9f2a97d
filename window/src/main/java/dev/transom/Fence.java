package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Condition;
import dev.transom.transport.host.Departure;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A window's fences: a flush, then the signals of its {@link FencePlan}. Needs the engine's lock, except where stated.
 *
 * <p>It is a state machine, so that a fence whose caller was interrupted still lets the other ranks through.
 */
final class Fence implements Rank.Watcher, Condition.Plain {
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
    private final FencePlan.Step[] plan;

    private Stage stage = Stage.IDLE;
    private long entered;
    private long ticket;
    private int next;

    /** The index of the remote route whose flush may overlap the first signal, or -1. */
    private int overlapped;

    private volatile long finished;
    private volatile @Nullable PeerFailedException broken;

    Fence(Control control, Route[] routes, boolean crowded) {
        this.control = control;
        this.routes = routes;
        group = control.group;
        rank = group.rank;
        remoteRoutes = Arrays.stream(routes).filter(route -> route.peer != null).toArray(Route[]::new);
        marks = new long[remoteRoutes.length];
        plan = FencePlan.of(group, crowded);
    }

    /** Thread-safe. */
    void await() {
        for (Route route : routes) {
            route.settleBurst();
        }
        long epoch;
        rank.engine.lock.lock();
        try {
            routes[group.self].requireOpen();
            epoch = ++entered;
            rank.watch(this, control.isPrompt);
        } finally {
            rank.engine.lock.unlock();
        }
        try {
            rank.awaitOthers(this, epoch, true);
        } catch (PeerFailedException e) {
            // This reports the operations that were lost with a failed rank. Other failures wait for the next flush.
            for (Route route : routes) {
                if (route.failedTarget() != null) {
                    route.takeFailure();
                }
            }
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
        giveUp(new PeerFailedException(group.culprit(), "this rank has closed the window"));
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
        int step = next;
        return stage == Stage.SIGNALLING && step < plan.length
                ? "fence " + epoch + ": for " + routes[plan[step].member()] + " or a rank that it waits for"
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
            case SIGNALLING -> proceed();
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
     * The first signal follows this rank's writes down the same link, so it need not wait for their acknowledgement.
     * It must wait for fetches, whose destinations the other ranks may read after the fence.
     */
    private boolean drain() {
        for (Route route : remoteRoutes) {
            if (peerOf(route).holdsBack(ticket, route)) {
                return false;
            }
        }
        overlapped = -1;
        for (int i = 0; i < remoteRoutes.length; i++) {
            Peer peer = peerOf(remoteRoutes[i]);
            marks[i] = remoteRoutes[i].lastSequence();
            peer.requestAcknowledgement(marks[i]);
            if (plan[0].signals() && remoteRoutes[i].member == plan[0].member() && !peer.inFlight.hasFetches()) {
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
        next = 0;
        return true;
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the engine's lock writes.
    private boolean proceed() {
        if (next > 0 && overlapped >= 0 && !isFlushed(overlapped)) {
            return giveUpIfHindered(plan[0].member());
        } else if (next == plan.length) {
            stage = Stage.IDLE;
            finished = finished + 1;
            return true;
        }
        int member = plan[next].member();
        if (plan[next].signals()) {
            control.publish(member, WindowWords.fence(group.self), finished + 1);
        } else {
            long deserter = control.read(WindowWords.deserter(member));
            if (control.read(WindowWords.fence(member)) <= finished) {
                return deserter == 0 ? giveUpIfHindered(member) : giveUp(group.desertion((int) deserter - 1, "window"));
            }
        }
        next++;
        return true;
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
            for (FencePlan.Step step : plan) {
                if (step.signals()) {
                    control.publish(step.member(), WindowWords.deserter(group.self), failure.rank() + 1L);
                }
            }
        }
        return true;
    }

    private static Peer peerOf(Route route) {
        return requireNonNull(route.peer);
    }
}
