package dev.transom;

import dev.transom.transport.Handles;
import dev.transom.transport.host.Departure;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The way from this rank to one target's memory in one window. It checks each operation, and hands it to the direct
 * path ({@link WindowMemory}) or the message path ({@link Peer}). Thread-safe.
 *
 * <p>Small operations without a request take a short way on either path. All others become an {@link Operation}.
 */
final class Route {
    private static final VarHandle FAILURE = Handles.field(MethodHandles.lookup(), "failure", TransomException.class);
    private static final VarHandle CALLBACK_TICKET =
            Handles.field(MethodHandles.lookup(), "callbackTicket", long.class);

    final Rank rank;

    /** The target's rank in the window. */
    final int member;

    final int worldRank;

    /** The target's id for the memory. */
    final int exposure;

    /** Set on the message path. */
    final @Nullable Peer peer;

    /** Set on the direct path, except for this rank's own dynamic window. */
    final @Nullable WindowMemory memory;

    private final Callbacks callbacks;
    private final long size;
    private final long writableSize;

    /** The same as {@link #memory} and {@link #peer}, until the target fails or the window closes, and between bursts. */
    private @Nullable WindowMemory openMemory;

    private @Nullable Peer openPeer;
    private volatile boolean closed;

    private volatile @Nullable TransomException failure;

    private volatile long callbackTicket;

    /** Whether direct stores may still be in the processor's buffer. Only the window's creator clears or trusts it. */
    private boolean unfenced;

    final Thread creator = Thread.currentThread();

    private int accumulatesUntilBurst = Burst.MIN_LENGTH;
    private volatile @Nullable Burst burst;

    /** The sequence numbers of the last requests sent with and without a {@link Request}. Need the engine's lock. */
    long lastFollowed;

    long lastUnfollowed;

    /** Needs the engine's lock. Without {@code memory}, another member is reached through messages. */
    Route(Group group, int member, int exposure, long size, boolean readOnly, @Nullable WindowMemory memory) {
        rank = group.rank;
        callbacks = rank.callbacks;
        worldRank = group.worldRank(member);
        this.member = member;
        this.exposure = exposure;
        this.size = size;
        this.memory = memory;
        writableSize = readOnly ? -1 : size;
        peer = memory == null && worldRank != rank.worldRank() ? rank.peer(worldRank) : null;
    }

    static Route toControl(Group group, int member, int exposure, @Nullable WindowMemory memory) {
        return new Route(group, member, exposure, Long.MAX_VALUE, false, memory);
    }

    /** Needs the engine's lock. Opens the short ways, and has the target's rejections reported here. */
    void open() {
        if (failedTarget() == null) {
            openMemory = memory;
            openPeer = peer;
        }
        if (peer != null) {
            peer.routes.put(exposure, this);
        }
    }

    /** Needs the engine's lock. Has every direct operation pass the {@link Burst}, unless the way is closed already. */
    boolean closeShortWay() {
        boolean wasOpen = openMemory != null;
        openMemory = null;
        return wasOpen;
    }

    /** Needs the engine's lock. */
    void reopenShortWay(int accumulatesUntilNextBurst) {
        accumulatesUntilBurst = accumulatesUntilNextBurst;
        // The burst's stores come before those of any thread that finds the way open.
        VarHandle.fullFence();
        if (!closed) {
            open();
        }
    }

    /** Applies the accumulates that have been gathered, if any. */
    void settleBurst() {
        Burst gathering = burst;
        if (gathering != null) {
            gathering.settle();
        }
    }

    /** Needs the engine's lock. Fails what is left after a close: other threads' operations on confined sources. */
    void retire() {
        close();
        settleBurst();
        if (peer != null) {
            peer.routes.remove(exposure);
            if (peer.holdsBack(Long.MAX_VALUE, this)) {
                peer.cancel(operation -> operation.route == this, Rejections.closedWindow());
            }
        }
    }

    @Nullable
    WindowMemory openMemory() {
        return openMemory;
    }

    /** Needs the engine's lock. */
    long lastSequence() {
        return Math.max(lastFollowed, lastUnfollowed);
    }

    long size() {
        return size;
    }

    boolean isReadOnly() {
        return writableSize < 0;
    }

    void put(long offset, MemorySegment source) {
        long bytes = source.byteSize();
        WindowMemory direct = openMemory;
        if (direct == null || !fits(offset, bytes, writableSize)) {
            transfer(Action.PUT, offset, source, Operation.NONE, bytes);
            return;
        }
        try {
            // Tested here too, where the JIT's profile is of the application's sizes alone: see get.
            if (bytes == Long.BYTES) {
                direct.store(offset, Long.BYTES, Blocks.load(source, 0, Long.BYTES));
            } else {
                direct.put(offset, source, 0, bytes);
            }
        } catch (RuntimeException e) {
            // The JDK has checked the buffer before it copied. This only says the same in Transom's words.
            check(Action.PUT, offset, source, Operation.NONE, bytes);
            throw e;
        }
        onStored();
    }

