package dev.transom;

import dev.transom.CallEvent.Kind;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A communicator that describes each call to the {@link Observer}, and passes it on. So does all it makes. Thread-safe. */
final class ObservedCommunicator implements Communicator {
    private final RankCommunicator inner;
    private final Observer observer;
    private final Subject subject;

    ObservedCommunicator(RankCommunicator inner, Observer observer, Function<int[], Subject> subjectOfMembers) {
        this.inner = inner;
        this.observer = observer;
        subject = subjectOfMembers.apply(inner.worldRanks());
    }

    @Override
    public int rank() {
        return inner.rank();
    }

    @Override
    public int size() {
        return inner.size();
    }

    @Override
    public Transom transom() {
        return inner.transom();
    }

    @Override
    public void barrier() {
        observer.run(collective("barrier", 0).waiting(), inner::barrier);
    }

    @Override
    public <C extends @Nullable Object> Request<C> barrier(Request<C> request) {
        return observer.follow(collective("barrier", 0), request, () -> inner.barrier(request));
    }

    @Override
    public void broadcast(int root, MemorySegment data) {
        observer.run(collective("broadcast", data.byteSize()).to(root).waiting(), () -> inner.broadcast(root, data));
    }

    @Override
    public <C extends @Nullable Object> Request<C> broadcast(int root, MemorySegment data, Request<C> request) {
        return observer.follow(
                collective("broadcast", data.byteSize()).to(root), request, () -> inner.broadcast(root, data, request));
    }

    @Override
    public long allReduce(long value, Op op) {
        return observer.get(collective("allReduce", Long.BYTES).with(op).waiting(), () -> inner.allReduce(value, op));
    }

    @Override
    public double allReduce(double value, Op op) {
        return observer.get(collective("allReduce", Double.BYTES).with(op).waiting(), () -> inner.allReduce(value, op));
    }

    @Override
    public void allReduce(MemorySegment source, MemorySegment result, DataType type, Op op) {
        observer.run(
                collective("allReduce", source.byteSize()).with(op).waiting(),
                () -> inner.allReduce(source, result, type, op));
    }

    @Override
    public <C extends @Nullable Object> Request<C> allReduce(
            MemorySegment source, MemorySegment result, DataType type, Op op, Request<C> request) {
        return observer.follow(
                collective("allReduce", source.byteSize()).with(op),
                request,
                () -> inner.allReduce(source, result, type, op, request));
    }

    @Override
    public void reduce(int root, MemorySegment source, MemorySegment result, DataType type, Op op) {
        observer.run(
                collective("reduce", source.byteSize()).to(root).with(op).waiting(),
                () -> inner.reduce(root, source, result, type, op));
    }

    @Override
    public void scan(MemorySegment source, MemorySegment result, DataType type, Op op) {
        observer.run(
                collective("scan", source.byteSize()).with(op).waiting(), () -> inner.scan(source, result, type, op));
    }

    @Override
    public void gather(int root, MemorySegment source, MemorySegment result) {
        observer.run(
                collective("gather", source.byteSize()).to(root).waiting(), () -> inner.gather(root, source, result));
    }

    @Override
    public void gather(int root, MemorySegment source, MemorySegment result, long[] sizes) {
        observer.run(
                collective("gather", source.byteSize()).to(root).waiting(),
                () -> inner.gather(root, source, result, sizes));
    }

    @Override
    public void allGather(MemorySegment source, MemorySegment result) {
        observer.run(collective("allGather", source.byteSize()).waiting(), () -> inner.allGather(source, result));
    }

    @Override
    public void allGather(MemorySegment source, MemorySegment result, long[] sizes) {
        observer.run(
                collective("allGather", source.byteSize()).waiting(), () -> inner.allGather(source, result, sizes));
    }

    @Override
    public void scatter(int root, MemorySegment source, MemorySegment result) {
        observer.run(
                collective("scatter", result.byteSize()).to(root).waiting(), () -> inner.scatter(root, source, result));
    }

    @Override
    public void scatter(int root, MemorySegment source, MemorySegment result, long[] sizes) {
        observer.run(
                collective("scatter", result.byteSize()).to(root).waiting(),
                () -> inner.scatter(root, source, result, sizes));
    }

    @Override
    public void allToAll(MemorySegment source, MemorySegment result) {
        observer.run(collective("allToAll", source.byteSize()).waiting(), () -> inner.allToAll(source, result));
    }

    @Override
    public void allToAll(MemorySegment source, long[] sourceSizes, MemorySegment result, long[] resultSizes) {
        observer.run(
                collective("allToAll", source.byteSize()).waiting(),
                () -> inner.allToAll(source, sourceSizes, result, resultSizes));
    }

    @Override
    public Communicator duplicate() {
        return communicator("duplicate", inner::duplicate, subject::nextCommunicator);
    }

    @Override
    public Communicator split(int color, int key) {
        return communicator("split", () -> inner.split(color, key), subject::nextCommunicator);
    }

    @Override
    public Communicator splitByHost() {
        return communicator("splitByHost", inner::splitByHost, subject::nextCommunicator);
    }

    @Override
    public Communicator shrink() {
        return communicator("shrink", inner::shrink, subject::survivors);
    }

    @Override
    public void onFailure(Consumer<PeerFailedException> listener) {
        inner.onFailure(listener);
    }

    @Override
    public Window allocateWindow(long bytes) {
        return window("allocateWindow", () -> inner.allocateWindow(bytes));
    }

    @Override
    public Window allocateWindow(long bytes, Access access) {
        return window("allocateWindow", () -> inner.allocateWindow(bytes, access));
    }

    @Override
    public Window createWindow(MemorySegment memory) {
        return window("createWindow", () -> inner.createWindow(memory));
    }

    @Override
    public Window createWindow(MemorySegment memory, Access access) {
        return window("createWindow", () -> inner.createWindow(memory, access));
    }

    @Override
    public Window createDynamicWindow() {
        return window("createDynamicWindow", inner::createDynamicWindow);
    }

    @Override
    public Window mapWindow(Path file, long position, long bytes, Access access) {
        return window("mapWindow", () -> inner.mapWindow(file, position, bytes, access));
    }

    @Override
    public void close() {
        observer.run(new CallEvent(Kind.CLOSE, "close", subject), inner::close);
    }

    private CallEvent collective(String method, long bytes) {
        return new CallEvent(Kind.COLLECTIVE, method, subject).at(CallEvent.NONE, bytes);
    }

    private Communicator communicator(
            String method, Supplier<Communicator> make, Function<int[], Subject> subjectOfMembers) {
        Communicator made = observer.get(collective(method, 0).waiting(), make);
        return new ObservedCommunicator((RankCommunicator) made, observer, subjectOfMembers);
    }

    private Window window(String method, Supplier<Window> make) {
        Window made = observer.get(collective(method, 0).waiting(), make);
        return new ObservedWindow(made, observer, subject.nextWindow(), rank());
    }
}
