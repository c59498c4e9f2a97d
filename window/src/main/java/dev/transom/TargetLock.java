package dev.transom;

import dev.transom.LockTable.Step;
import dev.transom.transport.Condition;
import dev.transom.transport.Waiting;
import dev.transom.transport.host.Departure;
import org.agrona.collections.LongArrayList;
import org.jspecify.annotations.Nullable;

/** This rank's dealings with one target's {@link LockTable}, on either path. Thread-safe. */
final class TargetLock {
    /** Even a {@code tryLock} with no time to spare must wait for the target's answer. */
    private static final long MIN_ANSWER_WAIT_NS = 500_000_000;

    private static final long UNANSWERED = -3;

    private final Control control;
    private final Rank rank;
    private final Route route;
    private final Route data;
    private final int self;
    private final @Nullable LockTable table;

    /** The table has one place in its queue for each rank, so this rank's threads take turns at it. */
    private final LongArrayList turns = new LongArrayList(0, 0);

    /** The id of the first of those threads, or 0. */
    private volatile long queueingThread;

    /** The table warns a rank once. If that answer came after its caller gave up, this has the member that it named. */
    private volatile long missedWarning = UNANSWERED;

    /** Whether this rank has ever asked for the lock, so that a close may have something to undo. */
    private volatile boolean used;

    private final Condition placeTaken = new LockCondition() {
        @Override
        public boolean isMet(long thread) {
            data.requireOpen();
            return queueingThread == thread;
        }
    };

    private final Condition hinted = new LockCondition() {
        @Override
        public boolean isMet(long seen) {
            data.requireOpen();
            return news() != seen;
        }
    };

    TargetLock(Control control, Route data) {
        this.control = control;
        this.data = data;
        rank = data.rank;
        route = control.route(data.member);
        self = control.group.self;
        table = route.memory == null ? null : new LockTable(control, route.memory);
    }

    boolean acquire(boolean exclusive, long timeoutNs) {
        return (exclusive && table != null && used && isUndisturbed() && table.takeUncontended(self))
                || acquireInSteps(exclusive, timeoutNs);
    }

    /** On the message path it follows this thread's operations down the link, so it need not wait for them. */
    void unlock(boolean exclusive) {
        if (!(exclusive && table != null && isUndisturbed() && table.releaseUncontended(self))) {
            complete(Step.RELEASE);
        }
    }

    /**
     * For when the window has closed. Other threads may be anywhere in a call, and the table then ignores them. It waits
     * for the target only to release a lock that is {@code held}.
     */
    void leave(boolean held) {
        if (held) {
            complete(Step.LEAVE);
        } else if (used) {
            fire(Step.LEAVE);
        }
    }

    /** True only if neither this rank nor the target has failed, and the window is open. */
    private boolean isUndisturbed() {
        return data.openMemory() != null;
    }

    private boolean acquireInSteps(boolean exclusive, long timeoutNs) {
        if (!used) {
            used = true;
        }
        // Either this sees the close, or the close sees the use.
        data.requireOpen();
        long result = execute(Step.TRY, exclusive, timeoutNs);
        if (result == LockTable.BUSY && timeoutNs > 0) {
            result = queue(exclusive, timeoutNs);
        }
        long missed = missedWarning;
        if (missed >= 0 && result == LockTable.GRANTED) {
            complete(Step.RELEASE);
            result = missed;
        }
        if (result >= control.group.size) {
            throw new TransomException(data + " gave a malformed answer to a lock request");
        } else if (result >= 0) {
            missedWarning = UNANSWERED;
            int culprit = control.group.worldRank((int) result);
            Departure failed = rank.failureOf(culprit);
            throw new PeerFailedException(
                    culprit,
                    "the data of " + data + " may be half written: while it held the exclusive lock, "
                            + (failed != null ? failed.describe() : "rank " + culprit + " closed the window or failed")
                            + ". Call lock again to take it");
        }
        return result == LockTable.GRANTED;
    }

    private void complete(Step step) {
        if (table != null) {
            table.execute(step, self, false);
        } else {
            Caller.Spare<Request<?>> spare = Caller.current().fetching;
            Request<?> request = send(Caller.take(spare), step, false);
            rank.await(request.completion(), 0, Waiting.FOREVER, false);
            spare.giveBack(request);
        }
    }

    private long queue(boolean exclusive, long timeoutNs) {
        long startNs = nanoTime();
        long thread = Thread.currentThread().threadId();
        synchronized (turns) {
            turns.addLong(thread);
            queueingThread = turns.getLong(0);
        }
        try {
            return rank.await(placeTaken, thread, timeoutNs, true)
                    ? queueAtTable(exclusive, startNs, timeoutNs)
                    : LockTable.BUSY;
        } finally {
            synchronized (turns) {
                turns.removeLong(thread);
                queueingThread = turns.isEmpty() ? 0 : turns.getLong(0);
            }
            rank.engine.waiting().wakeDue();
        }
    }

    private long queueAtTable(boolean exclusive, long startNs, long timeoutNs) {
        long result = LockTable.BUSY;
        try {
            long seen;
            do {
                seen = news();
                result = execute(Step.QUEUE, exclusive, timeoutNs - (nanoTime() - startNs));
            } while (result == LockTable.BUSY && rank.await(hinted, seen, timeoutNs - (nanoTime() - startNs), true));
            return result;
        } finally {
            if (result == LockTable.BUSY || result == UNANSWERED) {
                fire(Step.CANCEL);
            }
        }
    }

    private long execute(Step step, boolean exclusive, long timeoutNs) {
        if (table == null) {
            return ask(step, exclusive, timeoutNs);
        }
        Departure failed = route.failedTarget();
        if (failed != null) {
            throw Rank.peerFailed(failed);
        }
        return table.execute(step, self, exclusive);
    }

    private long ask(Step step, boolean exclusive, long timeoutNs) {
        Caller.Spare<Request<?>> spare = Caller.current().fetching;
        Request<?> request = send(Caller.take(spare), step, exclusive);
        boolean answered = false;
        try {
            answered = rank.await(request.completion(), 0, Math.max(timeoutNs, MIN_ANSWER_WAIT_NS), true);
        } finally {
            if (!answered) {
                var _ = request.toFuture().thenRun(() -> {
                    if (request.longValue() == LockTable.GRANTED) {
                        fire(Step.RELEASE);
                    } else if (request.longValue() >= 0) {
                        missedWarning = request.longValue();
                    }
                });
            }
        }
        if (!answered) {
            return UNANSWERED;
        }
        spare.giveBack(request);
        return request.longValue();
    }

    /** Takes a step whose answer does not matter. */
    private void fire(Step step) {
        if (table != null) {
            table.execute(step, self, false);
        } else {
            send(Request.internal(), step, false);
        }
    }

    private Request<?> send(Request<?> request, Step step, boolean exclusive) {
        route.submitNow(route.start(request, Action.LOCK, self, Long.BYTES).scalar(step.ordinal(), exclusive ? 1 : 0));
        return request;
    }

    /**
     * Rises with every hint, and with every departure, which may have freed the lock or lost a hint. Also when the target
     * closes, because one that could not finish creating the window takes its table with it.
     */
    private long news() {
        return control.read(WindowWords.LOCK_HINTS)
                + control.read(WindowWords.closed(data.member))
                + rank.engine.membership().version();
    }

    private long nanoTime() {
        return rank.engine.seat().network().nanoTime();
    }

    private abstract class LockCondition implements Condition.Plain {
        @Override
        public String describe(long unused) {
            return "the lock of " + data;
        }
    }
}
