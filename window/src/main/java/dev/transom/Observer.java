package dev.transom;

import dev.transom.CallEvent.Kind;
import dev.transom.transport.host.LiveCounters;
import java.lang.System.Logger.Level;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Times a rank's calls, works out their scopes, and tells its listeners. Exists only if there are any. Thread-safe. */
final class Observer {
    private static final System.Logger LOG = System.getLogger("dev.transom");

    /** Callbacks that each open a scope and issue the next request would otherwise make a chain without end. */
    private static final int MAX_SCOPE_DEPTH = 32;

    /** Where one thread is. */
    private static final class Position {
        @Nullable
        CallEvent call;

        @Nullable
        CallEvent scope;
    }

    private final int rank;
    private final CallListener[] listeners;
    private final ThreadLocal<Position> positions = ThreadLocal.withInitial(Position::new);
    private final AtomicLong lastId = new AtomicLong();
    private final AtomicBoolean complained = new AtomicBoolean();

    Observer(int rank, List<CallListener> listeners) {
        this.rank = rank;
        this.listeners = listeners.toArray(CallListener[]::new);
    }

    void run(CallEvent call, Runnable work) {
        Position position = start(call);
        try {
            work.run();
        } catch (RuntimeException | Error e) {
            call.failure = e;
            throw e;
        } finally {
            end(call, position);
        }
    }

    <T> T get(CallEvent call, Supplier<T> work) {
        Position position = start(call);
        try {
            return work.get();
        } catch (RuntimeException | Error e) {
            call.failure = e;
            throw e;
        } finally {
            end(call, position);
        }
    }

    /** For a call that returns false when it gives up. */
    boolean attempt(CallEvent call, BooleanSupplier work) {
        run(call, () -> call.timedOut = !work.getAsBoolean());
        return !call.timedOut;
    }

    <R extends Request<?>> R follow(CallEvent call, R request, Runnable work) {
        call.request = request;
        call.hasRequest = true;
        run(call, work);
        return request;
    }

    Scope scope(String name) {
        CallEvent scope = new CallEvent(Kind.SCOPE, name, Subject.NONE);
        Position position = start(scope);
        scope.depth = scope.scope == null ? 1 : scope.scope.depth + 1;
        if (scope.depth <= MAX_SCOPE_DEPTH) {
            position.scope = scope;
        }
        return () -> end(scope, position);
    }

    /** The call that this thread is starting {@code request} for. Null for a request of the library's own. */
    @Nullable
    CallEvent callOf(Request<?> request) {
        CallEvent call = positions.get().call;
        return call != null && call.request == request ? call : null;
    }

    void onComplete(CallEvent call, @Nullable TransomException failure) {
        call.completedNs = System.nanoTime();
        if (failure != null) {
            call.failure = failure;
        }
        tell(CallListener::onComplete, call);
    }

    /** Runs a callback in the scope of the call that it completes, whatever scope this thread is in. */
    void runCallback(@Nullable CallEvent cause, Runnable callback) {
        Position position = positions.get();
        CallEvent own = position.scope;
        position.scope = cause == null ? null : cause.scope;
        try {
            callback.run();
        } finally {
            position.scope = own;
        }
    }

    void publish(LiveCounters counters) {
        for (CallListener listener : listeners) {
            if (listener instanceof CallCounter counter) {
                counter.publish(counters);
            }
        }
    }

    private Position start(CallEvent call) {
        Position position = positions.get();
        call.id = lastId.incrementAndGet();
        call.rank = rank;
        call.scope = position.scope;
        call.enclosing = position.call;
        position.call = call;
        call.startNs = System.nanoTime();
        tell(CallListener::onStart, call);
        return position;
    }

    private void end(CallEvent call, Position position) {
        // Scopes that were left open inside it end with it.
        while (!call.ended && position.call != null) {
            CallEvent innermost = position.call;
            CallEvent enclosing = innermost.enclosing;
            innermost.endNs = System.nanoTime();
            innermost.ended = true;
            // A listener that keeps the event must not thereby keep the program's buffers.
            innermost.request = null;
            innermost.enclosing = null;
            if (enclosing != null) {
                enclosing.nestedNs += innermost.endNs - innermost.startNs;
            }
            position.call = enclosing;
            position.scope = innermost.scope;
            tell(CallListener::onEnd, innermost);
        }
    }

    private void tell(BiConsumer<CallListener, CallEvent> stage, CallEvent call) {
        for (CallListener listener : listeners) {
            try {
                stage.accept(listener, call);
            } catch (Throwable thrown) {
                // One that throws for every call would otherwise bury the program's own output.
                LOG.log(complained.getAndSet(true) ? Level.DEBUG : Level.ERROR, "A listener threw at " + call, thrown);
            }
        }
    }
}
