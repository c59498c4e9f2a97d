package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Condition;
import dev.transom.transport.Handles;
import dev.transom.transport.Waiting;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Follows one operation at a time, and carries the caller's context to its callback. Thread-safe.
 *
 * <p>The caller owns it. Once it is done, or from its own callback, it can be used again, which allocates nothing. A
 * request that its callback uses again is done when a callback no longer does.
 */
public final class Request<C extends @Nullable Object> {
    private static final VarHandle STATE = Handles.field(MethodHandles.lookup(), "state", int.class);

    private static final int DONE = 0;
    private static final int PENDING = 1;
    private static final int IN_CALLBACK = 2;
    private static final int HAS_FUTURE = 4;

    private final @Nullable CompletionHandler<C> handler;
    private final Completion completion = new Completion();

    /** Whether only the program's own asking can bring a failure to light. */
    private final boolean needsAsking;

    private volatile int state;
    private C context;
    private @Nullable Rank rank;
    private @Nullable TransomException failure;
    private @Nullable CompletableFuture<C> future;

    /** The call that it follows, if the rank has a listener. */
    private @Nullable CallEvent call;

    final Operation operation = new Operation(this);

    /** The next in the queue of {@link Callbacks}. */
    @Nullable
    Request<?> next;

    private Request(C context, @Nullable CompletionHandler<C> handler, boolean needsAsking) {
        this.context = context;
        this.handler = handler;
        this.needsAsking = needsAsking;
    }

    /** A request with no callback. A failure that neither await nor failure() shows is thrown when the rank leaves. */
    public static Request<@Nullable Void> create() {
        return new Request<@Nullable Void>(null, null, true);
    }

    /** For the library's own waits, which decide for themselves what a failure means. */
    static Request<@Nullable Void> internal() {
        return new Request<@Nullable Void>(null, null, false);
    }

    /** A request whose {@code handler} gets {@code context} back. */
    public static <C extends @Nullable Object> Request<C> of(C context, CompletionHandler<C> handler) {
        return new Request<>(context, requireNonNull(handler, "handler"), false);
    }

    /** Sets the context for the next use. Throws {@link IllegalStateException} while an operation is pending. */
    public Request<C> context(C context) {
        if ((state & PENDING) != 0) {
            throw stillPending();
        }
        this.context = context;
        return this;
    }

    /** Whether the operation has ended and its callback has returned, or is the caller. Makes progress if not. */
    public boolean isDone() {
        int seen = state;
        if (seen == DONE) {
            return true;
        }
        Rank owner = rank;
        if (owner == null) {
            return false;
        } else if (owner.callbacks.isDispatching()) {
            return (seen & IN_CALLBACK) != 0;
        }
        owner.engine.poll();
        return state == DONE;
    }

    /** Waits until it is done, and throws its {@link #failure} if it has one. */
    public void await() {
        awaitNs(Waiting.FOREVER);
    }

    /** As {@link #await()}, but returns false once {@code timeout} has passed. The buffers then stay lent. */
    public boolean await(Duration timeout) {
        return awaitNs(Checks.timeoutNs(timeout));
    }

    /** Why the last operation failed, or null. Valid in the callback and once done. */
    public @Nullable TransomException failure() {
        TransomException outcome = failure;
        if (outcome != null && needsAsking) {
            requireNonNull(rank).unheeded.remove(outcome);
        }
        return outcome;
    }

    /**
     * The long that the last operation fetched. Valid in the callback and once done; throws if it failed, and {@link
     * IllegalStateException} if it was no scalar fetch of that width.
     */
    public long longValue() {
        return fetched(Long.BYTES);
    }

    /** As {@link #longValue}, for an int. */
    public int intValue() {
        return (int) fetched(Integer.BYTES);
    }

    /** As {@link #longValue}, for a double. */
    public double doubleValue() {
        return Double.longBitsToDouble(longValue());
    }

