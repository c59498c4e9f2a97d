package dev.transom;

import java.util.IdentityHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The operations that wait for room on the link to one peer, oldest first. Needs the engine's lock.
 *
 * <p>Only its owner can read a confined source. Such an operation, and all that its thread issues behind it, wait in a
 * lane of that thread until it has left, so that they keep their order and hold up nobody else.
 */
final class Backlog {
    private final Lane shared = new Lane();
    private final IdentityHashMap<Thread, Lane> confined = new IdentityHashMap<>();
    private @Nullable Lane spare;
    private int size;

    boolean isEmpty() {
        return size == 0;
    }

    void add(Operation operation) {
        Lane lane = ownLane();
        if (lane == null && Checks.isConfined(operation.source)) {
            lane = spare != null ? spare : new Lane();
            spare = null;
            confined.put(Thread.currentThread(), lane);
        }
        (lane == null ? shared : lane).add(operation);
        operation.queued = true;
        size++;
    }

    /** The oldest operation that this thread can send. */
    @Nullable
    Operation peek() {
        Lane own = ownLane();
        Operation mine = own == null ? null : own.head;
        Operation any = shared.head;
        return mine == null || (any != null && any.ticket < mine.ticket) ? any : mine;
    }

    /** Removes what {@link #peek} gave. */
    void remove(Operation operation) {
        Lane lane = shared.head == operation ? shared : confined.getOrDefault(Thread.currentThread(), shared);
        lane.unlink(null, operation);
        if (lane != shared && release(lane)) {
            spare = confined.remove(Thread.currentThread());
        }
        size--;
    }

    /** Whether an operation up to {@code ticket} still waits: one that this thread can send, or any of {@code route}. */
    boolean holds(long ticket, @Nullable Route route) {
        Operation oldest = peek();
        if (oldest != null && oldest.ticket <= ticket) {
            return true;
        }
        return route != null
                && !confined.isEmpty()
                && confined.values().stream().anyMatch(lane -> lane.holds(ticket, route));
    }

    void removeAll(Predicate<Operation> which, Consumer<Operation> then) {
        size -= shared.removeAll(which, then);
        for (Lane lane : confined.values()) {
            size -= lane.removeAll(which, then);
        }
        confined.values().removeIf(this::release);
    }

    /** Removes the lanes of threads that have ended, which nobody can send any more. */
    void removeOrphans(BiConsumer<Thread, Operation> then) {
        confined.entrySet().removeIf(entry -> {
            Thread owner = entry.getKey();
            boolean orphaned = !owner.isAlive();
            if (orphaned) {
                size -= entry.getValue().removeAll(_ -> true, operation -> then.accept(owner, operation));
            }
            return orphaned;
        });
    }

    boolean hasLaneOf(Thread thread) {
        return hasConfined() && confined.containsKey(thread);
    }

    boolean hasConfined() {
        return !confined.isEmpty();
    }

    /** Shares the operations that no confined source precedes any more, and returns whether that empties the lane. */
    private boolean release(Lane lane) {
        Operation previous = null;
        for (Operation operation; (operation = lane.head) != null && !Checks.isConfined(operation.source); ) {
            lane.unlink(null, operation);
            shared.insert(previous, operation);
            previous = operation;
        }
        return lane.head == null;
    }

    private @Nullable Lane ownLane() {
        return confined.isEmpty() ? null : confined.get(Thread.currentThread());
    }

    private static final class Lane {
        @Nullable
        Operation head;

        @Nullable
        Operation tail;

        void add(Operation operation) {
            if (tail == null) {
                head = operation;
            } else {
                tail.next = operation;
            }
            tail = operation;
        }

        /** Puts it in the place of its ticket, which is somewhere behind {@code older}. */
        void insert(@Nullable Operation older, Operation operation) {
            Operation previous = older;
            Operation following = older == null ? head : older.next;
            for (; following != null && following.ticket < operation.ticket; following = following.next) {
                previous = following;
            }
            operation.next = following;
            if (previous == null) {
                head = operation;
            } else {
                previous.next = operation;
            }
            if (following == null) {
                tail = operation;
            }
        }

        boolean holds(long ticket, Route route) {
            for (Operation operation = head;
                    operation != null && operation.ticket <= ticket;
                    operation = operation.next) {
                if (operation.route == route) {
                    return true;
                }
            }
            return false;
        }

        void unlink(@Nullable Operation previous, Operation operation) {
            if (previous == null) {
                head = operation.next;
            } else {
                previous.next = operation.next;
            }
            if (tail == operation) {
                tail = previous;
            }
            operation.next = null;
        }

        int removeAll(Predicate<Operation> which, Consumer<Operation> then) {
            int removed = 0;
            Operation previous = null;
            for (Operation operation = head, following; operation != null; operation = following) {
                following = operation.next;
                if (which.test(operation)) {
                    unlink(previous, operation);
                    then.accept(operation);
                    removed++;
                } else {
                    previous = operation;
                }
            }
            return removed;
        }
    }
}
