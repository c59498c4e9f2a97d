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

    /** A digest of the words at the last look. Other threads read it, and a stale one only wakes this one early. */
    private long seen;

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
        long digest = 0;
        for (int i = 0; i < offsets.length; i++) {
            value = read(requireNonNull(own), offsets[i]);
            digest = digest(digest, value);
            if (requireNonNull(condition).test(value)) {
                index = i;
                return true;
            }
        }
        seen = digest;
        if (failed != null) {
            throw Rank.peerFailed(failed);
        } else if (last != null) {
            throw new PeerFailedException(last.rank(), "every other rank of the window has left the job");
        }
        return false;
    }

    /** The condition is the caller's code, which must run neither on another thread nor under a lock. */
    @Override
    public boolean mayBeMet(long unused) {
        Route route = requireNonNull(own);
        long digest = 0;
        for (long offset : offsets) {
            digest = digest(digest, peek(route, offset));
        }
        return digest != seen;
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

    private static long digest(long before, long word) {
        return Long.rotateLeft((before + word) * 0x9E3779B97F4A7C15L, 29);
    }

    /** Needs the engine's lock. A torn word is good enough, and one that is gone throws. */
    private static long peek(Route route, long offset) {
        Exposure exposure = requireNonNull(route.rank.exposures.get(route.exposure));
        Exposure.Region region = requireNonNull(exposure.find(offset, Long.BYTES));
        return region.memory().load(offset - region.start(), Long.BYTES);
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
