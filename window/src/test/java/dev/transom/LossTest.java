package dev.transom;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.transport.aeron.DatagramTap;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Datagrams are dropped, repeated, reordered and delayed. */
class LossTest {
    private static final int STOCK_SOCKET_BUFFER = 212_992;

    @ParameterizedTest
    @CsvSource({"UDP, AUTOMATIC", "MIXED, AUTOMATIC", "UDP, MANUAL"})
    void resultsAreExactWhenAFifthOfAllDatagramsAreLost(Topology topology, Progress progress) {
        Transom.runLocal(4, topology.config().progress(progress).loss(0.2).build(), world -> {
            new CheckedTraffic(world, 40_000).run(10);
            Statistics counts = world.transom().statistics();
            assertThat(counts.datagramsDropped()).isGreaterThan(counts.datagramsSent() / 10);
            assertThat(world.allReduce(counts.retransmits(), Op.SUM)).isPositive();
        });
    }

    @ParameterizedTest
    @CsvSource({"0", "0.05"})
    void theSocketBuffersOfAStockKernelAreEnough(double loss) {
        Config config = Topology.UDP
                .config()
                .socketBuffer(STOCK_SOCKET_BUFFER)
                .loss(loss)
                .build();
        Transom.runLocal(6, config, world -> new CheckedTraffic(world, 150_000).run(5));
    }

    /** The smallest socket buffer makes datagrams short enough to leave in trains. */
    @Test
    void resultsAreExactWhenDatagramsAreLostFromTrains() {
        Config config = Topology.UDP.config().socketBuffer(1 << 16).build();
        Statistics traffic = TestJob.of(3, config).loss(0.05).run(world -> new CheckedTraffic(world, 150_000).run(5));
        assertThat(traffic.retransmits()).isPositive();
    }

    @ParameterizedTest
    @EnumSource(names = {"UDP", "MIXED"})
    void nothingIsAppliedTwiceOrOutOfOrderWhenDatagramsAre(Topology topology) {
        AtomicBoolean calm = new AtomicBoolean();
        AtomicLong repeated = new AtomicLong();
        AtomicLong delayed = new AtomicLong();
        try (ScheduledExecutorService later = Executors.newSingleThreadScheduledExecutor()) {
            Config.Builder config = topology.config().tap(rank -> {
                SplittableRandom random = new SplittableRandom(rank);
                DatagramTap tap = (to, datagram, wire) -> {
                    int dice = calm.get() ? 9 : random.nextInt(10);
                    if (dice < 4) {
                        ByteBuffer copy = Wires.copyOf(datagram);
                        long delayUs = random.nextInt(dice % 2 == 0 ? 300 : 30_000);
                        var _ = later.schedule(() -> wire.accept(copy), delayUs, MICROSECONDS);
                        (dice < 2 ? delayed : repeated).incrementAndGet();
                    }
                    return dice >= 2;
                };
                return tap;
            });
            Transom.runLocal(4, config.build(), world -> {
                new CheckedTraffic(world, 40_000).run(10);
                // The stragglers must find the sockets open.
                calm.set(true);
                later.schedule(() -> {}, 40_000, MICROSECONDS).get();
            });
        }
        assertThat(repeated).hasValueGreaterThan(100);
        assertThat(delayed).hasValueGreaterThan(100);
    }

    @ParameterizedTest(name = "from rank {0} to rank {1}")
    @CsvSource({"0, 1", "1, 0"})
    void aLostLastRequestOrReplyIsSentAgainAndAppliedOnce(int from, int to) throws Exception {
        Wires wires = new Wires();
        try (FaultyJob job = new FaultyJob(2, wires.between(Topology.UDP))) {
            job.runOthers(world -> {
                Window window = world.allocateWindow(16);
                if (world.rank() == 1) {
                    window.waitUntil(8, done -> done == 1);
                    return;
                }
                for (int i = 0; i < 20; i++) {
                    assertThat(window.getLong(1, 0)).isEqualTo(i);
                    wires.dropNext(from, to);
                    assertThat(window.getAndAccumulateLong(1, 0, 1, Op.SUM)).isEqualTo(i);
                    assertThat(wires.dropped()).isEqualTo(i + 1);
                }
                window.signal(1, 8, 1, Op.REPLACE);
            });
        }
    }

    @Test
    void aLostGoodbyeIsSentAgain() {
        Wires wires = new Wires();
        AtomicLong goodbyes = new AtomicLong();
        wires.drop((from, to, datagram) ->
                from == 1 && Wires.contains(datagram, "has left the job") && goodbyes.incrementAndGet() == 1);
        Transom.runLocal(2, wires.between(Topology.UDP).build(), world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 1) {
                FaultyJob.assertBlames(0, () -> window.waitUntil(0, value -> false));
            }
        });
        assertThat(goodbyes).hasValueGreaterThan(1);
    }
}
