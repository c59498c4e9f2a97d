package dev.transom;

import dev.transom.transport.Waiting;
import org.agrona.collections.LongArrayList;

/** The locks that this rank holds in one window, and the rules of their use. Thread-safe. */
final class WindowLocks {
    /** Which threads hold one lock. Any thread may release it for them. */
    private static final class Holders {
        private final LongArrayList shared = new LongArrayList(1, 0);
        private volatile boolean anyShared;

        /** Only the holder writes it, so the lock itself guards it. */
        private long exclusive;

        boolean any() {
            return anyShared || exclusive != 0;
        }

        boolean include(long thread) {
            if (exclusive == thread || !anyShared) {
                return exclusive == thread;
            }
            synchronized (this) {
                return shared.containsLong(thread);
            }
        }

        void add(long thread, boolean exclusively) {
            if (exclusively) {
                exclusive = thread;
                return;
            }
            synchronized (this) {
                shared.addLong(thread);
                anyShared = true;
            }
        }

        /** Removes that thread's hold, or else another's. Returns false if there is none. */
        boolean remove(long thread) {
            if (exclusive != 0) {
                exclusive = 0;
                return true;
            }
            synchronized (this) {
                if (shared.isEmpty()) {
                    return false;
                }
                shared.fastUnorderedRemove(Math.max(0, shared.indexOf(thread)));
                anyShared = !shared.isEmpty();
                return true;
            }
        }
    }

    private final Route[] routes;
    private final TargetLock[] locks;
    private final Holders[] holders;
    private final Holders holdersOfAll = new Holders();

    WindowLocks(Control control, Route[] routes) {
        this.routes = routes;
        locks = new TargetLock[routes.length];
        holders = new Holders[routes.length];
        for (Route route : routes) {
            locks[route.member] = new TargetLock(control, route);
            holders[route.member] = new Holders();
        }
    }

    boolean lock(int target, LockMode mode, long timeoutNs) {
        boolean exclusive = mode.equals(LockMode.EXCLUSIVE);
        long thread = Thread.currentThread().threadId();
        requireNotHeld(target, thread);
        boolean taken = locks[target].acquire(exclusive, timeoutNs);
        if (taken) {
            holders[target].add(thread, exclusive);
        }
        return taken;
    }

    /** Cannot be interrupted, so that it works in a {@code finally} block. */
    void unlock(int target) {
        boolean exclusive = holders[target].exclusive != 0;
        if (!holders[target].remove(Thread.currentThread().threadId())) {
            throw new IllegalStateException("unlock of " + routes[target] + " without lock");
        }
        routes[target].settleBurst();
        locks[target].unlock(exclusive);
        // On the direct path, the release has been a fence.
        if (!routes[target].isDirectAndQuiet()) {
            Flush.one(routes[target], false);
        }
    }

    /** Rank order keeps two callers from each holding what the other waits for. */
    void lockAll() {
        long thread = Thread.currentThread().threadId();
        for (int target = 0; target < locks.length; target++) {
            requireNotHeld(target, thread);
        }
        int taken = 0;
        try {
            for (; taken < locks.length; taken++) {
                locks[taken].acquire(false, Waiting.FOREVER);
            }
            holdersOfAll.add(thread, false);
        } catch (RuntimeException e) {
            releaseFirst(taken);
            throw e;
        }
    }

    void unlockAll() {
        if (!holdersOfAll.remove(Thread.currentThread().threadId())) {
            throw new IllegalStateException("unlockAll without lockAll");
        }
        TransomException failure = Flush.all(routes, false);
        releaseFirst(locks.length);
        if (failure != null) {
            throw failure;
        }
    }

    /** Gives up every hold and every place in a queue. The routes must have been closed. */
    void leave() {
        for (int target = 0; target < locks.length; target++) {
            locks[target].leave(holders[target].any() || holdersOfAll.any());
        }
    }

    private void releaseFirst(int count) {
        for (int target = 0; target < count; target++) {
            locks[target].unlock(false);
        }
    }

    private void requireNotHeld(int target, long thread) {
        if (holders[target].include(thread) || holdersOfAll.include(thread)) {
            throw new IllegalStateException("this thread already holds the lock of " + routes[target]);
        }
    }
}
