package dev.transom.transport;

import dev.transom.transport.host.RankPage;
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

    /** However many threads sleep, together they look no more often than this. */
    private static final long NAP_NS_PER_SLEEPER = 200_000;

    private final Engine engine;
    private final Engine.Client client;
    private final Network network;
    private final RankPage page;
    private final @Nullable ProgressThread progressThread;
    private final Seat seat;
    private final long spinNs;
    private final AtomicBoolean socketsTaken = new AtomicBoolean();
    private final Sleepers sleepers;

    /**
     * When a thread last began to wait, was woken, or polled. Only that one stays awake for the rank's work: another
     * would compete with it for the core, and do nothing that it does not. Only a hint.
     */
    private long latestTurnNs;

    Waiting(Engine engine, Seat seat, Engine.Client client, @Nullable ProgressThread progressThread) {
        this.engine = engine;
        this.client = client;
        this.progressThread = progressThread;
        network = seat.network();
        page = seat.host().ownPage();
        this.seat = seat;
        sleepers = new Sleepers(client);
        spinNs = seat.crowded() ? 0 : SPIN_NS;
    }

    @SuppressWarnings("ThreadPriorityCheck") // Yielding lets the awaited rank run when threads outnumber cores.
    public Outcome await(Condition condition, long argument, long timeoutNs, boolean interruptible) {
        boolean interruptDeferred = false;
        LongWait longWait = null;
        long noticeNs = LongWait.FIRST_NOTICE_NS;
        long startNs = network.nanoTime();
        long busyNs = startNs;
        boolean isVirtual = Thread.currentThread().isVirtual();
        // A virtual thread's yield does not give up the core, which the awaited rank may need.
        long awakeNs = spinNs == 0 && isVirtual ? 0 : YIELD_NS;
        long turnNs = startNs;
        latestTurnNs = turnNs;
        try {
            for (long nowNs = startNs; ; nowNs = network.nanoTime()) {
                boolean drowsy = nowNs - busyNs > awakeNs;
                if (progressThread != null && !drowsy) {
                    progressThread.onCallerActive(nowNs);
                }
                int work = engine.tryCycle(nowNs) + runCallbacks(condition);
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

                if (work > 0 && turnNs == latestTurnNs) {
                    busyNs = nowNs;
                } else if (nowNs - busyNs < spinNs) {
                    Thread.onSpinWait();
                } else if (!drowsy) {
                    Thread.yield();
                } else if (work == 0) {
                    long napNs = Math.min(napNs(nowNs - busyNs), timeoutNs - waitedNs);
                    // A virtual thread that spins would keep the core from the caller that came after it.
                    boolean mayDrive = !isVirtual || (awakeNs > 0 && turnNs == latestTurnNs);
                    if (nap(condition, argument, mayDrive, nowNs, napNs)) {
                        busyNs = network.nanoTime();
                        turnNs = busyNs;
                        latestTurnNs = turnNs;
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

    /** Makes all sleeping threads look at their conditions again. */
    public void wakeAll() {
        wake(true);
    }

    /** Wakes the threads whose conditions {@linkplain Condition#mayBeMet may be met}. */
    public void wakeDue() {
        // With no progress thread, the one that sleeps on the sockets may be about to leave them to another.
        wake(progressThread == null);
    }

    void onCycle(int work, boolean hasNews) {
        if (sleepers.count() == 0) {
            return;
        }
        boolean rung = !page.isDoorbellArmed();
        if (hasNews) {
            wakeAll();
        } else if (work > 0 || rung) {
            wakeDue();
        }
        if (rung && sleepers.count() > 0) {
            // While callers drive, their cycles look, and signals need not ring. The progress thread arms it after
            // them.
            engine.wakeSleeper();
        }
    }

    /** Needs the engine's lock. Looks for the sleepers when they are too many to look often enough themselves. */
    void onTick() {
        if (sleepers.count() * NAP_NS_PER_SLEEPER > MAX_NAP_NS) {
            sleepers.wake(false);
        }
    }

    /** Needs the engine's lock. Traffic has come while no caller drives, and one that spins serves it much sooner. */
    void onBackgroundWork() {
        sleepers.wakeDriver();
    }

    /** A caller drives without waiting, so the waiting ones need not. */
    void onCallerActive(long nowNs) {
        latestTurnNs = nowNs;
        if (progressThread != null) {
            progressThread.onCallerActive(nowNs);
        }
    }

    /** Needs the engine's lock. */
    boolean hasSleepers() {
        return sleepers.count() > 0;
    }

    /** Needs the engine's lock. */
    void armDoorbell() {
        if (!page.isDoorbellArmed()) {
            page.armDoorbell();
            // That has hidden from the sleepers that it has rung.
            wakeDue();
        }
    }

    private void wake(boolean all) {
        if (sleepers.count() > 0) {
            engine.lock.lock();
            sleepers.wake(all);
            if (progressThread == null) {
                engine.wakeSleeper();
            }
            engine.lock.unlock();
        }
    }

    private int runCallbacks(Condition condition) {
        return condition.allowsCallbacks() ? client.runCallbacks() : 0;
    }

    private long napNs(long quietNs) {
        return Math.max(Math.min(quietNs / NAP_DIVISOR, MAX_NAP_NS), sleepers.count() * NAP_NS_PER_SLEEPER);
    }

    /** Returns whether something happened meanwhile. */
    private boolean nap(Condition condition, long argument, boolean mayDrive, long nowNs, long napNs) {
        engine.lock.lock();
        armDoorbell();
        // No other thread can do that work, or wake this one for what has come since its last cycle.
        if (client.hasWorkFor(Thread.currentThread()) && engine.cycle(nowNs) > 0) {
            engine.lock.unlock();
            return true;
        }
        Sleepers.Sleep sleep = sleepers.begin(condition, argument, mayDrive);
        engine.lock.unlock();
        boolean woken;
        try {
            // Nobody wakes it for what came before it was on the list.
            if (runCallbacks(condition) == 0 && !condition.isMet(argument)) {
                sleep(nowNs, napNs);
            }
        } finally {
            engine.lock.lock();
            woken = sleepers.end(sleep);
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
