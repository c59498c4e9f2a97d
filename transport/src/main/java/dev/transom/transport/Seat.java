package dev.transom.transport;

import dev.transom.transport.host.Host;
import java.time.Duration;

/**
 * A rank's place in a job that has met: all that an {@link Engine} runs on.
 *
 * @param crowded whether this machine has more ranks than cores, so that spinning only delays the rank waited for
 * @param background whether a thread makes progress while the application does not
 * @param firstSequence where counters start; tests put it just below a power of two
 */
public record Seat(
        int rank,
        RankDirectory directory,
        Network network,
        Host host,
        boolean crowded,
        boolean background,
        Duration failureTimeout,
        long firstSequence) {
    public int ranks() {
        return directory.ranks();
    }
}
