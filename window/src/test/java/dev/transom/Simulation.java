package dev.transom;

import dev.transom.transport.Frame;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/** One seed's run: the job that it chooses, and what the ranks' models share. */
final class Simulation {
    /** Equal for two runs only if the same frames arrived at the same times. */
    record Outcome(long digest, long endNs, Map<String, Long> counts) {}

    final long seed;
    final SimulatedJob job;
    final List<SimulatedRank> ranks = new ArrayList<>();

    /** Whether transfers and collectives are large enough to use up the credit and to wrap the rings. */
    final boolean heavy;

    final int acts;

    /** Kills, stalls, throws and early returns. Until the first, no call may fail. */
    int mishaps;

    final int maxMishaps;

    private final Map<String, Long> counts = new HashMap<>();
    private final Map<List<?>, Object> models = new HashMap<>();

    private Simulation(long seed) {
        this.seed = seed;
        SplittableRandom random = new SplittableRandom(seed);
        heavy = random.nextInt(100) == 0;
        int size = heavy ? oneOf(random, 2, 3) : oneOf(random, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 6, 9);
        acts = 1 + random.nextInt(3);
        maxMishaps = oneOf(random, 0, 0, 0, 1, 1, 1, 2, 2, 3);
        SimulatedJob.Conditions conditions = new SimulatedJob.Conditions(
                heavy ? oneOf(random, 8160, Frame.MAX_BYTES) : oneOf(random, 128, 200, 512, 1376, 8160),
                oneOf(random, 1, 1, 2, 8, Integer.MAX_VALUE),
                oneOf(random, 5_000, 100_000, 1_000_000),
                true,
                oneOf(random, 0L, (1L << 31) - 5, (1L << 32) - 5));
        int hosts = random.nextInt(4) == 0 ? 1 + random.nextInt(size) : size;
        job = new SimulatedJob(size, hosts, conditions, random);
        for (int rank = 0; rank < size; rank++) {
            ranks.add(new SimulatedRank(this, rank));
        }
    }

    /** Throws an {@link AssertionError} that says how to replay the seed, if a promise is broken. */
    static Outcome run(long seed) {
        Simulation simulation = new Simulation(seed);
        try {
            return simulation.run();
        } catch (AssertionError e) {
            throw new AssertionError(
                    "Seed " + seed + ", " + simulation.ranks.size() + " ranks, at "
                            + simulation.job.clock.nowNs() / 1000
                            + " us: " + e.getMessage() + "\n" + simulation.ranks
                            + "\nReplay it with: mvn test -Dquick -pl window -am"
                            + " '-Dtest=SimulationTest#everySeed*' -Dseed=" + seed,
                    e);
        }
    }

    @SafeVarargs
    static <T> T oneOf(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }

    void count(String event) {
        count(event, 1);
    }

    /** The model that all ranks get who ask with this key. */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
    <T> T shared(List<?> key, Supplier<T> maker) {
        return (T) models.computeIfAbsent(key, _ -> maker.get());
    }

    private Outcome run() {
        job.run(50, rank -> ranks.get(rank).run());
        count("seeds");
        count("seeds with shared memory", job.hosts.areShared() ? 1 : 0);
        count("ranks", ranks.size());
        for (SimulatedNetwork network : job.networks) {
            count("long pauses of a live rank", network.lulls);
            count("frames sent", network.framesSent);
            count("frames refused by a full link", network.framesRefused);
            count("frames lost with their sender", network.framesLost);
        }
        return new Outcome(job.digest.getValue(), job.clock.nowNs(), counts);
    }

    private void count(String event, long times) {
        counts.merge(event, times, Long::sum);
    }
}
