package dev.transom.examples;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.RankMain;
import dev.transom.Window;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * RandomAccess of the HPC Challenge. A table of N words starts as table[i] = i, and each number x of a pseudo-random
 * sequence is XORed into table[x mod N].
 *
 * <p>Word i lives on rank i mod P. Each rank takes a stretch of the sequence, and issues one accumulate for each number:
 * gathering them into datagrams is the library's job. Accumulates are atomic, so the check allows no error at all.
 */
@Command(name = "randomaccess", description = "Scattered atomic updates of a table.", showDefaultValues = true)
public final class RandomAccess implements RankMain {
    private static final int MAX_SCALE = 40;
    private static final long MAX_UPDATES = 1L << 44;
    private static final int BATCH = 1024;

    @Option(names = "--scale", description = "The table has 2^scale words.")
    int scale = 22;

    @Option(names = "--updates", description = "Updates by all ranks together. The default is four a word.")
    @Nullable
    Long updates;

    @Option(
            names = "--warmup",
            description = "Updates before those, while the JIT compiles. Their second half undoes the first.")
    long warmup;

    public static void main(String[] args) {
        Examples.main(new RandomAccess(), args);
    }

    @Override
    public void run(Communicator world) {
        Examples.requireRange("--scale", scale, 0, MAX_SCALE);
        long words = 1L << scale;
        long total = updates == null ? 4 * words : updates;
        Examples.requireRange("--updates", total, 1, MAX_UPDATES);
        Examples.requireRange("--warmup", warmup, 0, MAX_UPDATES);
        int rank = world.rank();
        int ranks = world.size();
        long ownWords = Math.ceilDiv(words - rank, ranks);
        try (Window table = world.allocateWindow(ownWords * Long.BYTES)) {
            MemorySegment own = table.memory();
            for (long i = 0; i < ownWords; i++) {
                own.setAtIndex(JAVA_LONG, i, i * ranks + rank);
            }
            table.fence();

            applyAll(world, table, warmup / 2);
            applyAll(world, table, warmup / 2);

            long startNs = System.nanoTime();
            applyAll(world, table, total);
            double seconds = (System.nanoTime() - startNs) / 1e9;

            undo(world, own, total);
            long restored = 0;
            for (long i = 0; i < ownWords; i++) {
                restored += own.getAtIndex(JAVA_LONG, i) == i * ranks + rank ? 1 : 0;
            }
            Examples.verify(world, restored, words, "words are not restored by a replay");
            Examples.report(world, """
                    randomaccess: %,d updates of 2^%d words on %s
                    verified:     a replay restores all %,d words
                    rate:         %,.2f million updates/s
                    """, total, scale, Examples.count(ranks, "rank"), words, total / seconds / 1e6);
        }
    }

    /** Collective. Applies the first {@code total} numbers of the sequence. */
    private void applyAll(Communicator world, Window table, long total) {
        long first = total * world.rank() / world.size();
        long share = total * (world.rank() + 1) / world.size() - first;
        try (ProgressLine progress = new ProgressLine(world, "updates", share)) {
            long x = numberAt(first);
            for (long done = 0; done < share; done += BATCH) {
                progress.update(done);
                x = update(table, world.size(), x, (int) Math.min(BATCH, share - done));
            }
        }
        table.fence();
    }

    /** Applies the {@code count} numbers that follow {@code x}, and returns the last. */
    private long update(Window table, int ranks, long x, int count) {
        for (int i = 0; i < count; i++) {
            x = next(x);
            long word = wordOf(x);
            table.accumulateLong((int) (word % ranks), word / ranks * Long.BYTES, x, Op.BIT_XOR);
        }
        return x;
    }

    /** Walks the whole sequence without the library, and XORs out again what fell on this rank. */
    private void undo(Communicator world, MemorySegment own, long total) {
        int rank = world.rank();
        int ranks = world.size();
        long x = 1;
        for (long i = 0; i < total; i++) {
            x = next(x);
            long word = wordOf(x);
            if (word % ranks == rank) {
                own.setAtIndex(JAVA_LONG, word / ranks, own.getAtIndex(JAVA_LONG, word / ranks) ^ x);
            }
        }
    }

    private long wordOf(long x) {
        return x & ((1L << scale) - 1);
    }

    private static long next(long x) {
        return (x << 1) ^ ((x >> 63) & 7);
    }

    /** Jumps n steps from 1. A step multiplies a polynomial over GF(2) by its variable, so this is a power. */
    private static long numberAt(long n) {
        if (n == 0) {
            return 1;
        }
        long root = numberAt(n / 2);
        long square = 0;
        for (int bit = Long.SIZE - 1; bit >= 0; bit--) {
            square = next(square) ^ (((root >>> bit) & 1) * root);
        }
        return n % 2 == 0 ? square : next(square);
    }
}
