package dev.transom;

import static dev.transom.Signature.NO_ROOT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.transom.transport.host.Departure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/** A communicator: a thin front that turns each call into a {@link Collective} or a {@link Creation}. */
final class RankCommunicator implements Communicator, Rank.Resident {
    /** Kept between calls, so that barriers and reductions allocate nothing. */
    private record Reusable(Reduction reduction, MemorySegment scalar) {}

    private final Transom transom;
    private final Territory territory;
    private final Group group;
    private final Rank rank;
    private final CollectiveQueue collectives;
    private final List<Consumer<PeerFailedException>> listeners = new ArrayList<>();
    private final AtomicReference<@Nullable Reusable> spare = new AtomicReference<>();
    private final AtomicBoolean shrunk = new AtomicBoolean();
    private volatile boolean closed;

    /** Needs the engine's lock. */
    RankCommunicator(Transom transom, Territory territory) {
        this.transom = transom;
        this.territory = territory;
        group = territory.control().group;
        rank = group.rank;
        collectives = new CollectiveQueue(territory.control());
        rank.enrol(this);
    }

    static long controlBytes(int members) {
        return BitUtil.align(Control.LOCK_BYTES + Mailbox.bytes(members) + Shrink.bytes(members), Control.LOCK_BYTES);
    }

    int[] worldRanks() {
        return IntStream.range(0, group.size).map(group::worldRank).toArray();
    }

    @Override
    public int rank() {
        return group.self;
    }

    @Override
    public int size() {
        return group.size;
    }

    @Override
    public Transom transom() {
        return transom;
    }

    @Override
    public void barrier() {
        Reusable reusable = borrow();
        run(Call.BARRIER, reusable.reduction.barrier(Call.BARRIER));
        spare.setRelease(reusable);
    }

    @Override
    public <C extends @Nullable Object> Request<C> barrier(Request<C> request) {
        return start(new Reduction(group).barrier(Call.BARRIER), request);
    }

    @Override
    public void broadcast(int root, MemorySegment data) {
        run(Call.BROADCAST, new Broadcast(group, Call.BROADCAST, root, data));
    }

    @Override
    public <C extends @Nullable Object> Request<C> broadcast(int root, MemorySegment data, Request<C> request) {
        return start(new Broadcast(group, Call.BROADCAST, root, data), request);
    }

    @Override
    public long allReduce(long value, Op op) {
        return allReduceBits(value, DataType.LONG, op);
    }

    @Override
    public double allReduce(double value, Op op) {
        return Double.longBitsToDouble(allReduceBits(Double.doubleToRawLongBits(value), DataType.DOUBLE, op));
    }

    @Override
    public void allReduce(MemorySegment source, MemorySegment result, DataType type, Op op) {
        reduce(Call.ALL_REDUCE, NO_ROOT, source, result, type, op);
    }

    @Override
    public <C extends @Nullable Object> Request<C> allReduce(
            MemorySegment source, MemorySegment result, DataType type, Op op, Request<C> request) {
        return start(new Reduction(group).of(Call.ALL_REDUCE, NO_ROOT, source, result, type, op), request);
    }

    @Override
    public void reduce(int root, MemorySegment source, MemorySegment result, DataType type, Op op) {
        reduce(Call.REDUCE, group.requireMember(root), source, result, type, op);
    }

    @Override
    public void scan(MemorySegment source, MemorySegment result, DataType type, Op op) {
        reduce(Call.SCAN, NO_ROOT, source, result, type, op);
    }

    @Override
    public void gather(int root, MemorySegment source, MemorySegment result) {
        run(Call.GATHER, new RootedTransfer(group, Call.GATHER, root, source, result, null));
    }

    @Override
    public void gather(int root, MemorySegment source, MemorySegment result, long[] sizes) {
        run(Call.GATHER, new RootedTransfer(group, Call.GATHER, root, source, result, requireNonNull(sizes)));
    }

    @Override
    public void allGather(MemorySegment source, MemorySegment result) {
        run(Call.ALL_GATHER, new AllGather(group, Call.ALL_GATHER, source, result, null));
    }

    @Override
    public void allGather(MemorySegment source, MemorySegment result, long[] sizes) {
        run(Call.ALL_GATHER, new AllGather(group, Call.ALL_GATHER, source, result, requireNonNull(sizes)));
    }

    @Override
    public void scatter(int root, MemorySegment source, MemorySegment result) {
        run(Call.SCATTER, new RootedTransfer(group, Call.SCATTER, root, source, result, null));
    }

    @Override
    public void scatter(int root, MemorySegment source, MemorySegment result, long[] sizes) {
        run(Call.SCATTER, new RootedTransfer(group, Call.SCATTER, root, source, result, requireNonNull(sizes)));
    }

    @Override
    public void allToAll(MemorySegment source, MemorySegment result) {
        run(Call.ALL_TO_ALL, new AllToAll(group, source, null, result, null));
    }

    @Override
    public void allToAll(MemorySegment source, long[] sourceSizes, MemorySegment result, long[] resultSizes) {
        run(
                Call.ALL_TO_ALL,
                new AllToAll(group, source, requireNonNull(sourceSizes), result, requireNonNull(resultSizes)));
    }

    @Override
    public Communicator duplicate() {
        return communicatorOf(Call.DUPLICATE, everyone());
    }

