package dev.transom;

import dev.transom.transport.host.Gauge;
import dev.transom.transport.host.LiveCounters;
import dev.transom.transport.host.ScratchDirectory;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * What a running rank shows to other processes of its user. Reading it needs nothing from the rank.
 *
 * @param job the directory that the ranks of a {@link Job} share; for a rank that was started otherwise, its own
 * @param publishedAt when the numbers were taken: twenty times a second, while the rank makes progress
 * @param operationsSent as messages, the library's own included. A large transfer counts once for each frame
 * @param bytesSent in frames to other ranks, replies included
 * @param retransmits how often a peer asked for data again
 * @param backPressure how many frames and operations have had to wait for room or credit
 * @param calls the program's transfers on every path, or -1 without {@link Config#countCalls}
 * @param callBytes the data of those, or -1
 * @param waits of up to 16 threads that have waited for more than half a second
 */
public record RankStatus(
        Path job,
        int rank,
        int ranks,
        long pid,
        Instant publishedAt,
        long operationsSent,
        long bytesSent,
        long retransmits,
        long backPressure,
        long calls,
        long callBytes,
        List<Wait> waits) {
    /**
     * One thread's wait.
     *
     * @param what as it would follow "waiting for"
     */
    public record Wait(String what, Instant since) {}

    /** This user's ranks on this host that keep their files in {@link Config#directory}, by job and rank. */
    public static List<RankStatus> ofRunningRanks(Config config) {
        List<RankStatus> found = new ArrayList<>();
        try {
            for (Path job : ScratchDirectory.inUse(config.directory())) {
                for (Path directory : ScratchDirectory.withChildrenInUse(job)) {
                    LiveCounters.read(directory).ifPresent(reading -> found.add(of(job, reading)));
                }
            }
        } catch (IOException e) {
            throw new TransomException("the jobs in " + config.directory() + " cannot be listed: " + e, e);
        }
        found.sort(Comparator.comparing(RankStatus::job).thenComparingInt(RankStatus::rank));
        return List.copyOf(found);
    }

    private static RankStatus of(Path job, LiveCounters.Reading reading) {
        return new RankStatus(
                job,
                (int) reading.get(Gauge.RANK),
                (int) reading.get(Gauge.RANKS),
                reading.get(Gauge.PROCESS),
                Instant.ofEpochMilli(reading.get(Gauge.PUBLISHED_AT)),
                reading.get(Gauge.OPERATIONS_SENT),
                reading.get(Gauge.BYTES_SENT),
                reading.get(Gauge.RETRANSMITS),
                reading.get(Gauge.FRAMES_HELD_BACK) + reading.get(Gauge.OPERATIONS_HELD_BACK),
                reading.get(Gauge.CALLS),
                reading.get(Gauge.CALL_BYTES),
                reading.waits().stream()
                        .map(wait -> new Wait(wait.what(), Instant.ofEpochMilli(wait.sinceMs())))
                        .toList());
    }
}
