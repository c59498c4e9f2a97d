package dev.transom;

import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.SimulatedJob.Conditions;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SimulationTest {
    @Test
    void everySeedKeepsThePromises() {
        Long replayed = Long.getLong("seed");
        if (replayed != null) {
            System.out.println(Simulation.run(replayed));
            return;
        }
        assertThat(run(0, 500))
                .containsKeys(
                        "kills",
                        "stalls past the timeout",
                        "throws",
                        "early returns",
                        "shrinks that had to be repeated",
                        "warnings of a lost lock holder",
                        "refusals by withdrawn memory",
                        "callbacks on the second thread")
                .allSatisfy((event, count) -> assertThat(count).as(event).isPositive());
    }

    @Test
    @Tag("soak")
    @Timeout(value = 2, unit = HOURS)
    void manySeedsKeepThePromises() {
        run(Long.getLong("firstSeed", 0), Long.getLong("seeds", 100_000))
                .forEach((event, count) -> System.out.printf("%,14d  %s%n", count, event));
    }

    @Test
    void aSeedReplaysFrameForFrame() {
        for (long seed = 0; seed < 60; seed++) {
            Simulation.Outcome first = Simulation.run(seed);
            assertThat(Simulation.run(seed + 1)).isNotEqualTo(first);
            assertThat(Simulation.run(seed)).as("seed " + seed).isEqualTo(first);
        }
    }

    @Test
    void aHangIsReportedWithWhereEachRankWaits() {
        SimulatedJob job = new SimulatedJob(2, Conditions.STEADY, new SplittableRandom(0));
        assertThatThrownBy(() -> job.run(
                        50,
                        rank -> job.join(rank)
                                .runAndEnd(world -> world.allocateWindow(8).start(1 - rank))))
                .hasMessageContainingAll("the job hangs", "rank 0:", "rank 1:", "Epochs.java");
    }

    private static Map<String, Long> run(long firstSeed, long seeds) {
        Map<String, Long> counts = new TreeMap<>();
        for (long seed = firstSeed; seed < firstSeed + seeds; seed++) {
            Simulation.run(seed).counts().forEach((event, count) -> counts.merge(event, count, Long::sum));
            if (seed % 1000 == 999) {
                // Only a collection unmaps the ranks' pages, and a large heap seldom needs one.
                System.gc();
            }
        }
        return counts;
    }
}
