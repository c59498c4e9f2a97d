package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.SimulatedJob.Conditions;
import java.lang.management.ManagementFactory;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Every frame takes the same time and computing takes none, so the time of a call counts its rounds. */
class SimulatedScaleTest {
    private static final Conditions CONDITIONS = Conditions.STEADY;

    @Test
    void sixtyFourRanksNeedLogarithmicRoundsAndLinks() {
        joinAndCreateWindow(64);
    }

    /** Needs 5 GB of heap. */
    @Test
    @Tag("soak")
    @Timeout(600)
    void aThousandRanksNeedLogarithmicRoundsAndLinks() {
        joinAndCreateWindow(1024);
    }

    private static void joinAndCreateWindow(int ranks) {
        int log = Group.rounds(ranks);
        long bytesBefore = usedBytes();
        SimulatedJob job = new SimulatedJob(ranks, CONDITIONS, new SplittableRandom(0));
        Stage join = new Stage(job, "join", log, bytesBefore);
        Stage barrier = new Stage(job, "barrier", log, bytesBefore);
        // Two all-gathers, each with its opening in which the ranks compare their calls, and a barrier.
        Stage creation = new Stage(job, "allocateWindow", 5 * log, bytesBefore);
        Stage fence = new Stage(job, "put and fence", log + 1, bytesBefore);
        job.run(
                550,
                rank -> job.join(rank).runAndEnd(world -> {
                    join.end();
                    world.barrier();
                    barrier.end();
                    try (Window window = world.allocateWindow(Long.BYTES)) {
                        creation.end();
                        window.putLong((rank + 1) % ranks, 0, rank + 1);
                        window.fence();
                        assertThat(window.memory().get(JAVA_LONG, 0)).isEqualTo(rank == 0 ? ranks : rank);
                        fence.end();
                    }
                }));
        assertThat(fence.arrived).isEqualTo(ranks);
        // Acknowledgements go back the way that signals came.
        assertThat(job.networks).allMatch(network -> network.partners() < 2L * log);
    }

    private static long usedBytes() {
        // Direct buffers are freed some time after the collection that finds them dead.
        long directBytes;
        do {
            directBytes = SimulatedJob.directBytes();
            System.gc();
        } while (directBytes != SimulatedJob.directBytes());
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() + directBytes;
    }

    /** Measures one call. All ranks begin the next at the same moment. */
    private static final class Stage {
        private static final long PERIOD_NS = 10_000_000;

        private final SimulatedJob job;
        private final String name;
        private final int maxRounds;
        private final long bytesBefore;
        private int arrived;

        Stage(SimulatedJob job, String name, int maxRounds, long bytesBefore) {
            this.job = job;
            this.name = name;
            this.maxRounds = maxRounds;
            this.bytesBefore = bytesBefore;
        }

        void end() {
            long tookNs = job.clock.nowNs() % PERIOD_NS;
            int ranks = job.networks.size();
            if (++arrived == ranks) {
                long rounds = tookNs / CONDITIONS.latencyNs();
                long links = job.networks.stream()
                        .mapToLong(network -> network.counts().links())
                        .max()
                        .orElseThrow();
                System.out.printf(
                        "%,d ranks, %s: %d rounds; a rank has at most %d links, and %,d KiB of heap and frames%n",
                        ranks, name, rounds, links, (usedBytes() - bytesBefore) / ranks / 1024);
                assertThat(rounds).as(name).isBetween((long) Group.rounds(ranks), (long) maxRounds);
                assertThat(links).as(name).isLessThanOrEqualTo(Group.rounds(ranks) + 1);
            }
            job.clock.pause(PERIOD_NS - tookNs);
        }
    }
}
