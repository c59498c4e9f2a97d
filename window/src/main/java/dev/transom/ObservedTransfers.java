package dev.transom;

import static dev.transom.CallEvent.Kind.ACCUMULATE;
import static dev.transom.CallEvent.Kind.GET;
import static dev.transom.CallEvent.Kind.GET_AND_ACCUMULATE;
import static dev.transom.CallEvent.Kind.PUT;
import static dev.transom.CallEvent.Kind.SIGNAL;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The calls of an {@link ObservedWindow} that move segments. */
abstract class ObservedTransfers implements Window {
    final Window inner;
    final Observer observer;
    final Subject subject;

    ObservedTransfers(Window inner, Observer observer, Subject subject) {
        this.inner = inner;
        this.observer = observer;
        this.subject = subject;
    }

    final CallEvent call(CallEvent.Kind kind, String method) {
        return new CallEvent(kind, method, subject);
    }

    @Override
    public void put(int target, long offset, MemorySegment source) {
        observer.run(
                call(PUT, "put").to(target).at(offset, source.byteSize()), () -> inner.put(target, offset, source));
    }

    @Override
    public <C extends @Nullable Object> Request<C> put(
            int target, long offset, MemorySegment source, Request<C> request) {
        return observer.follow(
                call(PUT, "put").to(target).at(offset, source.byteSize()),
                request,
                () -> inner.put(target, offset, source, request));
    }

    @Override
    public void put(int target, long offset, Shape targetShape, MemorySegment source, Shape sourceShape) {
        observer.run(
                call(PUT, "put").to(target).at(offset, targetShape),
                () -> inner.put(target, offset, targetShape, source, sourceShape));
    }

    @Override
    public <C extends @Nullable Object> Request<C> put(
            int target, long offset, Shape targetShape, MemorySegment source, Shape sourceShape, Request<C> request) {
        return observer.follow(
                call(PUT, "put").to(target).at(offset, targetShape),
                request,
                () -> inner.put(target, offset, targetShape, source, sourceShape, request));
    }

    @Override
    public void get(int target, long offset, MemorySegment destination) {
        observer.run(
                call(GET, "get").to(target).at(offset, destination.byteSize()),
                () -> inner.get(target, offset, destination));
    }

    @Override
    public <C extends @Nullable Object> Request<C> get(
            int target, long offset, MemorySegment destination, Request<C> request) {
        return observer.follow(
                call(GET, "get").to(target).at(offset, destination.byteSize()),
                request,
                () -> inner.get(target, offset, destination, request));
    }

    @Override
    public void get(int target, long offset, Shape targetShape, MemorySegment destination, Shape shape) {
        observer.run(
                call(GET, "get").to(target).at(offset, targetShape),
                () -> inner.get(target, offset, targetShape, destination, shape));
    }

    @Override
    public <C extends @Nullable Object> Request<C> get(
            int target, long offset, Shape targetShape, MemorySegment destination, Shape shape, Request<C> request) {
        return observer.follow(
                call(GET, "get").to(target).at(offset, targetShape),
                request,
                () -> inner.get(target, offset, targetShape, destination, shape, request));
    }

    @Override
    public void accumulate(int target, long offset, MemorySegment source, DataType type, Op op) {
        observer.run(
                call(ACCUMULATE, "accumulate")
                        .to(target)
                        .at(offset, source.byteSize())
                        .with(op),
                () -> inner.accumulate(target, offset, source, type, op));
    }

    @Override
    public <C extends @Nullable Object> Request<C> accumulate(
            int target, long offset, MemorySegment source, DataType type, Op op, Request<C> request) {
        return observer.follow(
                call(ACCUMULATE, "accumulate")
                        .to(target)
                        .at(offset, source.byteSize())
                        .with(op),
                request,
                () -> inner.accumulate(target, offset, source, type, op, request));
    }

    @Override
    public void accumulate(
            int target, long offset, Shape targetShape, MemorySegment source, Shape sourceShape, DataType type, Op op) {
        observer.run(
                call(ACCUMULATE, "accumulate")
                        .to(target)
                        .at(offset, targetShape)
                        .with(op),
                () -> inner.accumulate(target, offset, targetShape, source, sourceShape, type, op));
    }

    @Override
    public <C extends @Nullable Object> Request<C> accumulate(
            int target,
            long offset,
            Shape targetShape,
            MemorySegment source,
            Shape sourceShape,
            DataType type,
            Op op,
            Request<C> request) {
        return observer.follow(
                call(ACCUMULATE, "accumulate")
                        .to(target)
                        .at(offset, targetShape)
                        .with(op),
                request,
                () -> inner.accumulate(target, offset, targetShape, source, sourceShape, type, op, request));
    }

    @Override
    public void getAndAccumulate(
            int target, long offset, MemorySegment source, MemorySegment previous, DataType type, Op op) {
        observer.run(
                call(GET_AND_ACCUMULATE, "getAndAccumulate")
                        .to(target)
                        .at(offset, previous.byteSize())
                        .with(op),
                () -> inner.getAndAccumulate(target, offset, source, previous, type, op));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getAndAccumulate(
            int target,
            long offset,
            MemorySegment source,
            MemorySegment previous,
            DataType type,
            Op op,
            Request<C> request) {
        return observer.follow(
                call(GET_AND_ACCUMULATE, "getAndAccumulate")
                        .to(target)
                        .at(offset, previous.byteSize())
                        .with(op),
                request,
                () -> inner.getAndAccumulate(target, offset, source, previous, type, op, request));
    }

    @Override
    public void getAndAccumulate(
            int target,
            long offset,
            Shape targetShape,
            MemorySegment source,
            MemorySegment previous,
            Shape shape,
            DataType type,
            Op op) {
        observer.run(
                call(GET_AND_ACCUMULATE, "getAndAccumulate")
                        .to(target)
                        .at(offset, targetShape)
                        .with(op),
                () -> inner.getAndAccumulate(target, offset, targetShape, source, previous, shape, type, op));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getAndAccumulate(
            int target,
            long offset,
            Shape targetShape,
            MemorySegment source,
            MemorySegment previous,
            Shape shape,
            DataType type,
            Op op,
            Request<C> request) {
        return observer.follow(
                call(GET_AND_ACCUMULATE, "getAndAccumulate")
                        .to(target)
                        .at(offset, targetShape)
                        .with(op),
                request,
                () -> inner.getAndAccumulate(target, offset, targetShape, source, previous, shape, type, op, request));
    }

    @Override
    public void signal(int target, long signalOffset, long signal, Op op) {
        observer.run(
                signalling(call(SIGNAL, "signal").to(target), signalOffset, op),
                () -> inner.signal(target, signalOffset, signal, op));
    }

    @Override
    public void putAndSignal(int target, long offset, MemorySegment source, long signalOffset, long signal, Op op) {
        observer.run(
                signalling(call(SIGNAL, "putAndSignal").to(target).at(offset, source.byteSize()), signalOffset, op),
                () -> inner.putAndSignal(target, offset, source, signalOffset, signal, op));
    }

    @Override
    public <C extends @Nullable Object> Request<C> putAndSignal(
            int target, long offset, MemorySegment source, long signalOffset, long signal, Op op, Request<C> request) {
        return observer.follow(
                signalling(call(SIGNAL, "putAndSignal").to(target).at(offset, source.byteSize()), signalOffset, op),
                request,
                () -> inner.putAndSignal(target, offset, source, signalOffset, signal, op, request));
    }

    private static CallEvent signalling(CallEvent call, long signalOffset, Op op) {
        call.signalOffset = signalOffset;
        return call.with(op);
    }
}
