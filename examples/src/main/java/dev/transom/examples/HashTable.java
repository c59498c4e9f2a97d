package dev.transom.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.RankMain;
import dev.transom.Window;
import java.lang.foreign.MemoryLayout;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * A hash table of counts that spans all ranks and takes no lock. The ranks count random keys in it at once, so they race
 * for the same slots. Then they look up every possible key, and compare with a {@link HashMap} that counted them all.
 */
@Command(name = "hashtable", description = "Counts keys in a distributed hash table.", showDefaultValues = true)
public final class HashTable implements RankMain {
    private static final int MAX_KEYS = 1 << 26;

    @Option(names = "--keys", description = "Keys are drawn from 1 to this. The table has twice as many slots.")
    int keys = 30_000;

    @Option(names = "--insertions", description = "Insertions by all ranks together.")
    long insertions = 60_000;

    public static void main(String[] args) {
        Examples.main(new HashTable(), args);
    }

    @Override
    public void run(Communicator world) {
        Examples.requireRange("--keys", keys, 1, MAX_KEYS);
        Examples.requireRange("--insertions", insertions, 1, 1L << 40);
        try (Counts counts = new Counts(world, 2L * keys)) {
            long startNs = System.nanoTime();
            try (ProgressLine progress = new ProgressLine(world, "insertions", insertions)) {
                for (long i = world.rank(); i < insertions; i += world.size()) {
                    progress.update(i);
                    counts.add(keyOfInsertion(i), 1);
                }
            }
            counts.fence();
            double seconds = (System.nanoTime() - startNs) / 1e9;

            Map<Long, Long> expected = new HashMap<>();
            for (long i = 0; i < insertions; i++) {
                expected.merge(keyOfInsertion(i), 1L, Long::sum);
            }
            long right = 0;
            for (long key = 1L + world.rank(); key <= keys; key += world.size()) {
                right += counts.get(key) == expected.getOrDefault(key, 0L) ? 1 : 0;
            }
            Examples.verify(world, right, keys, "keys have another count than in a HashMap");
            Examples.verify(world, counts.slotsUsedHere(), expected.size(), "keys have no slot");
            Examples.report(
                    world,
                    """
                    hashtable: %,d insertions of up to %,d keys on %s
                    verified:  %,d keys have one slot each and the count that a HashMap gives; the others are absent
                    rate:      %,.0f insertions/s
                    """,
                    insertions,
                    keys,
                    Examples.count(world.size(), "rank"),
                    expected.size(),
                    insertions / seconds);
        }
    }

    private long keyOfInsertion(long i) {
        return 1 + new SplittableRandom(i).nextLong(keys);
    }

    /** Open addressing with linear probing. A slot is a key and its count, and slot s lives on rank s mod P. */
    private static final class Counts implements AutoCloseable {
        /** A new window is zeroed, so 0 marks a free slot and cannot be a key. */
        private static final long FREE = 0;

        private static final long SLOT_BYTES = 2 * Long.BYTES;

        private final int ranks;
        private final long slots;
        private final Window window;

        /** Collective. There must be more slots than keys, so that every probe ends. */
        Counts(Communicator world, long slots) {
            this.slots = slots;
            ranks = world.size();
            window = world.allocateWindow(Math.ceilDiv(slots, ranks) * SLOT_BYTES);
        }

        void add(long key, long amount) {
            for (long slot = home(key); ; slot = (slot + 1) % slots) {
                long found = window.compareAndExchangeLong(owner(slot), offset(slot), FREE, key);
                if (found == FREE || found == key) {
                    window.accumulateLong(owner(slot), offset(slot) + Long.BYTES, amount, Op.SUM);
                    return;
                }
            }
        }

        /** The count of {@code key}, or 0. Its reads are atomic, so others may add meanwhile. */
        long get(long key) {
            for (long slot = home(key); ; slot = (slot + 1) % slots) {
                long found = window.getAndAccumulateLong(owner(slot), offset(slot), 0, Op.NO_OP);
                if (found == FREE) {
                    return 0;
                } else if (found == key) {
                    return window.getAndAccumulateLong(owner(slot), offset(slot) + Long.BYTES, 0, Op.NO_OP);
                }
            }
        }

        /** Collective. Completes every rank's additions. */
        void fence() {
            window.fence();
        }

        long slotsUsedHere() {
            return window.memory()
                    .elements(MemoryLayout.sequenceLayout(2, JAVA_LONG))
                    .filter(slot -> slot.get(JAVA_LONG, 0) != FREE)
                    .count();
        }

        private long home(long key) {
            return new SplittableRandom(key).nextLong(slots);
        }

        private int owner(long slot) {
            return (int) (slot % ranks);
        }

        private long offset(long slot) {
            return slot / ranks * SLOT_BYTES;
        }

        @Override
        public void close() {
            window.close();
        }
    }
}