    void get(long offset, MemorySegment destination) {
        long bytes = destination.byteSize();
        WindowMemory direct = openMemory;
        if (direct == null || !fits(offset, bytes, size)) {
            transfer(Action.GET, offset, Operation.NONE, destination, bytes);
            return;
        }
        try {
            // With no call left in a loop of small gets, the JIT lifts the checks out and the cache misses overlap.
            if (bytes == Long.BYTES) {
                direct.getWord(offset, destination);
            } else {
                direct.get(offset, destination, 0, bytes);
            }
        } catch (RuntimeException e) {
            check(Action.GET, offset, Operation.NONE, destination, bytes);
            throw e;
        }
    }

    /** A contiguous operation without a request. */
    void transfer(Action action, long offset, MemorySegment source, MemorySegment destination, long bytes) {
        check(action, offset, source, destination, bytes);
        WindowMemory direct = openMemory;
        Peer remote = openPeer;
        if (direct != null) {
            direct.apply(action, offset, source, 0, destination, 0, bytes);
            onStored();
        } else if (remote == null || !remote.trySend(this, action, offset, source, destination, bytes)) {
            submit(start(null, action, offset, bytes).buffers(source, destination));
        }
    }

    void putScalar(long offset, int bytes, long bits) {
        WindowMemory direct = openMemory;
        if (direct != null && fits(offset, bytes, writableSize)) {
            direct.store(offset, bytes, bits);
            onStored();
        } else {
            sendScalar(Action.PUT, offset, bytes, bits);
        }
    }

    long getScalar(long offset, int bytes, String call) {
        callbacks.requireOutside(call);
        WindowMemory direct = openMemory;
        if (direct != null && fits(offset, bytes, size)) {
            return direct.load(offset, bytes);
        }
        return fetch(Action.GET, offset, bytes, 0, 0);
    }

    void accumulateScalar(long offset, long bits, DataType type, int bytes, Op op) {
        WindowMemory direct = openMemory;
        if (direct != null && fitsAtomic(offset, bytes) && type.supports(op)) {
            direct.accumulate(offset, bits, type, bytes, op);
            onStored();
            if (isCreator() && --accumulatesUntilBurst < 0) {
                tryBurst(direct, Action.of(Action.Kind.ACCUMULATE, type, op));
            }
        } else {
            sendScalar(Action.of(Action.Kind.ACCUMULATE, type, op), offset, bytes, bits);
        }
    }

    long fetchScalar(long offset, long bits, DataType type, int bytes, Op op, String call) {
        callbacks.requireOutside(call);
        WindowMemory direct = openMemory;
        if (direct != null && fitsAtomic(offset, bytes) && type.supports(op)) {
            return direct.accumulate(offset, bits, type, bytes, op);
        }
        return fetch(Action.of(Action.Kind.FETCH, type, op), offset, bytes, bits, 0);
    }

    long compareAndExchange(long offset, DataType type, int bytes, long expected, long bits, String call) {
        callbacks.requireOutside(call);
        WindowMemory direct = openMemory;
        if (direct != null && fitsAtomic(offset, bytes)) {
            return direct.compareAndExchange(offset, bytes, expected, bits);
        }
        return fetch(Action.compareExchange(type), offset, bytes, bits, expected);
    }

    /** Checks a contiguous operation and its buffers. */
    void check(Action action, long offset, MemorySegment source, MemorySegment destination, long bytes) {
        checkTarget(action, offset, bytes, bytes, bytes);
        Checks.requireBuffers(action, source, destination);
    }

    /** Checks what an operation touches at the target. {@code placementBits} are as in {@link Shape}. */
    void checkTarget(Action action, long offset, long extent, long bytes, long placementBits) {
        boolean aligned = ((offset | placementBits) & action.alignmentMask) == 0;
        if (closed || !aligned || !fits(offset, extent, action.writes ? writableSize : size)) {
            requireOpen();
            throw Rejections.atCall(this, action, offset, extent, bytes, placementBits);
        }
    }

    /** Takes the operation of {@code request}, or else the thread's own. Every check must have passed. */
    Operation start(@Nullable Request<?> request, Action action, long offset, long bytes) {
        Operation operation;
        if (request == null) {
            operation = Caller.take(Caller.current().sending).operation;
        } else {
            request.begin(rank);
            operation = request.operation;
        }
        operation.followed = request != null;
        return operation.start(this, action, offset, bytes);
    }

