package dev.transom.tools.launch;

import dev.transom.Config;
import java.util.List;

/**
 * How to run a job, whatever its program.
 *
 * @param keepGoing whether the other ranks go on when one fails
 * @param bound whether each rank gets its own share of the cores, if there are enough
 */
public record JobPlan(int ranks, Config config, List<String> jvmOptions, boolean keepGoing, boolean bound) {
    /** Each rank is a JVM on this host, so a slip of the finger could otherwise exhaust it. */
    private static final int MAX_RANKS = 256;

    public JobPlan {
        if (ranks < 1 || ranks > MAX_RANKS) {
            throw new LaunchException("the number of ranks must be from 1 to " + MAX_RANKS + ", not " + ranks);
        }
        for (String option : jvmOptions) {
            // The JVM would take any other word for the main class.
            if (!option.startsWith("-") && !option.startsWith("@")) {
                throw new LaunchException("a JVM option starts with '-', as in -Xmx1g, but '" + option + "' does not");
            }
        }
        jvmOptions = List.copyOf(jvmOptions);
    }
}