    @Override
    public Communicator split(int color, int key) {
        int[] all = new int[2 * group.size];
        MemorySegment own = MemorySegment.ofArray(new int[] {color, key});
        run(Call.SPLIT, new AllGather(group, Call.SPLIT, own, MemorySegment.ofArray(all), null));
        int[] members = IntStream.range(0, group.size)
                .filter(member -> all[2 * member] == color)
                .boxed()
                .sorted(Comparator.comparingInt(member -> all[2 * member + 1]))
                .mapToInt(Integer::intValue)
                .toArray();
        return communicatorOf(Call.SPLIT, members);
    }

    @Override
    public Communicator splitByHost() {
        return split(rank.engine.seat().directory().hostOf(rank.worldRank()), 0);
    }

    @Override
    public Communicator shrink() {
        beginWait("shrink");
        if (shrunk.getAndSet(true)) {
            throw new IllegalStateException(
                    "this communicator has been shrunk already: shrink the one that came of it");
        }
        Departure failed = group.firstFailure();
        rank.runLocked(() -> collectives.abort(
                failed != null ? Rank.peerFailed(failed) : new TransomException("the communicator has been shrunk")));
        rank.runLocked(rank.lingering::tellAll);
        Territory survivors = new Shrink(territory.control()).run();
        return rank.locked(() -> new RankCommunicator(transom, survivors));
    }

    @Override
    public void onFailure(Consumer<PeerFailedException> listener) {
        requireOpen();
        rank.runLocked(() -> {
            listeners.add(requireNonNull(listener));
            for (int member = 0; member < group.size; member++) {
                Departure failed = rank.failureOf(group.worldRank(member));
                if (failed != null && failed.rank() == group.worldRank(member)) {
                    inform(listener, failed);
                }
            }
        });
        rank.callbacks.run();
    }

    @Override
    public void onFailure(int worldRank, Departure departure) {
        if (departure.rank() == worldRank && group.memberOf(worldRank) >= 0) {
            listeners.forEach(listener -> inform(listener, departure));
        }
    }

    @Override
    public Window allocateWindow(long bytes) {
        return allocateWindow(bytes, Access.READ_WRITE);
    }

    @Override
    public Window allocateWindow(long bytes, Access access) {
        return windowOf(Offer.of(Call.ALLOCATE_WINDOW, bytes, access));
    }

    @Override
    public Window createWindow(MemorySegment memory) {
        return createWindow(memory, Access.READ_WRITE);
    }

    @Override
    public Window createWindow(MemorySegment memory, Access access) {
        // Even a null must fail on all ranks.
        return windowOf(
                new Offer(Call.CREATE_WINDOW, Objects.isNull(memory) ? 0 : memory.byteSize(), access, memory, null, 0));
    }

    @Override
    public Window createDynamicWindow() {
        return windowOf(Offer.of(Call.CREATE_DYNAMIC_WINDOW, 0, Access.READ_WRITE));
    }

    @Override
    public Window mapWindow(Path file, long position, long bytes, Access access) {
        return windowOf(new Offer(Call.MAP_WINDOW, bytes, access, null, file, position));
    }

    @Override
    public void close() {
        rank.runLocked(() -> {
            if (!closed) {
                closed = true;
                collectives.abort(new TransomException("the communicator was closed"));
                rank.strike(this);
                territory.free();
                rank.engine.waiting().wakeAll();
            }
        });
        rank.callbacks.run();
    }

    private long allReduceBits(long bits, DataType type, Op op) {
        Reusable reusable = borrow();
        MemorySegment scalar = reusable.scalar;
        scalar.set(JAVA_LONG, 0, bits);
        run(Call.ALL_REDUCE, reusable.reduction.of(Call.ALL_REDUCE, NO_ROOT, scalar, scalar, type, op));
        long result = scalar.get(JAVA_LONG, 0);
        spare.setRelease(reusable);
        return result;
    }

    private void reduce(Call call, int root, MemorySegment source, MemorySegment result, DataType type, Op op) {
        Reusable reusable = borrow();
        run(call, reusable.reduction.of(call, root, source, result, type, op));
        spare.setRelease(reusable);
    }

    private Reusable borrow() {
        Reusable reusable = spare.getAndSet(null);
        return reusable != null
                ? reusable
                : new Reusable(new Reduction(group), Arena.ofAuto().allocate(JAVA_LONG));
    }

    private void run(Call call, Collective collective) {
        beginWait(call.method);
        collectives.run(collective, !call.creates());
    }

    private <C extends @Nullable Object> Request<C> start(Collective collective, Request<C> request) {
        requireOpen();
        collectives.start(collective, request);
        return request;
    }

    private Communicator communicatorOf(Call call, int[] members) {
        beginWait(call.method);
        return new Creation(collectives, group, Offer.of(call, 0, Access.READ_WRITE))
                .run(members, made -> new RankCommunicator(transom, made));
    }

    private Window windowOf(Offer offer) {
        beginWait(offer.call().method);
        return new Creation(collectives, group, offer).run(everyone(), made -> new RankWindow(made, offer.call()));
    }

    private int[] everyone() {
        return IntStream.range(0, group.size).toArray();
    }

    private void inform(Consumer<PeerFailedException> listener, Departure departure) {
        PeerFailedException failure = new PeerFailedException(departure.rank(), departure.describe());
        Request<PeerFailedException> notice = Request.of(failure, (request, context) -> listener.accept(context));
        notice.begin(rank);
        notice.complete(null);
    }

    private void beginWait(String call) {
        rank.callbacks.requireOutside(call);
        requireOpen();
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException("the communicator is closed");
        }
    }
}
