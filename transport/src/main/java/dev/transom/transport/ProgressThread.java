package dev.transom.transport;

import dev.transom.transport.host.Uninterrupted;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs the engine while the application computes. Thread-safe.
 *
 * <p>While a caller drives, this thread stands by on a timer, away from the sockets: asleep on them it would be woken
 * by every datagram, and telling it when each call starts and ends would cost two system calls.
 */
final class ProgressThread {
    private static final VarHandle CALLER_ACTIVE_NS =
            Handles.field(MethodHandles.lookup(), "callerActiveNs", long.class);

    private static final long MIN_STANDBY_NS = 50_000;
    private static final long MAX_STANDBY_NS = 1_000_000;

    private final Engine engine;
    private final Network network;
    private final Engine.Client client;
    private final Thread thread;

    @SuppressWarnings("UnusedVariable") // Through CALLER_ACTIVE_NS.
    private long callerActiveNs;

    private boolean batchBegun;

    ProgressThread(Engine engine, Seat seat, Engine.Client client) {
        this.engine = engine;
        this.client = client;
        network = seat.network();
        callerActiveNs = network.nanoTime() - MAX_STANDBY_NS;
        thread = Thread.ofPlatform()
                .name("transom-progress-" + seat.rank())
                .daemon()
                .unstarted(this::run);
    }

    void start() {
        thread.start();
    }

    void onCallerActive(long nowNs) {
        CALLER_ACTIVE_NS.setOpaque(this, nowNs);
    }

    /** Called on this thread. The caller gets a moment to add to its batch, or to send it itself. */
    void onBatchBegun() {
        batchBegun = true;
    }

    void takeOver(long nowNs) {
        onCallerActive(nowNs - MAX_STANDBY_NS);
        LockSupport.unpark(thread);
    }

    void join() {
        LockSupport.unpark(thread);
        Uninterrupted.join(thread);
    }

    private void run() {
        long standbyNs = MIN_STANDBY_NS;
        long stoodByAtNs = network.nanoTime();
        while (!engine.isClosed()) {
            // A stray interrupt would turn every sleep into a spin.
            Thread.interrupted();
            long nowNs = network.nanoTime();
            long callerGoneNs = nowNs - (long) CALLER_ACTIVE_NS.getOpaque(this);
            if (batchBegun || callerGoneNs < standbyNs / 2) {
                // A caller that is back this soon is in a loop of calls, and each visit would only disturb it.
                boolean soon = nowNs - stoodByAtNs < MAX_STANDBY_NS;
                standbyNs = soon ? Math.min(2 * standbyNs, MAX_STANDBY_NS) : MIN_STANDBY_NS;
                batchBegun = false;
                LockSupport.parkNanos(standbyNs);
                stoodByAtNs = network.nanoTime();
            } else {
                client.handOverCallbacks();
                engine.cycleOrSleep(Long.MAX_VALUE);
            }
        }
    }
}
