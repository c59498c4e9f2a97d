package dev.transom.transport;

import dev.transom.transport.host.RankPage;
import java.util.ArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** How a thread waits: it drives the engine, and with nothing to do it spins, then yields, then sleeps. Thread-safe. */
public final class Waiting {
    public static final long FOREVER = Long.MAX_VALUE;

    /** How a wait ended. An interrupted thread keeps its flag. */
    public enum Outcome {
        MET,
        TIMED_OUT,
        INTERRUPTED,
        CLOSED
    }

    private static final long SPIN_NS = 20_000;
    private static final long YIELD_NS = 1_000_000;

    /** A plain put into shared memory rings no bell, so a sleeper looks again after a share of its wait so far. */
    private static final int NAP_DIVISOR = 8;

    private static final long MAX_NAP_NS = 50_000_000;

    private final Engine engine;
    private final Engine.Client client;
    private final Network network;
    private final RankPage page;
    private final @Nullable ProgressThread progressThread;
    private final Seat seat;
    private final long spinNs;
    private final AtomicBoolean socketsTaken = new AtomicBoolean();
    private final ArrayList<Thread> sleepers = new ArrayList<>();
    private volatile boolean hasSleepers;

    Waiting(Engine engine, Seat seat, Engine.Client client, @Nullable ProgressThread progressThread) {
        this.engine = engine;
        this.client = client;
        this.progressThread = progressThread;
        network = seat.network();
        page = seat.host().ownPage();
        this.seat = seat;
        spinNs = seat.crowded() ? 0 : SPIN_NS;
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding lets the awaited rank run when threads outnumber cores.
    public Outcome await(Condition condition, long argument, long timeoutNs, boolean interruptible) {
        boolean interruptDeferred = false;
        LongWait longWait = null;
        long noticeNs = LongWait.FIRST_NOTICE_NS;
        long startNs = network.nanoTime();
        long busyNs = startNs;
        try {
            for (long nowNs = startNs; ; nowNs = network.nanoTime()) {
                boolean drowsy = nowNs - busyNs > YIELD_NS;
                if (progressThread != null && !drowsy) {
                    progressThread.onCallerActive(nowNs);
                }
                int work = engine.tryCycle(nowNs) + (condition.allowsCallbacks() ? client.runCallbacks() : 0);
                long waitedNs = nowNs - startNs;
                if (waitedNs >= noticeNs) {
                    noticeNs = LongWait.nextNoticeNs(waitedNs);
                    longWait = LongWait.notice(longWait, seat, condition, argument, startNs, waitedNs);
                }
                if (condition.isMet(argument)) {
                    return Outcome.MET;
                } else if (waitedNs >= timeoutNs) {
                    return Outcome.TIMED_OUT;
                } else if (engine.isClosed()) {
                    return Outcome.CLOSED;
                } else if (Thread.currentThread().isInterrupted()) {
                    if (interruptible) {
                        return Outcome.INTERRUPTED;
                    }
                    interruptDeferred = Thread.interrupted();
                }

                if (work > 0) {
                    busyNs = nowNs;
                } else if (nowNs - busyNs < spinNs) {
                    Thread.onSpinWait();
                } else if (!drowsy) {
                    Thread.yield();
                } else {
                    long napNs = Math.min(Math.min((nowNs - busyNs) / NAP_DIVISOR, MAX_NAP_NS), timeoutNs - waitedNs);
                    if (nap(condition, argument, nowNs, napNs)) {
                        busyNs = network.nanoTime();
                    }
                }
            }
        } finally {
            if (longWait != null) {
                longWait.end();
            }
            if (interruptDeferred) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Makes sleeping threads look at their conditions again. */
    public void wakeAll() {
        if (hasSleepers) {
            engine.lock.lock();
            for (int i = 0; i < sleepers.size(); i++) {
                LockSupport.unpark(sleepers.get(i));
            }
            sleepers.clear();
            hasSleepers = false;
            if (progressThread == null) {
                engine.wakeSleeper();
            }
            engine.lock.unlock();
        }
    }

    void onCycle(int work) {
        if (hasSleepers && (work > 0 || !page.isDoorbellArmed())) {
            wakeAll();
        }
    }

    /** Returns whether something happened meanwhile. */
    private boolean nap(Condition condition, long argument, long nowNs, long napNs) {
        Thread self = Thread.currentThread();
        engine.lock.lock();
        // Arming the bell again would hide from the other sleepers that it has rung.
        onCycle(0);
        sleepers.add(self);
        hasSleepers = true;
        page.armDoorbell();
        engine.lock.unlock();
        boolean woken;
        try {
            if (!condition.isMet(argument)) {
                sleep(nowNs, napNs);
            }
        } finally {
            engine.lock.lock();
            woken = !sleepers.remove(self);
            hasSleepers = !sleepers.isEmpty();
            engine.lock.unlock();
        }
        return woken;
    }

    private void sleep(long nowNs, long napNs) {
        if (progressThread != null) {
            progressThread.takeOver(nowNs);
            LockSupport.parkNanos(napNs);
        } else if (socketsTaken.compareAndSet(false, true)) {
            try {
                engine.cycleOrSleep(napNs);
            } finally {
                socketsTaken.set(false);
            }
        } else {
            LockSupport.parkNanos(napNs);
        }
    }
}
