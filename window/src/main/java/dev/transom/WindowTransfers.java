package dev.transom;

import static dev.transom.Action.Kind.ACCUMULATE;
import static dev.transom.Action.Kind.FETCH;
import static dev.transom.DataType.DOUBLE;
import static dev.transom.DataType.INT;
import static dev.transom.DataType.LONG;
import static dev.transom.Operation.NONE;
import static java.lang.Double.doubleToRawLongBits;
import static java.lang.Double.longBitsToDouble;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The half of a window that moves data: each call picks its {@link Route} and names its {@link Action}. Thread-safe. */
abstract class WindowTransfers implements Window {
    final Route[] routes;

    WindowTransfers(Route[] routes) {
        this.routes = routes;
    }

    final Route route(int target) {
        Route[] all = routes;
        if (target < 0 || target >= all.length) {
            throw Group.noSuchMember(target, all.length);
        }
        return all[target];
    }

    @Override
    public void put(int target, long offset, MemorySegment source) {
        route(target).put(offset, source);
    }

    @Override
    public <C extends @Nullable Object> Request<C> put(
            int target, long offset, MemorySegment source, Request<C> request) {
        return Transfers.contiguous(route(target), Action.PUT, offset, source, NONE, requireNonNull(request));
    }

    @Override
    public void put(int target, long offset, Shape targetShape, MemorySegment source, Shape sourceShape) {
        Transfers.shaped(route(target), Action.PUT, offset, targetShape, source, NONE, sourceShape, null);
    }

    @Override
    public <C extends @Nullable Object> Request<C> put(
            int target, long offset, Shape targetShape, MemorySegment source, Shape sourceShape, Request<C> request) {
        return Transfers.shaped(
                route(target), Action.PUT, offset, targetShape, source, NONE, sourceShape, requireNonNull(request));
    }

    @Override
    public void get(int target, long offset, MemorySegment destination) {
        route(target).get(offset, destination);
    }

    @Override
    public <C extends @Nullable Object> Request<C> get(
            int target, long offset, MemorySegment destination, Request<C> request) {
        return Transfers.contiguous(route(target), Action.GET, offset, NONE, destination, requireNonNull(request));
    }

    @Override
    public void get(int target, long offset, Shape targetShape, MemorySegment destination, Shape shape) {
        Transfers.shaped(route(target), Action.GET, offset, targetShape, NONE, destination, shape, null);
    }

    @Override
    public <C extends @Nullable Object> Request<C> get(
            int target, long offset, Shape targetShape, MemorySegment destination, Shape shape, Request<C> request) {
        return Transfers.shaped(
                route(target), Action.GET, offset, targetShape, NONE, destination, shape, requireNonNull(request));
    }

    @Override
    public void accumulate(int target, long offset, MemorySegment source, DataType type, Op op) {
        Transfers.contiguous(route(target), Action.of(ACCUMULATE, type, op), offset, source, NONE, null);
    }

    @Override
    public <C extends @Nullable Object> Request<C> accumulate(
            int target, long offset, MemorySegment source, DataType type, Op op, Request<C> request) {
        return Transfers.contiguous(
                route(target), Action.of(ACCUMULATE, type, op), offset, source, NONE, requireNonNull(request));
    }

    @Override
    public void accumulate(
            int target, long offset, Shape targetShape, MemorySegment source, Shape sourceShape, DataType type, Op op) {
        Transfers.shaped(
                route(target), Action.of(ACCUMULATE, type, op), offset, targetShape, source, NONE, sourceShape, null);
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
        return Transfers.shaped(
                route(target),
                Action.of(ACCUMULATE, type, op),
                offset,
                targetShape,
                source,
                NONE,
                sourceShape,
                requireNonNull(request));
    }

    @Override
    public void getAndAccumulate(
            int target, long offset, MemorySegment source, MemorySegment previous, DataType type, Op op) {
        Transfers.contiguous(route(target), Action.of(FETCH, type, op), offset, source, previous, null);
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
        return Transfers.contiguous(
                route(target), Action.of(FETCH, type, op), offset, source, previous, requireNonNull(request));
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
        Transfers.shaped(route(target), Action.of(FETCH, type, op), offset, targetShape, source, previous, shape, null);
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
        return Transfers.shaped(
                route(target),
                Action.of(FETCH, type, op),
                offset,
                targetShape,
                source,
                previous,
                shape,
                requireNonNull(request));
    }

    @Override
    public void signal(int target, long signalOffset, long signal, Op op) {
        Transfers.putAndSignal(route(target), 0, NONE, signalOffset, signal, op, null);
    }

    @Override
    public void putAndSignal(int target, long offset, MemorySegment source, long signalOffset, long signal, Op op) {
        Transfers.putAndSignal(route(target), offset, source, signalOffset, signal, op, null);
    }

    @Override
    public <C extends @Nullable Object> Request<C> putAndSignal(
            int target, long offset, MemorySegment source, long signalOffset, long signal, Op op, Request<C> request) {
        return Transfers.putAndSignal(route(target), offset, source, signalOffset, signal, op, requireNonNull(request));
    }

    @Override
    public void putLong(int target, long offset, long value) {
        route(target).putScalar(offset, Long.BYTES, value);
    }

