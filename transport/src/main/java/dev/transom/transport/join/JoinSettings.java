package dev.transom.transport.join;

import dev.transom.transport.aeron.DatagramTap;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a rank brings to its job.
 *
 * @param directory where it keeps its shared memory
 * @param simulatedHosts into how many pretend hosts the ranks of a machine are dealt
 * @param annexBytes the shared memory that the first communicator needs
 */
public record JoinSettings(
        Path directory,
        int simulatedHosts,
        boolean background,
        Duration joinTimeout,
        Duration failureTimeout,
        int socketBufferBytes,
        long annexBytes,
        long firstSequence,
        @Nullable DatagramTap tap,
        ClusterSettings cluster) {}
