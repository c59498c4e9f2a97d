package dev.transom.stress;

import dev.transom.Config;
import dev.transom.Transom;
import dev.transom.Window;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * A job of three ranks that lasts as long as the JVM, and zeroed cells of rank 0's memory to race on. Rank 2 reaches
 * them directly, and rank 1 over UDP. Thread-safe.
 */
final class Cells {
    /** Longs in a cell. The races are on the last, which a bulk operation reaches well after it has begun. */
    static final int LONGS = 16;

    static final long LAST = (LONGS - 1L) * Long.BYTES;

    /** Far more than jcstress has in use at once. */
    private static final int COUNT = 1 << 16;

    private static final long CELL_BYTES = (long) LONGS * Long.BYTES;
    private static final List<CompletableFuture<Window>> WINDOWS =
            Stream.generate(CompletableFuture<Window>::new).limit(3).toList();
    private static final AtomicLong TAKEN = new AtomicLong();

    private Cells() {}

    static Window owner() {
        return Views.OWNER;
    }

    static Window udp() {
        return Views.UDP;
    }

    static Window direct() {
        return Views.DIRECT;
    }

    /** Returns the offset of a cell. */
    static long take() {
        long offset = TAKEN.getAndIncrement() % COUNT * CELL_BYTES;
        owner().memory().asSlice(offset, CELL_BYTES).fill((byte) 0);
        return offset;
    }

    static MemorySegment filledWith(long value) {
        return MemorySegment.ofArray(
                LongStream.generate(() -> value).limit(LONGS).toArray());
    }

    private static void runJob() {
        try {
            Transom.runLocal(3, Config.builder().simulatedHosts(2).build(), world -> {
                WINDOWS.get(world.rank()).complete(world.allocateWindow(COUNT * CELL_BYTES));
                Thread.sleep(Long.MAX_VALUE);
            });
        } catch (RuntimeException e) {
            WINDOWS.forEach(window -> window.completeExceptionally(e));
        }
    }

    /** Apart from {@link Cells}, so that the ranks can use that class while this one waits for them. */
    private static final class Views {
        static {
            Thread.ofPlatform().daemon().start(Cells::runJob);
        }

        static final Window OWNER = WINDOWS.get(0).join();
        static final Window UDP = WINDOWS.get(1).join();
        static final Window DIRECT = WINDOWS.get(2).join();
    }
}