    @Override
    public long getLong(int target, long offset) {
        return route(target).getScalar(offset, Long.BYTES, "getLong");
    }

    @Override
    public <C extends @Nullable Object> Request<C> getLong(int target, long offset, Request<C> request) {
        return Transfers.scalar(route(target), Action.GET, offset, Long.BYTES, 0, 0, request);
    }

    @Override
    public void accumulateLong(int target, long offset, long value, Op op) {
        route(target).accumulateScalar(offset, value, LONG, Long.BYTES, op);
    }

    @Override
    public long getAndAccumulateLong(int target, long offset, long value, Op op) {
        return route(target).fetchScalar(offset, value, LONG, Long.BYTES, op, "getAndAccumulateLong");
    }

    @Override
    public <C extends @Nullable Object> Request<C> getAndAccumulateLong(
            int target, long offset, long value, Op op, Request<C> request) {
        return Transfers.scalar(route(target), Action.of(FETCH, LONG, op), offset, Long.BYTES, value, 0, request);
    }

    @Override
    public long compareAndExchangeLong(int target, long offset, long expected, long value) {
        return route(target).compareAndExchange(offset, LONG, Long.BYTES, expected, value, "compareAndExchangeLong");
    }

    @Override
    public <C extends @Nullable Object> Request<C> compareAndExchangeLong(
            int target, long offset, long expected, long value, Request<C> request) {
        return Transfers.scalar(
                route(target), Action.compareExchange(LONG), offset, Long.BYTES, value, expected, request);
    }

    @Override
    public void putInt(int target, long offset, int value) {
        route(target).putScalar(offset, Integer.BYTES, value);
    }

    @Override
    public int getInt(int target, long offset) {
        return (int) route(target).getScalar(offset, Integer.BYTES, "getInt");
    }

    @Override
    public <C extends @Nullable Object> Request<C> getInt(int target, long offset, Request<C> request) {
        return Transfers.scalar(route(target), Action.GET, offset, Integer.BYTES, 0, 0, request);
    }

    @Override
    public void accumulateInt(int target, long offset, int value, Op op) {
        route(target).accumulateScalar(offset, value, INT, Integer.BYTES, op);
    }

    @Override
    public int getAndAccumulateInt(int target, long offset, int value, Op op) {
        return (int) route(target).fetchScalar(offset, value, INT, Integer.BYTES, op, "getAndAccumulateInt");
    }

    @Override
    public <C extends @Nullable Object> Request<C> getAndAccumulateInt(
            int target, long offset, int value, Op op, Request<C> request) {
        return Transfers.scalar(route(target), Action.of(FETCH, INT, op), offset, Integer.BYTES, value, 0, request);
    }

    @Override
    public int compareAndExchangeInt(int target, long offset, int expected, int value) {
        return (int)
                route(target).compareAndExchange(offset, INT, Integer.BYTES, expected, value, "compareAndExchangeInt");
    }

    @Override
    public <C extends @Nullable Object> Request<C> compareAndExchangeInt(
            int target, long offset, int expected, int value, Request<C> request) {
        return Transfers.scalar(
                route(target), Action.compareExchange(INT), offset, Integer.BYTES, value, expected, request);
    }

    @Override
    public void putDouble(int target, long offset, double value) {
        route(target).putScalar(offset, Double.BYTES, doubleToRawLongBits(value));
    }

    @Override
    public double getDouble(int target, long offset) {
        return longBitsToDouble(route(target).getScalar(offset, Double.BYTES, "getDouble"));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getDouble(int target, long offset, Request<C> request) {
        return Transfers.scalar(route(target), Action.GET, offset, Double.BYTES, 0, 0, request);
    }

    @Override
    public void accumulateDouble(int target, long offset, double value, Op op) {
        route(target).accumulateScalar(offset, doubleToRawLongBits(value), DOUBLE, Double.BYTES, op);
    }

    @Override
    public double getAndAccumulateDouble(int target, long offset, double value, Op op) {
        return longBitsToDouble(route(target)
                .fetchScalar(offset, doubleToRawLongBits(value), DOUBLE, Double.BYTES, op, "getAndAccumulateDouble"));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getAndAccumulateDouble(
            int target, long offset, double value, Op op, Request<C> request) {
        return Transfers.scalar(
                route(target),
                Action.of(FETCH, DOUBLE, op),
                offset,
                Double.BYTES,
                doubleToRawLongBits(value),
                0,
                request);
    }

    @Override
    public double compareAndExchangeDouble(int target, long offset, double expected, double value) {
        return longBitsToDouble(route(target)
                .compareAndExchange(
                        offset,
                        DOUBLE,
                        Double.BYTES,
                        doubleToRawLongBits(expected),
                        doubleToRawLongBits(value),
                        "compareAndExchangeDouble"));
    }

    @Override
    public <C extends @Nullable Object> Request<C> compareAndExchangeDouble(
            int target, long offset, double expected, double value, Request<C> request) {
        return Transfers.scalar(
                route(target),
                Action.compareExchange(DOUBLE),
                offset,
                Double.BYTES,
                doubleToRawLongBits(value),
                doubleToRawLongBits(expected),
                request);
    }
}
