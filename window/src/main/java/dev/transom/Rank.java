package dev.transom;

import dev.transom.transport.Condition;
import dev.transom.transport.Engine;
import dev.transom.transport.Frame;
import dev.transom.transport.Seat;
import dev.transom.transport.Waiting;
import dev.transom.transport.host.Departure;
import dev.transom.transport.host.Gauge;
import dev.transom.transport.host.LiveCounters;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What the windows and communicators of one rank share, and their part in the engine's duty cycle. Needs the engine's
 * lock, except where stated.
 */
final class Rank implements Engine.Client {
    /** Work that waits for signals, and that every cycle takes further. */
    interface Watcher {
        /** Returns 0 if it could not get further. */
        int advance();

        boolean isIdle();

        /** Whether only that thread can take it further. */
        default boolean waitsFor(Thread thread) {
            return false;
        }
    }

    /** An open window or communicator, or a layer's unfinished work. */
    interface Resident {
        void onFailure(int worldRank, Departure departure);

        /** Called without the lock. */
        void close();
    }

    private static final int EAGER_LOOKS = 32;

    final Engine engine;
    final Callbacks callbacks;
    final Stashes stashes = new Stashes();
    final Exposures exposures = new Exposures();
    final Unheeded unheeded = new Unheeded();
    final Lingering lingering = new Lingering();
    final Scratch scratch = new Scratch();
    final HolderWatch dataWatch;
    final HolderWatch controlWatch;

    /** Thread-safe. Null unless the rank has a listener. */
    final @Nullable Observer observer;

    private final Prefetch prefetch = new Prefetch(exposures);
    private final int worldRank;
    private final @Nullable Peer[] peers;
    private final @Nullable Dispatcher[] dispatchers;
    private final List<Peer> backlogged = new ArrayList<>();
    private final List<Watcher> watchers = new ArrayList<>();
    private final Set<Resident> residents = new LinkedHashSet<>();
    private long lastTicket;

    Rank(Seat seat, List<CallListener> listeners) {
        worldRank = seat.rank();
        observer = listeners.isEmpty() ? null : new Observer(worldRank, listeners);
        peers = new Peer[seat.ranks()];
        dispatchers = new Dispatcher[seat.ranks()];
        engine = new Engine(seat, this);
        dataWatch = new HolderWatch(engine, true);
        controlWatch = new HolderWatch(engine, false);
        callbacks = new Callbacks(worldRank, seat.background(), engine.waiting()::wakeDue);
    }

    /** Thread-safe. */
    int worldRank() {
        return worldRank;
    }

    Peer peer(int rank) {
        Peer peer = peers[rank];
        if (peer == null) {
            peer = new Peer(this, rank);
            peers[rank] = peer;
        }
        return peer;
    }

    List<Peer> peers() {
        return Arrays.stream(peers).filter(Objects::nonNull).toList();
    }

    /** Thread-safe. */
    @Nullable
    Departure failureOf(int rank) {
        Departure departure = engine.membership().departureOf(rank);
        return departure != null && departure.failed() ? departure : null;
    }

    static PeerFailedException peerFailed(Departure departure) {
        return new PeerFailedException(departure.culprit(), departure.describe());
    }

    /** Thread-safe. Runs {@code work} with the engine's lock. For calls that may allocate. */
    <T> T locked(Supplier<T> work) {
        engine.lock.lock();
        try {
            return work.get();
        } finally {
            engine.lock.unlock();
        }
    }

    /** As {@link #locked}, with no result. */
    void runLocked(Runnable work) {
        locked(() -> {
            work.run();
            return true;
        });
    }

    /** Numbers the operations that enter a backlog. */
    long nextTicket() {
        return ++lastTicket;
    }

    long lastTicket() {
        return lastTicket;
    }

    void onBacklog(Peer peer) {
        backlogged.add(peer);
    }

    /**
     * Takes {@code watcher} as far as it goes now, and further in every cycle until it is idle. If its signals are
     * expected sooner than a wait can be set up, it first looks a few times.
     */
    void watch(Watcher watcher, boolean expectedSoon) {
        watcher.advance();
        for (int look = 0; expectedSoon && look < EAGER_LOOKS && !watcher.isIdle(); look++) {
            Thread.onSpinWait();
            watcher.advance();
        }
        watchLater(watcher);
    }

    /** As {@link #watch}, from the next cycle on. */
    void watchLater(Watcher watcher) {
        if (!watcher.isIdle() && !watchers.contains(watcher)) {
            watchers.add(watcher);
        }
    }

    void enrol(Resident resident) {
        residents.add(resident);
    }

