package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Condition;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An operation in full, for as long as it waits or is in flight. Each {@link Request} has one, and reuses it. It belongs
 * to the calling thread until it is submitted, and then needs the engine's lock.
 */
final class Operation {
    /** Stands for a buffer that the action does not use, or for a scalar held in this object. */
    static final MemorySegment NONE = MemorySegment.NULL.asSlice(0, 0);

    static final long NO_SIGNAL = -1;

    final Request<?> request;

    /** False if the caller gave no request, and waits only until this has been sent. */
    boolean followed;

    @Nullable
    Route route;

    Action action = Action.PUT;
    long offset;
    long bytes;
    MemorySegment source = NONE;
    MemorySegment destination = NONE;

    @Nullable
    Shape targetShape;

    @Nullable
    Shape localShape;

    boolean scalar;
    long operand;
    long expected;
    long fetched;

    long signalOffset;
    long signal;
    Action signalAction = Action.PUT;

    long sentBytes;
    long ticket;

    /** What its pieces are known by. Those of different threads may alternate on the link. */
    long number;

    /** The only thread that may touch the buffers, if they are confined. */
    @Nullable
    Thread owner;

    @Nullable
    Operation next;

    @Nullable
    TransomException failure;

    /** Read without the lock by a caller that waits for it to leave. */
    volatile boolean queued;

    /** Met once it has left the backlog. Callbacks stay out, since one could overtake the operation that waits. */
    final Condition leaving = new Condition.Plain() {
        @Override
        public boolean isMet(long unused) {
            return !queued;
        }

        @Override
        public String describe(long unused) {
            return route + " to take more operations";
        }

        @Override
        public boolean allowsCallbacks() {
            return false;
        }
    };

    Operation(Request<?> request) {
        this.request = request;
    }

    Operation start(Route route, Action action, long offset, long bytes) {
        if (this.route != route) {
            this.route = route;
        }
        if (this.action != action) {
            this.action = action;
        }
        this.offset = offset;
        this.bytes = bytes;
        scalar = false;
        signalOffset = NO_SIGNAL;
        sentBytes = 0;
        return this;
    }

    Operation scalar(long operand, long expected) {
        scalar = true;
        this.operand = operand;
        this.expected = expected;
        return this;
    }

    Operation buffers(MemorySegment source, MemorySegment destination) {
        if (action.writes) {
            this.source = source;
        }
        if (action.fetches) {
            this.destination = destination;
        }
        return this;
    }

    Operation shapes(Shape targetShape, Shape localShape) {
        this.targetShape = targetShape;
        this.localShape = localShape;
        return this;
    }

    Operation thenSignal(long signalOffset, long signal, Action signalAction) {
        this.signalOffset = signalOffset;
        this.signal = signal;
        this.signalAction = signalAction;
        return this;
    }

    Route route() {
        return requireNonNull(route);
    }

    /** How far past its offset it reaches at the target. */
    long extent() {
        return targetShape == null ? bytes : targetShape.extent();
    }

    /** The width of {@link #fetched}, or 0 if there is no such value. */
    long fetchedBytes() {
        return route != null && scalar && action.fetches ? bytes : 0;
    }

    void fail(TransomException cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    /** Lets go of the caller's buffers, and reports the outcome to the request or else to the next flush. */
    void finish() {
        TransomException outcome = failure;
        Route on = route();
        failure = null;
        if (!scalar) {
            source = NONE;
            destination = NONE;
            targetShape = null;
            localShape = null;
            owner = null;
        }
        if (followed) {
            on.onCallbackQueued(request.complete(outcome));
        } else if (outcome != null) {
            on.onFailure(outcome);
        }
    }

    String describe() {
        Route on = route;
        return on == null
                ? "a collective call or the work of a layer"
                : "its " + action.kind + " on " + on + " to complete";
    }
}
