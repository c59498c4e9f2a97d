package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.transport.host.Departure;
import java.lang.invoke.VarHandle;
import java.util.List;

/**
 * The lock on one member's memory: who holds it, and who waits. Thread-safe.
 *
 * <p>The table lies in that member's control memory. A rank of its host changes it directly, and its {@link Server}
 * does so for the others. No step waits. A waiter is sent a hint when its turn may have come, and then asks again.
 */
final class LockTable {
    enum Step {
        /** Takes the lock if it is free and nobody waits. */
        TRY,
        /** Takes it if it is this member's turn, and else joins the queue or stays in it. */
        QUEUE,
        CANCEL,
        RELEASE,
        /** Gives up all that the member holds or waits for, and has its later steps ignored. */
        LEAVE,
        /** Only what every step does first: takes failed members out. */
        EVICT;

        static final List<Step> ALL = List.of(values());
    }

    // A result that is neither of these is the member that abandoned the lock since this one was last told.
    static final long GRANTED = -1;
    static final long BUSY = -2;

    /** One more than the exclusive holder, or minus the number of shared holds. */
    private static final long HOLDERS = WindowWords.LOCK_TABLE;

    private static final long WAITERS = HOLDERS + 8;
    private static final long LAST_TICKET = HOLDERS + 16;
    private static final long ABANDONMENTS = HOLDERS + 24;
    private static final long ABANDONED_BY = HOLDERS + 32;

    /**
     * The whole state while the rest of the table is empty: zero, or one more than the exclusive holder. So a lock that
     * nobody contends for costs one atomic instruction each way. Any other step first sets it to {@link #IN_TABLE}.
     */
    private static final long SOLE_HOLDER = HOLDERS + 40;

    private static final long IN_TABLE = -1;

    /** Set once a member has left, whose other threads must not find the short way open. */
    private static final long ANY_LEFT = HOLDERS + 48;

    // In each member's slot. A ticket's lowest bit is set for an exclusive request.
    private static final long SHARED_HOLDS = 0;
    private static final long TICKET = 8;
    private static final long ABANDONMENTS_SEEN = 16;

    /** In place of the abandonments that a member has seen. */
    private static final long LEFT = -1;

    private static final VarHandle WORD = JAVA_LONG.varHandle();

    private final Control control;
    private final Group group;
    private final WindowMemory memory;

    LockTable(Control control, WindowMemory memory) {
        this.control = control;
        this.memory = memory;
        group = control.group;
    }

    boolean isMember(int member, int worldRank) {
        return member >= 0 && member < group.size && group.worldRank(member) == worldRank;
    }

    /** Takes the exclusive lock if the table is empty. The caller has seen that no member involved has failed. */
    boolean takeUncontended(int member) {
        return swapSoleHolder(0, member + 1);
    }

    /** Undoes {@link #takeUncontended}, unless another step has come in between. */
    boolean releaseUncontended(int member) {
        return swapSoleHolder(member + 1, 0);
    }

    long execute(Step step, int member, boolean exclusive) {
        if (group.hasFailed(group.self)) {
            // The survivors take back what this rank held, and may have given it to another by now.
            return BUSY;
        }
        long result = BUSY;
        boolean changed = step != Step.TRY && step != Step.QUEUE;
        boolean hasWaiters;
        long guard = memory.locks.lock(0);
        try {
            moveIntoTable();
            if (group.firstFailure() != null) {
                changed |= evictFailed();
            }
            if (get(WindowWords.lockSlot(member) + ABANDONMENTS_SEEN) != LEFT) {
                switch (step) {
                    case TRY, QUEUE -> result = acquire(member, exclusive, step == Step.QUEUE);
                    case CANCEL -> dequeue(member);
                    case RELEASE -> release(member, false);
                    case LEAVE -> leave(member);
                    case EVICT -> {}
                }
            }
            hasWaiters = get(WAITERS) > 0;
            if (!hasWaiters && get(HOLDERS) == 0 && get(ABANDONMENTS) == 0 && get(ANY_LEFT) == 0) {
                WORD.setRelease(Blocks.asNative(memory.segment), SOLE_HOLDER, 0L);
            }
        } finally {
            memory.locks.unlock(guard);
        }
        if (hasWaiters && (changed || result >= 0)) {
            hintNext();
        }
        return result;
    }

    /** Frees what failed members hold. A waiter that heard of the failure sooner has asked already, and will not again. */
    void onFailure() {
        if (group.firstFailure() != null && get(WAITERS) > 0) {
            execute(Step.EVICT, group.self, false);
        }
    }

    /** The holder is copied before the word changes, so that a death in between loses nothing. */
    private void moveIntoTable() {
        for (long sole; (sole = memory.load(SOLE_HOLDER, Long.BYTES)) != IN_TABLE; ) {
            set(HOLDERS, sole);
            swapSoleHolder(sole, IN_TABLE);
        }
    }