    void strike(Resident resident) {
        residents.remove(resident);
    }

    /** Oldest first. */
    List<Resident> residents() {
        return List.copyOf(residents);
    }

    /** Without the lock. Fills this thread's confined destinations from replies that another thread received. */
    void collectStashed() {
        if (!stashes.isEmpty()) {
            engine.lock.lock();
            try {
                stashes.collect();
            } finally {
                engine.lock.unlock();
            }
        }
    }

    /** Without the lock. */
    void await(Condition condition, long argument) {
        await(condition, argument, Waiting.FOREVER, true);
    }

    /** Without the lock. With no progress thread, a rank that always comes last to such a wait must still serve. */
    void awaitOthers(Condition condition, long argument, boolean interruptible) {
        if (!engine.seat().background()) {
            engine.poll();
        }
        await(condition, argument, Waiting.FOREVER, interruptible);
    }

    /** Without the lock. Returns false if the time ran out. */
    boolean await(Condition condition, long argument, long timeoutNs, boolean interruptible) {
        return condition.isMet(argument)
                || switch (engine.waiting().await(condition, argument, timeoutNs, interruptible)) {
                    case MET -> true;
                    case TIMED_OUT -> false;
                    case INTERRUPTED -> throw new Interruption(condition.describe(argument));
                    case CLOSED ->
                        throw new IllegalStateException(
                                "this rank left the job while a thread waited for " + condition.describe(argument));
                };
    }

    @Override
    public void onRecord(int rank, int templateId, Frame frame, int offset, int length) {
        dispatcher(rank).onRecord(templateId, frame, offset, length);
    }

    @Override
    public void onBatch(int rank, int templateId, Frame frame, int offset, int recordBytes, int end) {
        prefetch.onBatch(templateId, frame, offset, recordBytes, end);
    }

    @Override
    public void onFrameEnd(int rank) {
        dispatcher(rank).onFrameEnd();
    }

    @Override
    public void onDeparture(int rank, Departure departure) {
        if (departure.failed()) {
            for (Resident resident : residents()) {
                resident.onFailure(rank, departure);
            }
            Peer peer = peers[rank];
            if (peer != null) {
                peer.onFailed(departure);
            }
            exposures.onFailure();
        }
    }

    @Override
    public int doWork() {
        int work = stashes.collect();
        for (int i = backlogged.size() - 1; i >= 0; i--) {
            Peer peer = backlogged.get(i);
            work += peer.drainBacklog();
            if (!peer.staysListed()) {
                backlogged.remove(i);
            }
        }
        for (int i = watchers.size() - 1; i >= 0; i--) {
            Watcher watcher = watchers.get(i);
            work += watcher.advance();
            if (watcher.isIdle()) {
                watchers.remove(i);
            }
        }
        return work;
    }

    @Override
    public void onTick() {
        lingering.advance();
        if (!stashes.isEmpty()) {
            stashes.abandon(false);
        }
        for (int i = 0; i < backlogged.size(); i++) {
            backlogged.get(i).cancelOrphans();
        }
        publishCounters();
    }

    @Override
    public boolean isWatching() {
        return !watchers.isEmpty();
    }

    @Override
    public boolean hasWorkFor(Thread thread) {
        boolean found = stashes.holdsFor(thread);
        for (int i = 0; i < backlogged.size(); i++) {
            found |= backlogged.get(i).waitsFor(thread);
        }
        for (int i = 0; i < watchers.size(); i++) {
            found |= watchers.get(i).waitsFor(thread);
        }
        return found;
    }

    @Override
    public int runCallbacks() {
        // The cycle does this too, but a caller skips its cycle while another thread runs one.
        collectStashed();
        return callbacks.run();
    }

    @Override
    public void handOverCallbacks() {
        callbacks.handOver();
    }

    private void publishCounters() {
        long sent = 0;
        for (Peer peer : peers) {
            sent += peer == null ? 0 : peer.inFlight.sent - engine.seat().firstSequence();
        }
        LiveCounters counters = engine.seat().host().counters();
        counters.set(Gauge.OPERATIONS_SENT, sent);
        counters.set(Gauge.OPERATIONS_HELD_BACK, lastTicket);
        if (observer != null) {
            observer.publish(counters);
        }
    }

    private Dispatcher dispatcher(int rank) {
        Dispatcher dispatcher = dispatchers[rank];
        if (dispatcher == null) {
            dispatcher = new Dispatcher(new Server(engine, exposures, rank), peer(rank));
            dispatchers[rank] = dispatcher;
        }
        return dispatcher;
    }
}
