package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.SimulatedJob.Conditions;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Cases that the random programs reach seldom. A seed means another run after any change, so these are scripts. */
class SimulatedScenariosTest {
    private static final Conditions SLOW_AND_ERRATIC = new Conditions(1376, 1, 1_000_000, true, 0);

    @Test
    void aStartEndsWhenItsTargetClosesTheWindowAfterAFailure() {
        SimulatedJob job = new SimulatedJob(3, Conditions.STEADY, new SplittableRandom(0));
        runWithVictim(job, 2, world -> {
            try (Window window = world.allocateWindow(8)) {
                switch (world.rank()) {
                    case 0 -> assertThatThrownBy(() -> window.start(1)).hasMessageContaining("rank 2 threw");
                    case 1 -> assertThatThrownBy(window::fence).hasMessageContaining("rank 2 threw");
                    default -> {
                        job.clock.pause(1_000_000);
                        world.transom().expel("threw");
                        return;
                    }
                }
            }
            assertThat(world.shrink().size()).isEqualTo(2);
        });
    }

    @Test
    void repliesThatWaitForALinkTakeLittleMoreMemoryThanTheyHold() {
        int bytes = InFlight.CREDIT_BYTES;
        Conditions narrow = new Conditions(1376, 1, 1000, false, 0);
        SimulatedJob job = new SimulatedJob(2, narrow, new SplittableRandom(0));
        long before = SimulatedJob.directBytes();
        job.run(
                50,
                rank -> job.join(rank).runAndEnd(world -> {
                    try (Window window = world.allocateWindow(bytes)) {
                        // Requests are small, so all of them arrive long before their replies can leave.
                        window.get(1 - rank, 0, MemorySegment.ofArray(new byte[bytes]));
                        window.fence();
                        assertThat(SimulatedJob.directBytes() - before).isLessThan(4L * bytes);
                    }
                }));
        assertThat(job.networks.getFirst().framesRefused).isPositive();
    }

    private static void runWithVictim(SimulatedJob job, int victim, RankMain main) {
        job.run(50, rank -> {
            try {
                job.join(rank).runAndEnd(main);
            } catch (PeerFailedException e) {
                if (rank != victim) {
                    throw e;
                }
            }
        });
    }
}