    /**
     * A future that gets the context, or the failure, when this request is done. Its dependent stages run as callbacks.
     * Waiting on it makes no progress, which {@link Progress#MANUAL} and confined buffers need.
     */
    public synchronized CompletableFuture<C> toFuture() {
        int seen;
        do {
            seen = state;
        } while (seen != DONE && !STATE.compareAndSet(this, seen, seen | HAS_FUTURE));
        if (seen == DONE) {
            TransomException outcome = failure();
            return outcome == null
                    ? CompletableFuture.completedFuture(context)
                    : CompletableFuture.failedFuture(outcome);
        }
        if (future == null) {
            future = new CompletableFuture<>();
        }
        return future;
    }

    /** Accepts a new operation. From here on, {@link #complete} must be called once. */
    void begin(Rank owner) {
        int seen;
        do {
            seen = state;
            if ((seen & PENDING) != 0) {
                throw stillPending();
            }
        } while (!STATE.compareAndSet(this, seen, PENDING | (seen & HAS_FUTURE)));
        failure = null;
        if (rank != owner) {
            rank = owner;
        }
        if (owner.observer != null) {
            call = owner.observer.callOf(this);
        }
    }

    /** Ends the operation. Runs no code of the caller's, and returns the ticket of the queued callback, or 0. */
    long complete(@Nullable TransomException outcome) {
        Rank owner = requireNonNull(rank);
        if (outcome != null) {
            if (needsAsking) {
                owner.unheeded.add(outcome);
            }
            failure = outcome;
        }
        if (owner.observer != null && call != null) {
            owner.observer.onComplete(call, outcome);
        }
        if (handler == null && STATE.compareAndSet(this, PENDING, DONE)) {
            return 0;
        }
        return owner.callbacks.add(this);
    }

    void runCallback() {
        Observer observer = requireNonNull(rank).observer;
        if (observer == null) {
            runHandler();
        } else {
            observer.runCallback(call, this::runHandler);
        }
    }

    private void runHandler() {
        C given = context;
        var _ = (int) STATE.getAndBitwiseXor(this, PENDING | IN_CALLBACK);
        try {
            if (handler != null) {
                handler.onComplete(this, given);
            }
        } finally {
            if (!STATE.compareAndSet(this, IN_CALLBACK, DONE) && state == (IN_CALLBACK | HAS_FUTURE)) {
                settleFuture(given);
            }
        }
    }

    /** What the last operation fetched, which must have been a scalar of so many {@code bytes}. */
    long fetched(int bytes) {
        if ((state & PENDING) != 0) {
            throw stillPending();
        }
        throwIfFailed();
        if (operation.fetchedBytes() != bytes) {
            throw new IllegalStateException(
                    operation.fetchedBytes() == 0
                            ? "the request has no value: its last use was no scalar fetch"
                            : "the request fetched " + operation.fetchedBytes() + " bytes, not " + bytes);
        }
        return operation.fetched;
    }

    /** Met when this is done. It does not throw the failure. */
    Condition completion() {
        return completion;
    }

    private void settleFuture(C given) {
        CompletableFuture<C> due;
        TransomException outcome = failure();
        synchronized (this) {
            if (!STATE.compareAndSet(this, IN_CALLBACK | HAS_FUTURE, DONE)) {
                return;
            }
            due = requireNonNull(future);
            future = null;
        }
        if (outcome == null) {
            due.complete(given);
        } else {
            due.completeExceptionally(outcome);
        }
    }

    private boolean awaitNs(long timeoutNs) {
        Observer observer = rank == null ? null : rank.observer;
        return observer == null
                ? awaitDone(timeoutNs)
                : observer.attempt(CallEvent.waitOf(CallEvent.Kind.AWAIT, "await"), () -> awaitDone(timeoutNs));
    }

    private boolean awaitDone(long timeoutNs) {
        Rank owner = rank;
        if (owner != null) {
            owner.callbacks.requireOutside("await");
            if (!owner.await(completion, 0, timeoutNs, true)) {
                return false;
            }
        }
        throwIfFailed();
        return true;
    }

    private void throwIfFailed() {
        TransomException outcome = failure();
        if (outcome != null) {
            throw outcome;
        }
    }

    private static IllegalStateException stillPending() {
        return new IllegalStateException("the request is still pending: wait for it, or use another");
    }

    private final class Completion implements Condition.Plain {
        @Override
        public boolean isMet(long unused) {
            return state == DONE;
        }

        @Override
        public String describe(long unused) {
            return operation.describe();
        }
    }
}
