package dev.transom.examples.orderbook;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.management.ThreadMXBean;
import dev.transom.Config;
import dev.transom.PeerFailedException;
import dev.transom.Progress;
import dev.transom.RankMain;
import dev.transom.Transport;
import dev.transom.examples.Runs;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class OrderBookTest {
    private static final String SHORT_DAY = "--warmup 100 --orders 1000";

    private static RankMain orderBook(String options) {
        return Runs.with(new OrderBook(), options);
    }

    private static Config manual(Transport transport, double loss) {
        return Runs.config(transport, loss).toBuilder()
                .progress(Progress.MANUAL)
                .build();
    }

    /** Whether the call sends the order or snapshot with that number, counted from 1. */
    private static boolean sends(long number, String method, Object[] arguments) {
        return method.equals("putAndSignal") && (long) arguments[4] == number;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | AUTO | 0    | --orders 1000                    | of 1,000 orders
            2 | AUTO | 0    | --orders 100000 --rate 100000000 | of 100,000 orders
            3 | AUTO | 0    | --orders 5000                    | of 10,000 orders
            8 | AUTO | 0    | --orders 2000                    | of 14,000 orders
            3 | UDP  | 0.05 | --orders 5000                    | of 10,000 orders
            """)
    void everyOrderIsAcknowledgedAndEveryMirrorEqualsTheReplay(
            int ranks, Transport transport, double loss, String options, String timed) {
        assertThat(Runs.output(ranks, manual(transport, loss), orderBook("--warmup 100 " + options)))
                .contains("equal a serial replay", timed, "p99.9 ", "max ")
                .doesNotContain("failed", "credit");
    }

    @Test
    void tradingStopsWhenTheSharedCreditRunsOut() {
        assertThat(Runs.output(3, manual(Transport.AUTO, 0), orderBook("--warmup 0 --credit 15000000")))
                .contains("until the credit ran out")
                .containsPattern("of [23],\\d{3} orders");
    }

    @ParameterizedTest
    @EnumSource
    void aStalledTraderHoldsUpNobody(Transport transport) {
        CountDownLatch otherHasFinished = new CountDownLatch(1);
        // More orders than a ring holds, so the other trader cannot finish unless it is being served.
        RankMain day = orderBook("--warmup 0 --orders 6000 --rate 50000");
        RankMain stalled = Runs.meddled(day, 1, (method, arguments) -> {
            if (sends(50, method, arguments)) {
                otherHasFinished.await();
            }
            return true;
        });
        RankMain watched = Runs.meddled(day, 2, (method, arguments) -> {
            if (sends(6001, method, arguments)) {
                otherHasFinished.countDown();
            }
            return true;
        });

        assertThat(Runs.output(3, manual(transport, 0), world -> (world.rank() == 1 ? stalled : watched).run(world)))
                .contains("of 12,000 orders")
                .doesNotContain("failed");
    }

    @Test
    void aStallCountsAgainstEveryOrderThatItDelays() {
        // All 1,000 orders fall due within 50 ms, so each of them waits 250 ms at least.
        RankMain stalled = Runs.meddled(orderBook("--warmup 0 --orders 1000"), 1, (method, arguments) -> {
            if (sends(1, method, arguments)) {
                Thread.sleep(300);
            }
            return true;
        });

        assertThat(Runs.output(2, manual(Transport.AUTO, 0), stalled)).containsPattern("p50 +[\\d,]*\\d{3},\\d{3}\\.");
    }

    @Test
    void tradersStopWhenTheExchangeFails() {
        RankMain failing = Runs.meddled(orderBook(SHORT_DAY), 0, (method, arguments) -> {
            if (sends(1, method, arguments)) {
                throw new IllegalStateException("out of order");
            }
            return true;
        });

        assertThatThrownBy(() -> Runs.output(2, manual(Transport.AUTO, 0), failing))
                .hasMessageContaining("out of order")
                .satisfies(thrown ->
                        assertThat(thrown.getSuppressed()).singleElement().isInstanceOf(PeerFailedException.class));
    }

    @Test
    void aSnapshotWithOneWrongWordFailsTheAudit() {
        RankMain tearing = Runs.meddled(orderBook(SHORT_DAY), 0, (method, arguments) -> {
            if (method.equals("putAndSignal")) {
                ((MemorySegment) arguments[2]).setAtIndex(JAVA_LONG, Snapshot.DEPTH, Long.MAX_VALUE);
            }
            return true;
        });

        assertThatThrownBy(() -> Runs.output(2, manual(Transport.AUTO, 0), tearing))
                .hasMessageContaining("is torn, or differs from a replay");
    }

    @Test
    void anOrderThatChangesOnItsWayFailsTheAudit() {
        RankMain garbling = Runs.meddled(orderBook(SHORT_DAY), 1, (method, arguments) -> {
            if (sends(50, method, arguments)) {
                int[] fields = ((MemorySegment) arguments[2]).toArray(JAVA_INT);
                fields[fields.length - 1]++;
                arguments[2] = MemorySegment.ofArray(fields);
            }
            return true;
        });

        assertThatThrownBy(() -> Runs.output(2, manual(Transport.AUTO, 0), garbling))
                .hasMessageContaining("does not hold the orders that were sent");
    }

    @Test
    void creditThatWasNeverReservedFailsTheAudit() {
        RankMain cheating = Runs.meddled(orderBook(SHORT_DAY), 1, (method, arguments) -> {
            if (method.equals("getAndAccumulateLong")) {
                arguments[2] = 1L;
            }
            return true;
        });

        assertThatThrownBy(() -> Runs.output(2, manual(Transport.AUTO, 0), cheating))
                .hasMessageContaining("beyond the credit that was reserved");
    }

    @ParameterizedTest
    @EnumSource
    void moreOrdersAllocateNoMore(Transport transport) {
        // The first run also loads classes.
        long _ = bytesAllocated(transport, 50_000);

        // The smallest object has 16 bytes.
        assertThat(bytesAllocated(transport, 200_000) - bytesAllocated(transport, 1000))
                .isLessThan(4 * 200_000);
    }

    @Test
    void theDistributionIsSaved(@TempDir Path folder) throws Exception {
        Path file = Files.writeString(folder.resolve("latency.hgrm"), "an earlier run");

        Runs.output(3, manual(Transport.AUTO, 0), orderBook(SHORT_DAY + " --hgrm " + file));

        assertThat(file).content().doesNotContain("earlier").containsPattern("Total count += +2000]");
    }

    @ParameterizedTest
    @CsvSource({
        "--rate 0, --rate must be from 1",
        "--orders 100000000, --orders must be from 1 to",
        "--hgrm no/such/folder, no such file or directory"
    })
    void badOptionsAreRefused(String options, String complaint) {
        assertThatThrownBy(() -> Runs.output(1, manual(Transport.AUTO, 0), orderBook(options)))
                .hasMessageContaining(complaint);
    }

    private static long bytesAllocated(Transport transport, int orders) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        RankMain day = orderBook("--warmup 0 --rate 500000 --orders " + orders);
        LongAdder bytes = new LongAdder();
        Runs.output(2, manual(transport, 0), world -> {
            bytes.add(-threads.getCurrentThreadAllocatedBytes());
            day.run(world);
            bytes.add(threads.getCurrentThreadAllocatedBytes());
        });
        return bytes.sum();
    }
}
