package dev.transom;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Memory that each rank of a {@link Communicator} exposes to the others. Any thread may call any method.
 *
 * <p><b>Completion.</b> Without a request, a source is free when the call returns, and a destination is filled by the
 * next {@link #flush}, {@link #fence}, {@link #unlock} or {@link #complete}; a slow target can hold such a call back.
 * With a {@link Request} the call never blocks, and its buffers are lent until the request is done. Done means applied
 * at the target. Until then an operation may wait for others to go with it, on shared memory too.
 *
 * <p><b>Order.</b> One thread's overlapping operations apply in program order. Accumulates, fetches, signals and
 * compare-and-exchange are atomic per element against each other, and need offsets that are multiples of the element's
 * size. Puts and gets are not atomic, and take any offset.
 *
 * <p><b>Errors.</b> A bad range throws {@link IndexOutOfBoundsException} at the call, any other bad argument {@link
 * IllegalArgumentException}, and nothing changes. An operation that fails later fails its request, or else the next
 * flush, fence or close. A call that waits throws {@link PeerFailedException} when the rank it waits for is gone,
 * {@link TransomException} when its thread is interrupted, and {@link IllegalStateException} inside a callback.
 */
public interface Window extends AutoCloseable {
    /** This rank's own memory. Empty for a dynamic window. */
    MemorySegment memory();

    /** The bytes that {@code rank} exposes. Zero for a dynamic window. */
    long size(int rank);

    /** The memory of {@code rank} for plain loads and stores, if it is mapped here. Valid until {@link #close}. */
    Optional<MemorySegment> sharedMemory(int rank);

    /** Names this rank's window in profiles, traces and reports of conflicts, and returns it. */
    default Window named(String name) {
        Objects.requireNonNull(name, "name");
        return this;
    }

    /** Copies {@code source} to the target. */
    void put(int target, long offset, MemorySegment source);

    /** Copies {@code source} to the target, and completes {@code request} when it is there. */
    <C extends @Nullable Object> Request<C> put(int target, long offset, MemorySegment source, Request<C> request);

    /** Copies the bytes that {@code sourceShape} selects to those that {@code targetShape} selects from offset on. */
    void put(int target, long offset, Shape targetShape, MemorySegment source, Shape sourceShape);

    /** A shaped put that completes {@code request}. */
    <C extends @Nullable Object> Request<C> put(
            int target, long offset, Shape targetShape, MemorySegment source, Shape sourceShape, Request<C> request);

    /** Fills {@code destination} from the target, by the next flush. */
    void get(int target, long offset, MemorySegment destination);

    /** Fills {@code destination} from the target, then completes {@code request}. */
    <C extends @Nullable Object> Request<C> get(int target, long offset, MemorySegment destination, Request<C> request);

    /** Copies the bytes that {@code targetShape} selects from offset on to those that {@code shape} selects. */
    void get(int target, long offset, Shape targetShape, MemorySegment destination, Shape shape);

    /** A shaped get that completes {@code request}. */
    <C extends @Nullable Object> Request<C> get(
            int target, long offset, Shape targetShape, MemorySegment destination, Shape shape, Request<C> request);

    /** Combines each element of {@code source} into the target's. */
    void accumulate(int target, long offset, MemorySegment source, DataType type, Op op);

    /** An accumulate that completes {@code request}. */
    <C extends @Nullable Object> Request<C> accumulate(
            int target, long offset, MemorySegment source, DataType type, Op op, Request<C> request);

    /** An accumulate between shapes, whose blocks hold whole elements. */
    void accumulate(
            int target, long offset, Shape targetShape, MemorySegment source, Shape sourceShape, DataType type, Op op);

    /** A shaped accumulate that completes {@code request}. */
    <C extends @Nullable Object> Request<C> accumulate(
            int target,
            long offset,
            Shape targetShape,
            MemorySegment source,
            Shape sourceShape,
            DataType type,
            Op op,
            Request<C> request);

    /**
     * Accumulates, and fills {@code previous} with what each element held before. The two segments have the same size
     * and do not overlap. {@link Op#NO_OP} ignores {@code source}, which makes this an atomic read.
     */
    void getAndAccumulate(int target, long offset, MemorySegment source, MemorySegment previous, DataType type, Op op);

    /** A fetching accumulate that completes {@code request}. */
    <C extends @Nullable Object> Request<C> getAndAccumulate(
            int target,
            long offset,
            MemorySegment source,
            MemorySegment previous,
            DataType type,
            Op op,
            Request<C> request);

    /** A fetching accumulate between shapes. {@code shape} lays out both {@code source} and {@code previous}. */
    void getAndAccumulate(
            int target,
            long offset,
            Shape targetShape,
            MemorySegment source,
            MemorySegment previous,
            Shape shape,
            DataType type,
            Op op);

    /** A shaped fetching accumulate that completes {@code request}. */
    <C extends @Nullable Object> Request<C> getAndAccumulate(
            int target,
            long offset,
            Shape targetShape,
            MemorySegment source,
            MemorySegment previous,
            Shape shape,
            DataType type,
            Op op,
            Request<C> request);

    /** Puts one long. */
    void putLong(int target, long offset, long value);

    /** Waits for one long. */
    long getLong(int target, long offset);

    /** Fetches one long into {@link Request#longValue}. */
    <C extends @Nullable Object> Request<C> getLong(int target, long offset, Request<C> request);

    /** Accumulates one long. */
    void accumulateLong(int target, long offset, long value, Op op);

    /** Accumulates one long, and waits for the previous value. */
    long getAndAccumulateLong(int target, long offset, long value, Op op);

    /** Accumulates one long, and fetches the previous value into {@link Request#longValue}. */
    <C extends @Nullable Object> Request<C> getAndAccumulateLong(
            int target, long offset, long value, Op op, Request<C> request);

    /** Stores {@code value} if the target holds the bits of {@code expected}, and waits for the previous value. */
    long compareAndExchangeLong(int target, long offset, long expected, long value);

    /** A compare-and-exchange that fetches the previous value into {@link Request#longValue}. */
    <C extends @Nullable Object> Request<C> compareAndExchangeLong(
            int target, long offset, long expected, long value, Request<C> request);

    /** Puts one int. */
    void putInt(int target, long offset, int value);

    /** Waits for one int. */
    int getInt(int target, long offset);

    /** Fetches one int into {@link Request#intValue}. */
    <C extends @Nullable Object> Request<C> getInt(int target, long offset, Request<C> request);

    /** Accumulates one int. */
    void accumulateInt(int target, long offset, int value, Op op);

    /** Accumulates one int, and waits for the previous value. */
    int getAndAccumulateInt(int target, long offset, int value, Op op);

    /** Accumulates one int, and fetches the previous value into {@link Request#intValue}. */
    <C extends @Nullable Object> Request<C> getAndAccumulateInt(
            int target, long offset, int value, Op op, Request<C> request);

    /** Stores {@code value} if the target holds the bits of {@code expected}, and waits for the previous value. */
    int compareAndExchangeInt(int target, long offset, int expected, int value);

    /** A compare-and-exchange that fetches the previous value into {@link Request#intValue}. */
    <C extends @Nullable Object> Request<C> compareAndExchangeInt(
            int target, long offset, int expected, int value, Request<C> request);

    /** Puts one double. */
    void putDouble(int target, long offset, double value);

    /** Waits for one double. */
    double getDouble(int target, long offset);

    /** Fetches one double into {@link Request#doubleValue}. */
    <C extends @Nullable Object> Request<C> getDouble(int target, long offset, Request<C> request);

    /** Accumulates one double. */
    void accumulateDouble(int target, long offset, double value, Op op);

    /** Accumulates one double, and waits for the previous value. */
    double getAndAccumulateDouble(int target, long offset, double value, Op op);

    /** Accumulates one double, and fetches the previous value into {@link Request#doubleValue}. */
    <C extends @Nullable Object> Request<C> getAndAccumulateDouble(
            int target, long offset, double value, Op op, Request<C> request);

    /** Stores {@code value} if the target holds the bits of {@code expected}, and waits for the previous value. */
    double compareAndExchangeDouble(int target, long offset, double expected, double value);

    /** A compare-and-exchange that fetches the previous value into {@link Request#doubleValue}. */
    <C extends @Nullable Object> Request<C> compareAndExchangeDouble(
            int target, long offset, double expected, double value, Request<C> request);

    /**
     * Accumulates {@code signal} into the target's long at {@code signalOffset}, and wakes a {@link #waitUntil} there.
     * It leaves at once, and is seen only after all that this thread sent earlier to that target through this window.
     */
    void signal(int target, long signalOffset, long signal, Op op);

    /** A put followed by a {@link #signal}. */
    void putAndSignal(int target, long offset, MemorySegment source, long signalOffset, long signal, Op op);

    /** A put followed by a {@link #signal}, which completes {@code request} when both are applied. */
    <C extends @Nullable Object> Request<C> putAndSignal(
            int target, long offset, MemorySegment source, long signalOffset, long signal, Op op, Request<C> request);

    /**
     * Waits until the long at {@code offset} of this rank's memory meets {@code condition}, and returns it.
     *
     * @throws PeerFailedException if any rank of the window has failed, or all the others have left
     */
    long waitUntil(long offset, LongPredicate condition);

    /** As {@link #waitUntil(long, LongPredicate)}, but returns nothing once {@code timeout} has passed. */
    OptionalLong waitUntil(long offset, LongPredicate condition, Duration timeout);

    /** Waits until one of the longs at {@code offsets} meets {@code condition}, and returns its index in the array. */
    int waitUntilAny(long[] offsets, LongPredicate condition);

    /** As {@link #waitUntilAny(long[], LongPredicate)}, but returns -1 once {@code timeout} has passed. */
    int waitUntilAny(long[] offsets, LongPredicate condition, Duration timeout);

    /** Waits until this rank's earlier operations on {@code target} are done and their callbacks have run. */
    void flush(int target);

    /** Flushes every target that has operations outstanding. */
    void flushAll();

    /** Collective. Returns when every operation that any rank issued before its own call is done. */
    void fence();

    /**
     * Waits until the lock on the target's memory is held. Waiters are served in order of arrival. Locks are advisory,
     * exclude other threads of this rank too, and are not reentrant.
     *
     * @throws PeerFailedException if the target is gone; or, once, if a rank died holding the lock exclusively, so that
     *     the data may be half written. The lock is then not held, and the next call takes it.
     */
    void lock(int target, LockMode mode);

    /** As {@link #lock}, but gives up and returns false once {@code timeout} has passed. */
    boolean tryLock(int target, LockMode mode, Duration timeout);

    /** Flushes the target and releases its lock. */
    void unlock(int target);

    /** Takes a shared lock on every rank, in rank order. */
    void lockAll();

    /** Flushes every rank and releases what {@link #lockAll} took. */
    void unlockAll();

    /** Lets each of {@code origins} return from its {@link #start}. Does not wait. */
    void post(int... origins);

    /** Waits until each of {@code targets} has posted to this rank. */
    void start(int... targets);

    /** Flushes the targets of {@link #start}, and tells them so. */
    void complete();

    /**
     * Waits until every origin of {@link #post} has called {@link #complete}. It throws once for each that is gone,
     * and must then be called again for the others.
     */
    void awaitComplete();

    /** Does what {@link #awaitComplete} does and returns true, if that needs no waiting. */
    boolean testComplete();

    /**
     * Exposes {@code memory} at {@code offset} of this rank's dynamic window. An operation must lie within one region;
     * only the target can check that, so one that does not fails its request or flush.
     *
     * @throws IllegalArgumentException if it overlaps an attached region, or the memory is confined to a thread
     */
    void attach(long offset, MemorySegment memory);

    /** Withdraws the region attached at {@code offset}. No operation touches it once this returns. */
    void detach(long offset);

    /** Writes what has been applied to this rank's file-backed memory through to its storage device. */
    void force();

    /**
     * Completes this rank's operations and releases its locks, without waiting for any other rank's call. Allocated and
     * file-backed memory stays reachable until the last rank closes; borrowed memory is withdrawn at once.
     */
    @Override
    void close();
}
