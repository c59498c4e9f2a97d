package dev.transom.transport.join;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * How a rank finds and trusts ranks on other hosts.
 *
 * @param coordinator where rank 0 waits; without it, the ranks look in {@code meetingDirectory}
 * @param encryptsBetweenHosts whether a job on several hosts encrypts its datagrams
 * @param encryptsOnLoopback whether a job on one host does
 */
public record ClusterSettings(
        @Nullable CoordinatorAddress coordinator,
        Path meetingDirectory,
        @Nullable Path secretFile,
        Interfaces interfaces,
        Ports ports,
        boolean encryptsBetweenHosts,
        boolean encryptsOnLoopback) {}
