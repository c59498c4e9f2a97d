package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Condition;
import dev.transom.transport.host.Departure;
import java.util.Arrays;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/** One thread's wait for words of its rank's own memory. Reusable; not thread-safe. */
final class WordWait implements Condition {
    private static final Action READ = Action.of(Action.Kind.FETCH, DataType.LONG, Op.NO_OP);

    private final long[] single = new long[1];
    private long[] offsets = single;
    private @Nullable Group group;
    private @Nullable Route own;
    private @Nullable LongPredicate condition;

    /** The index of the word that met the condition, or -1 if the time ran out. */
    int index;

    long value;

    /** Waits for the words at {@code several}, or else for the one at {@code offset}. The result lasts until the thread's next wait. */
    static WordWait await(
            Group group, Route own, long offset, long @Nullable [] several, LongPredicate condition, long timeoutNs) {
        group.rank.callbacks.requireOutside("waitUntil");
        Caller.Spare<WordWait> spare = Caller.current().wordWait;
        WordWait wait = spare.take();
        if (wait == null) {
            wait = new WordWait();
        }
        wait.single[0] = offset;
        wait.offsets = several == null ? wait.single : several;
        wait.group = group;
        wait.own = own;
        wait.condition = requireNonNull(condition, "condition");
        wait.check(own);
        own.settleBurst();
        group.rank.await(wait, 0, timeoutNs, true);
        wait.group = null;
        wait.own = null;
        wait.condition = null;
        spare.giveBack(wait);
        return wait;
    }

    @Override
    public boolean isMet(long unused) {
        // A word that met the condition at an earlier look may have changed back.
        index = -1;
        // A rank's last signal arrives before the news that it has left, so look in the opposite order.
        Departure failed = requireNonNull(group).firstFailure();
        Departure last = group.lastOfTheOthers();
        for (int i = 0; i < offsets.length; i++) {
            value = read(requireNonNull(own), offsets[i]);
            if (requireNonNull(condition).test(value)) {
                index = i;
                return true;
            }
        }
        if (failed != null) {
            throw Rank.peerFailed(failed);
        } else if (last != null) {
            throw new PeerFailedException(last.rank(), "every other rank of the window has left the job");
        }
        return false;
    }

    @Override
    public String describe(long unused) {
        return "a change to the longs at offsets " + Arrays.toString(offsets) + " of its own window";
    }

    private void check(Route route) {
        if (offsets.length == 0) {
            throw new IllegalArgumentException("there must be at least one offset to wait on");
        }
        for (long offset : offsets) {
            route.checkTarget(READ, offset, Long.BYTES, Long.BYTES, 0);
        }
    }

    private static long read(Route route, long offset) {
        route.requireOpen();
        WindowMemory memory = route.memory;
        // Only an aligned word of memory is sure to be read whole without its stripe lock.
        return memory != null && memory.segment.address() % Long.BYTES == 0
                ? memory.load(offset, Long.BYTES)
                : route.fetchScalar(offset, 0, DataType.LONG, Long.BYTES, Op.NO_OP, "waitUntil");
    }
}
