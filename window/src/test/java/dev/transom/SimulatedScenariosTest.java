package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.SimulatedJob.Conditions;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Cases that the random programs reach seldom. A seed means another run after any change, so these are scripts. */
class SimulatedScenariosTest {
    private static final Conditions SLOW_AND_ERRATIC = new Conditions(1376, 1, 1_000_000, true, 0);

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
}