    private boolean swapSoleHolder(long expected, long value) {
        return WORD.compareAndSet(Blocks.asNative(memory.segment), SOLE_HOLDER, expected, value);
    }

    private long acquire(int member, boolean exclusive, boolean queues) {
        long slot = WindowWords.lockSlot(member);
        long holders = get(HOLDERS);
        boolean free = exclusive ? holders == 0 : holders <= 0;
        if (!free || (get(WAITERS) > 0 && !(queues && isTurnOf(slot, exclusive)))) {
            if (queues && get(slot + TICKET) == 0) {
                set(slot + TICKET, add(LAST_TICKET, 1) << 1 | (exclusive ? 1 : 0));
                add(WAITERS, 1);
            }
            return BUSY;
        }
        if (queues) {
            dequeue(member);
        }
        if (get(slot + ABANDONMENTS_SEEN) != get(ABANDONMENTS)) {
            set(slot + ABANDONMENTS_SEEN, get(ABANDONMENTS));
            return get(ABANDONED_BY);
        }
        set(HOLDERS, exclusive ? member + 1 : holders - 1);
        if (!exclusive) {
            add(slot + SHARED_HOLDS, 1);
        }
        return GRANTED;
    }

    private boolean isTurnOf(long slot, boolean exclusive) {
        long ticket = get(slot + TICKET);
        return (ticket == 0 ? Long.MAX_VALUE : ticket) <= firstTicket(!exclusive);
    }

    private long firstTicket(boolean exclusiveOnly) {
        long first = Long.MAX_VALUE;
        for (int member = 0; member < group.size; member++) {
            long ticket = get(WindowWords.lockSlot(member) + TICKET);
            if (ticket != 0 && (!exclusiveOnly || (ticket & 1) != 0)) {
                first = Math.min(first, ticket);
            }
        }
        return first;
    }

    private void release(int member, boolean abandons) {
        long holders = get(HOLDERS);
        long slot = WindowWords.lockSlot(member);
        if (holders == member + 1) {
            if (abandons) {
                set(ABANDONED_BY, member);
                add(ABANDONMENTS, 1);
            }
            set(HOLDERS, 0);
        } else if (get(slot + SHARED_HOLDS) > 0) {
            add(slot + SHARED_HOLDS, -1);
            set(HOLDERS, holders + 1);
        }
    }

    /** A window that closes under an exclusive lock is usually being unwound by an exception, so waiters are warned. */
    private void leave(int member) {
        long slot = WindowWords.lockSlot(member);
        dequeue(member);
        do {
            release(member, true);
        } while (get(slot + SHARED_HOLDS) > 0);
        set(slot + ABANDONMENTS_SEEN, LEFT);
        set(ANY_LEFT, 1);
    }

    private void dequeue(int member) {
        long slot = WindowWords.lockSlot(member);
        if (get(slot + TICKET) != 0) {
            set(slot + TICKET, 0);
            add(WAITERS, -1);
        }
    }

    /** Counts again from the slots, because a rank may have died in the middle of a step. */
    private boolean evictFailed() {
        long holders = get(HOLDERS);
        long waiters = get(WAITERS);
        long liveShared = 0;
        long liveWaiters = 0;
        for (int member = 0; member < group.size; member++) {
            long slot = WindowWords.lockSlot(member);
            // Should this rank fail meanwhile, all the others would look failed to it.
            Departure gone = group.departureOf(member);
            if (gone != null && gone.failed() && gone.rank() == group.worldRank(member)) {
                set(slot + TICKET, 0);
                set(slot + SHARED_HOLDS, 0);
                release(member, true);
            }
            liveShared += get(slot + SHARED_HOLDS);
            liveWaiters += Long.signum(get(slot + TICKET));
        }
        set(WAITERS, liveWaiters);
        if (get(HOLDERS) <= 0) {
            set(HOLDERS, -liveShared);
        }
        return holders != get(HOLDERS) || waiters != liveWaiters;
    }

    /** Reads without the guard, since a signal takes another. Whoever changes the queue meanwhile hints too. */
    private void hintNext() {
        long firstExclusive = firstTicket(true);
        boolean readersFirst = firstTicket(false) < firstExclusive;
        for (int member = 0; member < group.size; member++) {
            long ticket = get(WindowWords.lockSlot(member) + TICKET);
            if (ticket != 0 && (readersFirst ? ticket < firstExclusive : ticket == firstExclusive)) {
                control.increment(member, WindowWords.LOCK_HINTS);
            }
        }
    }

    private long get(long offset) {
        return Blocks.load(memory.segment, offset, Long.BYTES);
    }

    private void set(long offset, long value) {
        memory.store(offset, Long.BYTES, value);
    }

    private long add(long offset, long delta) {
        long sum = get(offset) + delta;
        set(offset, sum);
        return sum;
    }
}
