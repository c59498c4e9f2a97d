package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Runs for ten minutes, or as long as the system property {@code soak.seconds} says. */
@Tag("soak")
@EnabledOnOs(value = OS.LINUX, disabledReason = "it reads the ranks' memory from /proc")
class LossSoakTest {
    private static final int RANKS = 8;
    private static final int SAMPLES = 5;
    private static final int KIB = 1024;

    /** What a rank holds after a collection. */
    private record Footprint(long heapKib, long residentKib, long descriptors) {
        static Footprint now() throws IOException {
            System.gc();
            long heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            try (Stream<String> status = Files.lines(Path.of("/proc/self/status"));
                    Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
                String resident = status.filter(line -> line.startsWith("VmRSS"))
                        .findFirst()
                        .orElseThrow();
                return new Footprint(heap / KIB, Long.parseLong(resident.replaceAll("\\D", "")), open.count());
            }
        }
    }

    enum Program implements RankMain {
        SOAKS;

        @Override
        public void run(Communicator world) throws IOException {
            long spellNs = TimeUnit.SECONDS.toNanos(Long.parseLong(System.getenv("SOAK_SECONDS"))) / SAMPLES;
            CheckedTraffic traffic = new CheckedTraffic(world, 16_000);
            List<Footprint> samples = new ArrayList<>();
            long rounds = 0;
            long windows = 0;
            for (long endNs = System.nanoTime() + spellNs; samples.size() < SAMPLES; endNs += spellNs) {
                do {
                    traffic.run(RANKS - 1);
                    rounds += RANKS - 1;
                    useAWindowOnce(world, ++windows);
                } while (world.allReduce(System.nanoTime() - endNs, Op.MAX) < 0);
                samples.add(Footprint.now());
            }
            Statistics counts = world.transom().statistics();
            IO.println("rank " + world.rank() + ": " + rounds + " rounds, "
                    + rounds * (RANKS * CheckedTraffic.SMALL_PER_ROUND + CheckedTraffic.OTHER_PER_ROUND)
                    + " operations, " + windows + " windows, " + counts + "\n  " + samples);

            assertThat(counts.datagramsDropped()).isGreaterThan(counts.datagramsSent() / 25);
            assertThat(counts.retransmits()).isPositive();
            Footprint warm = samples.getFirst();
            Footprint last = samples.getLast();
            assertThat(last.heapKib).isLessThan(warm.heapKib + KIB);
            assertThat(last.descriptors).isLessThanOrEqualTo(warm.descriptors);
            // The compilers' scratch memory comes and goes.
            assertThat(last.residentKib).isLessThan(warm.residentKib + 48 * KIB);
        }
    }

    @Test
    @Timeout(value = 2, unit = TimeUnit.HOURS)
    void eightProcessesStayExactInFlatMemoryWhileOneDatagramInTwentyIsLost() throws Exception {
        long seconds = Long.getLong("soak.seconds", Duration.ofMinutes(10).toSeconds());
        List<String> prefix = List.of(
                "env", "SOAK_SECONDS=" + seconds, "_JAVA_OPTIONS=-Xmx96m -XX:TieredStopAtLevel=4", "nice", "-n", "19");
        try (FaultyJob job = new FaultyJob(RANKS, Topology.UDP.config().loss(0.05))) {
            List<ChildJvm> ranks = new ArrayList<>();
            while (ranks.size() < RANKS) {
                ranks.add(job.spawn(ranks.size(), Program.SOAKS, prefix));
            }
            for (ChildJvm rank : ranks) {
                IO.print(rank.awaitExit(0));
            }
        }
    }

    private static void useAWindowOnce(Communicator world, long value) {
        try (Window window = world.allocateWindow(64 * KIB)) {
            long[] sent = {value};
            window.put(
                    (world.rank() + 1) % RANKS,
                    0,
                    MemorySegment.ofArray(sent),
                    Request.of(sent, (request, it) -> it[0] = 0));
            window.fence();
            assertThat(sent).containsExactly(0);
            assertThat(window.getLong(world.rank(), 0)).isEqualTo(value);
        }
    }
}
