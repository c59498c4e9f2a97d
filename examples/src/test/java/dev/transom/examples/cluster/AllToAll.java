package dev.transom.examples.cluster;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.Op;
import dev.transom.Statistics;
import dev.transom.Transom;
import dev.transom.Window;
import java.io.IOException;
import java.lang.foreign.MemorySegment;

/**
 * A rank that puts text into every window, gets it back, and adds to every counter. It does so twice, and in between
 * waits for its standard input to end.
 */
public final class AllToAll {
    static final String TEXT = "private window bytes";

    private static final int BLOCK_BYTES = 64 << 10;
    private static final int ADDITIONS = 10;

    private AllToAll() {}

    public static void main(String[] args) throws IOException {
        try (Transom transom = Transom.join(Config.defaults());
                Window window =
                        transom.world().allocateWindow(offsetOf(transom.world().size()))) {
            exchange(transom.world(), window, 1);
            System.out.println("halfway");
            System.in.readAllBytes();
            exchange(transom.world(), window, 2);
            Statistics statistics = transom.statistics();
            System.out.println("verified as rank " + transom.world().rank() + " of "
                    + transom.world().size() + ", retransmits " + statistics.retransmits() + ", rejected "
                    + statistics.datagramsRejected());
        }
    }

    private static void exchange(Communicator world, Window window, int round) {
        MemorySegment own = block(world.rank(), round);
        for (int target = 0; target < world.size(); target++) {
            MemorySegment echo = MemorySegment.ofArray(new byte[BLOCK_BYTES]);
            window.put(target, offsetOf(world.rank()), own);
            window.get(target, offsetOf(world.rank()), echo);
            for (int i = 0; i < ADDITIONS; i++) {
                window.getAndAccumulateLong(target, 0, 1, Op.SUM);
            }
            window.flush(target);
            require(echo.mismatch(own) < 0, "the block read back from rank " + target);
        }
        window.fence();
        for (int origin = 0; origin < world.size(); origin++) {
            MemorySegment arrived = window.memory().asSlice(offsetOf(origin), BLOCK_BYTES);
            require(arrived.mismatch(block(origin, round)) < 0, "the block of rank " + origin);
        }
        require(window.memory().get(JAVA_LONG, 0) == (long) round * ADDITIONS * world.size(), "the counter");
        window.fence();
    }

    private static long offsetOf(int origin) {
        return Long.BYTES + (long) origin * BLOCK_BYTES;
    }

    private static MemorySegment block(int origin, int round) {
        String line = TEXT + " of rank " + origin + " in round " + round + "\n";
        return MemorySegment.ofArray(
                        line.repeat(BLOCK_BYTES / line.length() + 1).getBytes(US_ASCII))
                .asSlice(0, BLOCK_BYTES);
    }

    private static void require(boolean right, String what) {
        if (!right) {
            throw new IllegalStateException(what + " is wrong");
        }
    }
}
