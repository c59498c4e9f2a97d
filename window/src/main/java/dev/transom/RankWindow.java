package dev.transom;

import static dev.transom.transport.Waiting.FOREVER;
import static java.util.Objects.requireNonNull;

import dev.transom.transport.Condition;
import dev.transom.transport.Mutex;
import dev.transom.transport.host.Departure;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.LongPredicate;

/** A window's memory, synchronisation and end. A thin front: each kind of synchronisation has its own class. */
final class RankWindow extends WindowTransfers implements Rank.Resident {
    private final Territory territory;
    private final Call kind;
    private final Group group;
    private final Rank rank;
    private final Callbacks callbacks;
    private final Mutex engineLock;
    private final Route own;
    private final Fence fence;
    private final WindowLocks locks;
    private final Epochs epochs;
    private final AtomicBoolean closing = new AtomicBoolean();
    private volatile boolean withdrawn;

    /** Needs the engine's lock. {@code kind} is the call that made it. */
    RankWindow(Territory territory, Call kind) {
        super(territory.data());
        this.territory = territory;
        this.kind = kind;
        Control control = territory.control();
        group = control.group;
        rank = group.rank;
        callbacks = rank.callbacks;
        engineLock = rank.engine.lock;
        own = routes[group.self];
        fence = new Fence(control, routes, territory.crowded());
        locks = new WindowLocks(control, routes);
        epochs = new Epochs(control, routes);
        for (Route route : routes) {
            route.open();
        }
        rank.enrol(this);
    }

    @Override
    public MemorySegment memory() {
        own.requireOpen();
        return own.memory == null ? Operation.NONE : own.memory.segment;
    }

    @Override
    public long size(int member) {
        own.requireOpen();
        long size = route(member).size();
        return kind == Call.CREATE_DYNAMIC_WINDOW ? 0 : size;
    }

    @Override
    public Optional<MemorySegment> sharedMemory(int member) {
        own.requireOpen();
        Route route = route(member);
        return Optional.ofNullable(route.memory)
                .map(memory -> route.isReadOnly() ? memory.segment.asReadOnly() : memory.segment);
    }

    @Override
    public long waitUntil(long offset, LongPredicate condition) {
        return WordWait.await(group, own, offset, null, condition, FOREVER).value;
    }

    @Override
    public OptionalLong waitUntil(long offset, LongPredicate condition, Duration timeout) {
        WordWait wait = WordWait.await(group, own, offset, null, condition, Checks.timeoutNs(timeout));
        return wait.index < 0 ? OptionalLong.empty() : OptionalLong.of(wait.value);
    }

    @Override
    public int waitUntilAny(long[] offsets, LongPredicate condition) {
        return WordWait.await(group, own, 0, requireNonNull(offsets), condition, FOREVER).index;
    }

    @Override
    public int waitUntilAny(long[] offsets, LongPredicate condition, Duration timeout) {
        return WordWait.await(group, own, 0, requireNonNull(offsets), condition, Checks.timeoutNs(timeout)).index;
    }

    @Override
    public void flush(int target) {
        callbacks.requireOutside("flush");
        Flush.one(route(target), true);
    }

    @Override
    public void flushAll() {
        beginWait("flushAll");
        TransomException failure = Flush.all(routes, true);
        if (failure != null) {
            throw failure;
        }
    }

    @Override
    public void fence() {
        beginWait("fence");
        fence.await();
    }

    @Override
    public void lock(int target, LockMode mode) {
        beginWait("lock");
        locks.lock(route(target).member, mode, FOREVER);
    }

    @Override
    public boolean tryLock(int target, LockMode mode, Duration timeout) {
        beginWait("tryLock");
        return locks.lock(route(target).member, mode, Checks.timeoutNs(timeout));
    }

    @Override
    public void unlock(int target) {
        beginWait("unlock");
        locks.unlock(route(target).member);
    }

    @Override
    public void lockAll() {
        beginWait("lockAll");
        locks.lockAll();
    }

    @Override
    public void unlockAll() {
        beginWait("unlockAll");
        locks.unlockAll();
    }

    @Override
    public void post(int... origins) {
        own.requireOpen();
        own.settleBurst();
        epochs.post(origins);
    }

    @Override
    public void start(int... targets) {
        beginWait("start");
        epochs.start(targets);
    }

    @Override
    public void complete() {
        beginWait("complete");
        epochs.complete();
    }

    @Override
    public void awaitComplete() {
        beginWait("awaitComplete");
        epochs.awaitComplete("awaitComplete", FOREVER);
    }

    @Override
    public boolean testComplete() {
        own.requireOpen();
        return epochs.awaitComplete("testComplete", 0);
    }

    @Override
    public void attach(long offset, MemorySegment memory) {
        Checks.requireExposable(memory);
        changeExposure(exposure -> exposure.attach(offset, memory));
    }

    @Override
    public void detach(long offset) {
        changeExposure(exposure -> exposure.detach(offset));
    }

    @Override
    public void force() {
        MemorySegment memory = memory();
        if (kind != Call.MAP_WINDOW) {
            throw new IllegalStateException("only a window from mapWindow has a file to force");
        }
        try {
            memory.force();
        } catch (UncheckedIOException e) {
            throw new TransomException("the window could not be written to its file: " + e.getCause(), e);
        }
    }

    @Override
    public void onFailure(int worldRank, Departure departure) {
        int member = group.memberOf(worldRank);
        if (member >= 0) {
            routes[member].onTargetFailed(departure);
        }
    }

    @Override
    public void close() {
        callbacks.requireOutside("close");
        if (closing.getAndSet(true)) {
            // The rank must not leave while the other thread still completes operations.
            rank.await(new Withdrawal(), 0, FOREVER, false);
            return;
        }
        TransomException failure;
        try {
            // Callbacks may issue more until the routes close, and then these are completed in turn.
            failure = Flush.all(routes, false);
            for (Route route : routes) {
                route.close();
            }
            TransomException late = Flush.all(routes, false);
            failure = failure != null ? failure : late;
            locks.leave();
        } finally {
            withdraw();
        }
        rank.callbacks.run();
        if (failure != null) {
            throw failure;
        }
    }

    private void withdraw() {
        engineLock.lock();
        try {
            for (Route route : routes) {
                route.retire();
            }
            if (kind == Call.CREATE_WINDOW || kind == Call.CREATE_DYNAMIC_WINDOW) {
                rank.exposures.withdraw(own.exposure);
            }
            fence.close();
            rank.strike(this);
            rank.lingering.add(territory);
        } finally {
            withdrawn = true;
            rank.engine.waiting().wakeAll();
            engineLock.unlock();
        }
    }

    private void changeExposure(Consumer<Exposure> change) {
        engineLock.lock();
        try {
            own.requireOpen();
            change.accept(requireNonNull(rank.exposures.get(own.exposure)));
        } finally {
            engineLock.unlock();
        }
    }

    private void beginWait(String call) {
        callbacks.requireOutside(call);
        own.requireOpen();
    }

    private final class Withdrawal implements Condition.Plain {
        @Override
        public boolean isMet(long unused) {
            return withdrawn;
        }

        @Override
        public String describe(long unused) {
            return "another thread to close the window";
        }
    }
}