    /** Carries out or queues an operation from {@link #start}. Without a request, waits until it has been sent. */
    void submit(Operation operation) {
        boolean followed = operation.followed;
        if (peer != null) {
            peer.submit(operation);
        } else {
            settleBurst();
            DirectPath.apply(operation);
            onStored();
        }
        if (!followed) {
            Caller.current().sending.giveBack(operation.request);
            requireNotCutOff();
        }
        rank.collectStashed();
        callbacks.run();
        Departure expelled =
                !followed && Thread.currentThread().isInterrupted() ? rank.failureOf(rank.worldRank()) : null;
        if (expelled != null) {
            // Somebody is stopping this rank, whose loop of writes may never come to a flush.
            throw Rank.peerFailed(expelled);
        }
    }

    /** As {@link #submit}, for a caller that is about to wait for the answer. */
    void submitNow(Operation operation) {
        submit(operation);
        if (peer != null) {
            peer.sendNow();
        }
    }

    /** Keeps the first failure of an operation without a request, for the next flush. */
    void onFailure(TransomException cause) {
        FAILURE.compareAndSet(this, null, cause);
    }

    @Nullable
    TransomException takeFailure() {
        return failure == null ? null : (TransomException) FAILURE.getAndSet(this, null);
    }

    void onCallbackQueued(long ticket) {
        long seen;
        do {
            seen = callbackTicket;
        } while (ticket > seen && !CALLBACK_TICKET.compareAndSet(this, seen, ticket));
    }

    long callbackTicket() {
        return callbackTicket;
    }

    /**
     * Makes this thread's direct stores visible before its next load, as they would be after a round trip. That takes
     * 5 ns, so the thread that is most likely to care skips it when it has only fetched.
     */
    void fenceStores() {
        if (!isCreator()) {
            VarHandle.fullFence();
        } else if (unfenced) {
            unfenced = false;
            VarHandle.fullFence();
        } else {
            VarHandle.acquireFence();
        }
    }

    /** Whether a flush has nothing to do but order memory. */
    boolean isDirectAndQuiet() {
        return openMemory != null && (callbackTicket == 0 || callbacks.isMet(callbackTicket)) && failure == null;
    }

    /** Set once the target has failed. */
    @Nullable
    Departure failedTarget() {
        return rank.failureOf(worldRank);
    }

    /** Needs the engine's lock. Later operations take the long way, which finds the failure. */
    void onTargetFailed(Departure departure) {
        openMemory = null;
        openPeer = null;
        if (peer != null && !peer.isAcknowledged(lastUnfollowed)) {
            onFailure(Rank.peerFailed(departure));
        }
    }

    void close() {
        closed = true;
        openMemory = null;
        openPeer = null;
    }

    void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the window is closed");
        }
    }

    /** No flush follows a close, so a call that another thread's close has overtaken reports its own failure. */
    void requireNotCutOff() {
        TransomException lost = closed ? takeFailure() : null;
        if (lost != null) {
            throw new IllegalStateException("the window was closed during the call", lost);
        }
    }

    @Override
    public String toString() {
        return member == worldRank ? "rank " + member : "rank " + member + " (rank " + worldRank + " of the world)";
    }

    boolean isClosed() {
        return closed;
    }

    /** Whether this thread made the window, and so may use the fields that only one thread can. */
    boolean isCreator() {
        return creator.equals(Thread.currentThread());
    }

    private void tryBurst(WindowMemory direct, Action action) {
        Burst gathering = burst != null ? burst : new Burst(this, direct);
        burst = gathering;
        accumulatesUntilBurst = gathering.onTrialEnd(action);
    }

    private void onStored() {
        if (!unfenced) {
            unfenced = true;
        }
    }

    private void sendScalar(Action action, long offset, int bytes, long bits) {
        checkTarget(action, offset, bytes, bytes, 0);
        Peer remote = openPeer;
        Burst gathering = burst;
        boolean taken = remote != null
                ? remote.trySendScalar(this, action, offset, bytes, bits)
                : gathering != null && isCreator() && gathering.add(action, offset, bits);
        if (!taken) {
            submit(start(null, action, offset, bytes).scalar(bits, 0));
        }
    }

    private long fetch(Action action, long offset, int bytes, long bits, long expected) {
        checkTarget(action, offset, bytes, bytes, 0);
        Caller.Spare<Request<?>> spare = Caller.current().fetching;
        Request<?> request = Caller.take(spare);
        submitNow(start(request, action, offset, bytes).scalar(bits, expected));
        rank.await(request.completion(), 0);
        spare.giveBack(request);
        return request.fetched(bytes);
    }

    private boolean fitsAtomic(long offset, int bytes) {
        return (offset & (bytes - 1)) == 0 && fits(offset, bytes, writableSize);
    }

    static boolean fits(long offset, long bytes, long limit) {
        return offset >= 0 && offset <= limit - bytes;
    }
}
