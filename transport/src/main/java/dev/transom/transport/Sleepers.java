package dev.transom.transport;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The threads of a rank that are asleep in a wait. Needs the engine's lock, except where stated. */
final class Sleepers {
    /** One thread's sleep. Reused. */
    static final class Sleep {
        private @Nullable Thread thread;
        private @Nullable Condition condition;
        private long argument;
        private boolean mayDrive;

        /** Its place in the list, or -1 once it has been woken. */
        private int index;
    }

    private final Engine.Client client;
    private final ArrayList<Sleep> sleeps = new ArrayList<>();
    private final ArrayDeque<Sleep> spare = new ArrayDeque<>();
    private volatile int count;

    Sleepers(Engine.Client client) {
        this.client = client;
    }

    /** Thread-safe. */
    int count() {
        return count;
    }

    Sleep begin(Condition condition, long argument, boolean mayDrive) {
        Sleep sleep = spare.isEmpty() ? new Sleep() : spare.removeLast();
        sleep.thread = Thread.currentThread();
        sleep.condition = condition;
        sleep.argument = argument;
        sleep.mayDrive = mayDrive;
        sleep.index = sleeps.size();
        sleeps.add(sleep);
        count = sleeps.size();
        return sleep;
    }

    /** Returns whether the thread was woken. */
    boolean end(Sleep sleep) {
        boolean woken = sleep.index < 0;
        if (!woken) {
            remove(sleep);
        }
        sleep.thread = null;
        sleep.condition = null;
        spare.add(sleep);
        return woken;
    }

    /** Wakes them all, or only those that have something to do: a wake-up costs a thousand times as much as a look. */
    void wake(boolean all) {
        for (int i = sleeps.size() - 1; i >= 0; i--) {
            Sleep sleep = sleeps.get(i);
            if (all || isDue(sleep)) {
                wake(sleep);
            }
        }
    }

    /** Wakes one that may drive the engine, if there is one. */
    void wakeDriver() {
        for (int i = 0; i < sleeps.size(); i++) {
            Sleep sleep = sleeps.get(i);
            if (sleep.mayDrive) {
                wake(sleep);
                return;
            }
        }
    }

    private void wake(Sleep sleep) {
        remove(sleep);
        LockSupport.unpark(sleep.thread);
    }

    private boolean isDue(Sleep sleep) {
        try {
            return requireNonNull(sleep.condition).mayBeMet(sleep.argument)
                    || client.hasWorkFor(requireNonNull(sleep.thread));
        } catch (RuntimeException neverMet) {
            return true;
        }
    }

    private void remove(Sleep sleep) {
        Sleep last = sleeps.removeLast();
        if (last != sleep) {
            last.index = sleep.index;
            sleeps.set(last.index, last);
        }
        sleep.index = -1;
        count = sleeps.size();
    }
}
