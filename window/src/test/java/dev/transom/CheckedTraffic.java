package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Rounds of every kind of traffic, with results that show an operation lost, repeated or out of order. */
final class CheckedTraffic {
    static final int SMALL_PER_ROUND = 200;

    /** A ticket, the get and put under a lock, a bulk accumulate, a put, its get, and the look at the locked count. */
    static final int OTHER_PER_ROUND = 7;

    private static final long TICKETS = 0;
    private static final long LOCKED = 8;
    private static final long SMALL = 16;
    private static final long SIGNAL = 24;
    private static final long BLOCK = 64;

    private final Communicator world;
    private final Window window;
    private final long[] block;
    private final long[] ones;
    private final long sums;
    private long rounds;

    CheckedTraffic(Communicator world, int blockLongs) {
        this.world = world;
        block = new long[blockLongs];
        ones = new long[blockLongs];
        Arrays.fill(ones, 1);
        sums = BLOCK + (long) blockLongs * Long.BYTES;
        window = world.allocateWindow(2 * sums);
    }

    /** Collective. */
    void run(int count) {
        for (int i = 0; i < count; i++) {
            round();
        }
    }

    private void round() {
        int size = world.size();
        int distance = 1 + (int) (rounds % (size - 1));
        int target = (world.rank() + distance) % size;
        long round = ++rounds;

        long ticket = window.getAndAccumulateLong(0, TICKETS, 1, Op.SUM);
        window.lock(size - 1, LockMode.EXCLUSIVE);
        window.putLong(size - 1, LOCKED, window.getLong(size - 1, LOCKED) + 1);
        window.unlock(size - 1);
        for (int i = 0; i < SMALL_PER_ROUND * size; i++) {
            window.accumulateLong(i % size, SMALL, 1, Op.SUM);
        }
        window.accumulate(target, sums, MemorySegment.ofArray(ones), DataType.LONG, Op.SUM);
        Arrays.setAll(block, i -> round * (world.rank() + 1) + i);
        window.putAndSignal(target, BLOCK, MemorySegment.ofArray(block), SIGNAL, 1, Op.SUM);
        long[] echo = new long[block.length];
        window.get(target, BLOCK, MemorySegment.ofArray(echo));

        assertThat(window.waitUntil(SIGNAL, value -> value >= round)).isEqualTo(round);
        assertOwn(BLOCK, round * (Math.floorMod(world.rank() - distance, size) + 1), 1);
        window.fence();
        assertThat(Arrays.mismatch(echo, block)).as("where the get differs").isNegative();
        assertOwn(sums, round, 0);
        assertThat(window.getLong(world.rank(), SMALL)).isEqualTo(round * size * SMALL_PER_ROUND);
        assertThat(window.getLong(size - 1, LOCKED)).isEqualTo(round * size);
        assertThat(world.allReduce(1L << (ticket - (round - 1) * size), Op.SUM)).isEqualTo((1L << size) - 1);
    }

    private void assertOwn(long offset, long first, long step) {
        MemorySegment memory = window.memory();
        for (int i = 0; i < block.length; i++) {
            long seen = memory.get(JAVA_LONG, offset + (long) i * Long.BYTES);
            if (seen != first + i * step) {
                assertThat(seen).as("long %d from offset %d", i, offset).isEqualTo(first + i * step);
            }
        }
    }
}
