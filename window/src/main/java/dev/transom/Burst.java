package dev.transom;

import dev.transom.transport.Engine;
import dev.transom.transport.host.Departure;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Gathers a stream of scalar accumulates on one direct {@link Route}, as the message path does in its frames. Only the
 * window's creator begins and feeds it. Any other use of the route, and every duty cycle, applies what it holds.
 *
 * <p>One by one, each takes a stripe lock and waits for its own cache miss, about 80 ns. Gathered by lock, they share
 * both costs. Elements that overlap have the same lock, and so keep their order.
 */
final class Burst implements Rank.Watcher {
    /** The fewest accumulates that are worth a burst. As many come first, as a trial, to show that there is a stream. */
    static final int MIN_LENGTH = 64;

    private static final int MAX_TRIAL_LENGTH = 1 << 16;

    /** Accumulates that come further apart than this are no stream, and begin no burst. */
    private static final long MAX_SPACING_NS = 500;

    private static final int PER_LOCK = 64;

    private final Route route;
    private final WindowMemory memory;
    private final Engine engine;

    /** For each stripe lock, pairs of offset and operand, and how many. The creator adds to them with no lock. */
    private long[] entries = {};

    private final int[] added;

    /** What all the entries do. Null between bursts. */
    private volatile @Nullable Action action;

    /**
     * Another thread has applied the entries, and may now sleep or want the short way. An add can cross that visit, so
     * the burst stays among the rank's watchers until it ends.
     */
    private volatile boolean visited;

    // These need the engine's lock.
    private final int[] applied;
    private long length;
    // Only hints, which the creator uses without the lock.
    private int trialLength = MIN_LENGTH;
    private long trialStartNs;

    Burst(Route route, WindowMemory memory) {
        this.route = route;
        this.memory = memory;
        engine = route.rank.engine;
        added = new int[memory.locks.count()];
        applied = new int[added.length];
        trialStartNs = nanoTime() - MIN_LENGTH * MAX_SPACING_NS;
    }

    /** Begins a burst if the trial's accumulates came fast enough, and returns the length of the next trial. */
    int onTrialEnd(Action last) {
        long nowNs = nanoTime();
        if (nowNs - trialStartNs < trialLength * MAX_SPACING_NS) {
            begin(last);
        }
        trialStartNs = nowNs;
        return trialLength;
    }

    /** Returns false unless a burst of that action is under way and undisturbed. */
    boolean add(Action wanted, long offset, long bits) {
        if (action != wanted || visited) {
            return false;
        }
        int lock = memory.locks.indexOf(offset);
        int count = added[lock];
        int at = (lock * PER_LOCK + count) * 2;
        entries[at] = offset;
        entries[at + 1] = bits;
        // Not a VarHandle's store: linking that could block, and this thread would pass for one that is asleep.
        VarHandle.releaseFence();
        added[lock] = count + 1;
        // A visit that this add has crossed may be a close, and then the last.
        if (count + 1 == PER_LOCK || visited) {
            drain(wanted, lock);
            route.requireNotCutOff();
        }
        return true;
    }

    /** Thread-safe. Applies all that has been gathered. */
    void settle() {
        if (action != null) {
            engine.lock.lock();
            try {
                advance();
            } finally {
                engine.lock.unlock();
            }
        }
    }

    @Override
    public int advance() {
        Action gathered = action;
        if (gathered == null) {
            return 0;
        }
        visited = true;
        // A creator that is asleep or gone is not in the middle of an add, and its next will see the visit. One that
        // falls asleep only during the loop may have added behind it.
        boolean isLastVisit = route.isCreator() || route.creator.getState() != Thread.State.RUNNABLE;
        long before = length;
        for (int lock = 0; lock < added.length; lock++) {
            apply(gathered, lock);
        }
        if (isLastVisit) {
            end();
        } else if (route.isClosed()) {
            action = null;
        }
        return length > before ? 1 : 0;
    }

    @Override
    public boolean isIdle() {
        return action == null;
    }

    private void begin(Action gathered) {
        engine.lock.lock();
        try {
            if (route.closeShortWay()) {
                entries = entries.length > 0 ? entries : new long[added.length * PER_LOCK * 2];
                length = 0;
                visited = false;
                action = gathered;
                route.rank.watchLater(this);
                engine.onGathering();
            }
        } finally {
            engine.lock.unlock();
        }
    }

    private void end() {
        Arrays.fill(added, 0);
        Arrays.fill(applied, 0);
        // A stream that is always cut short, by flushes or by other operations, is tried ever more seldom.
        boolean paidOff = length >= MIN_LENGTH;
        trialLength = paidOff ? MIN_LENGTH : Math.min(2 * trialLength, MAX_TRIAL_LENGTH);
        trialStartNs = nanoTime();
        action = null;
        route.reopenShortWay(paidOff ? 0 : trialLength);
    }

    private void drain(Action gathered, int lock) {
        engine.lock.lock();
        try {
            apply(gathered, lock);
            added[lock] = 0;
            applied[lock] = 0;
        } finally {
            engine.lock.unlock();
        }
    }

    private void apply(Action gathered, int lock) {
        int first = applied[lock];
        int count = added[lock] - first;
        VarHandle.acquireFence();
        if (count == 0) {
            return;
        }
        applied[lock] += count;
        length += count;
        Departure failed = route.failedTarget();
        try {
            if (failed != null) {
                throw Rank.peerFailed(failed);
            }
            memory.accumulateEach(gathered, entries, (lock * PER_LOCK + first) * 2, count);
        } catch (PeerFailedException e) {
            route.onFailure(e);
        } catch (IllegalStateException e) {
            route.onFailure(Rejections.closedBuffer(e));
        }
    }

    private long nanoTime() {
        return engine.seat().network().nanoTime();
    }
}
