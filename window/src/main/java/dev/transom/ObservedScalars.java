package dev.transom;

import static dev.transom.CallEvent.Kind.ACCUMULATE;
import static dev.transom.CallEvent.Kind.COMPARE_AND_EXCHANGE;
import static dev.transom.CallEvent.Kind.GET;
import static dev.transom.CallEvent.Kind.GET_AND_ACCUMULATE;
import static dev.transom.CallEvent.Kind.PUT;

import org.jspecify.annotations.Nullable;

/** The calls of an {@link ObservedWindow} that move one number. */
abstract class ObservedScalars extends ObservedTransfers {
    ObservedScalars(Window inner, Observer observer, Subject subject) {
        super(inner, observer, subject);
    }

    @Override
    public void putLong(int target, long offset, long value) {
        observer.run(
                call(PUT, "putLong").to(target).at(offset, Long.BYTES), () -> inner.putLong(target, offset, value));
    }

    @Override
    public long getLong(int target, long offset) {
        return observer.get(
                call(GET, "getLong").to(target).at(offset, Long.BYTES).waiting(), () -> inner.getLong(target, offset));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getLong(int target, long offset, Request<C> request) {
        return observer.follow(
                call(GET, "getLong").to(target).at(offset, Long.BYTES),
                request,
                () -> inner.getLong(target, offset, request));
    }

    @Override
    public void accumulateLong(int target, long offset, long value, Op op) {
        observer.run(
                call(ACCUMULATE, "accumulateLong")
                        .to(target)
                        .at(offset, Long.BYTES)
                        .with(op),
                () -> inner.accumulateLong(target, offset, value, op));
    }

    @Override
    public long getAndAccumulateLong(int target, long offset, long value, Op op) {
        return observer.get(
                call(GET_AND_ACCUMULATE, "getAndAccumulateLong")
                        .to(target)
                        .at(offset, Long.BYTES)
                        .with(op)
                        .waiting(),
                () -> inner.getAndAccumulateLong(target, offset, value, op));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getAndAccumulateLong(
            int target, long offset, long value, Op op, Request<C> request) {
        return observer.follow(
                call(GET_AND_ACCUMULATE, "getAndAccumulateLong")
                        .to(target)
                        .at(offset, Long.BYTES)
                        .with(op),
                request,
                () -> inner.getAndAccumulateLong(target, offset, value, op, request));
    }

    @Override
    public long compareAndExchangeLong(int target, long offset, long expected, long value) {
        return observer.get(
                call(COMPARE_AND_EXCHANGE, "compareAndExchangeLong")
                        .to(target)
                        .at(offset, Long.BYTES)
                        .waiting(),
                () -> inner.compareAndExchangeLong(target, offset, expected, value));
    }

    @Override
    public <C extends @Nullable Object> Request<C> compareAndExchangeLong(
            int target, long offset, long expected, long value, Request<C> request) {
        return observer.follow(
                call(COMPARE_AND_EXCHANGE, "compareAndExchangeLong").to(target).at(offset, Long.BYTES),
                request,
                () -> inner.compareAndExchangeLong(target, offset, expected, value, request));
    }

    @Override
    public void putInt(int target, long offset, int value) {
        observer.run(
                call(PUT, "putInt").to(target).at(offset, Integer.BYTES), () -> inner.putInt(target, offset, value));
    }

    @Override
    public int getInt(int target, long offset) {
        return observer.get(
                call(GET, "getInt").to(target).at(offset, Integer.BYTES).waiting(), () -> inner.getInt(target, offset));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getInt(int target, long offset, Request<C> request) {
        return observer.follow(
                call(GET, "getInt").to(target).at(offset, Integer.BYTES),
                request,
                () -> inner.getInt(target, offset, request));
    }

    @Override
    public void accumulateInt(int target, long offset, int value, Op op) {
        observer.run(
                call(ACCUMULATE, "accumulateInt")
                        .to(target)
                        .at(offset, Integer.BYTES)
                        .with(op),
                () -> inner.accumulateInt(target, offset, value, op));
    }

    @Override
    public int getAndAccumulateInt(int target, long offset, int value, Op op) {
        return observer.get(
                call(GET_AND_ACCUMULATE, "getAndAccumulateInt")
                        .to(target)
                        .at(offset, Integer.BYTES)
                        .with(op)
                        .waiting(),
                () -> inner.getAndAccumulateInt(target, offset, value, op));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getAndAccumulateInt(
            int target, long offset, int value, Op op, Request<C> request) {
        return observer.follow(
                call(GET_AND_ACCUMULATE, "getAndAccumulateInt")
                        .to(target)
                        .at(offset, Integer.BYTES)
                        .with(op),
                request,
                () -> inner.getAndAccumulateInt(target, offset, value, op, request));
    }

    @Override
    public int compareAndExchangeInt(int target, long offset, int expected, int value) {
        return observer.get(
                call(COMPARE_AND_EXCHANGE, "compareAndExchangeInt")
                        .to(target)
                        .at(offset, Integer.BYTES)
                        .waiting(),
                () -> inner.compareAndExchangeInt(target, offset, expected, value));
    }

    @Override
    public <C extends @Nullable Object> Request<C> compareAndExchangeInt(
            int target, long offset, int expected, int value, Request<C> request) {
        return observer.follow(
                call(COMPARE_AND_EXCHANGE, "compareAndExchangeInt").to(target).at(offset, Integer.BYTES),
                request,
                () -> inner.compareAndExchangeInt(target, offset, expected, value, request));
    }

    @Override
    public void putDouble(int target, long offset, double value) {
        observer.run(
                call(PUT, "putDouble").to(target).at(offset, Double.BYTES),
                () -> inner.putDouble(target, offset, value));
    }

    @Override
    public double getDouble(int target, long offset) {
        return observer.get(
                call(GET, "getDouble").to(target).at(offset, Double.BYTES).waiting(),
                () -> inner.getDouble(target, offset));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getDouble(int target, long offset, Request<C> request) {
        return observer.follow(
                call(GET, "getDouble").to(target).at(offset, Double.BYTES),
                request,
                () -> inner.getDouble(target, offset, request));
    }

    @Override
    public void accumulateDouble(int target, long offset, double value, Op op) {
        observer.run(
                call(ACCUMULATE, "accumulateDouble")
                        .to(target)
                        .at(offset, Double.BYTES)
                        .with(op),
                () -> inner.accumulateDouble(target, offset, value, op));
    }

    @Override
    public double getAndAccumulateDouble(int target, long offset, double value, Op op) {
        return observer.get(
                call(GET_AND_ACCUMULATE, "getAndAccumulateDouble")
                        .to(target)
                        .at(offset, Double.BYTES)
                        .with(op)
                        .waiting(),
                () -> inner.getAndAccumulateDouble(target, offset, value, op));
    }

    @Override
    public <C extends @Nullable Object> Request<C> getAndAccumulateDouble(
            int target, long offset, double value, Op op, Request<C> request) {
        return observer.follow(
                call(GET_AND_ACCUMULATE, "getAndAccumulateDouble")
                        .to(target)
                        .at(offset, Double.BYTES)
                        .with(op),
                request,
                () -> inner.getAndAccumulateDouble(target, offset, value, op, request));
    }

    @Override
    public double compareAndExchangeDouble(int target, long offset, double expected, double value) {
        return observer.get(
                call(COMPARE_AND_EXCHANGE, "compareAndExchangeDouble")
                        .to(target)
                        .at(offset, Double.BYTES)
                        .waiting(),
                () -> inner.compareAndExchangeDouble(target, offset, expected, value));
    }

    @Override
    public <C extends @Nullable Object> Request<C> compareAndExchangeDouble(
            int target, long offset, double expected, double value, Request<C> request) {
        return observer.follow(
                call(COMPARE_AND_EXCHANGE, "compareAndExchangeDouble")
                        .to(target)
                        .at(offset, Double.BYTES),
                request,
                () -> inner.compareAndExchangeDouble(target, offset, expected, value, request));
    }
}
