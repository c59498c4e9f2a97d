package dev.transom.transport.join;

import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Which rank of which job a process is.
 *
 * @param job a name that no other running job of this user has, or else empty
 * @param jobDirectory where the ranks meet, if Transom's own launcher started them
 */
public record Identity(
        int rank, int size, String job, @Nullable Path jobDirectory) {
    public static final int MAX_RANKS = 4096;

    static final String RANK = "TRANSOM_RANK";
    static final String SIZE = "TRANSOM_SIZE";
    static final String JOB = "TRANSOM_JOB";
    static final String JOB_DIRECTORY = "TRANSOM_JOB_DIRECTORY";

    public static final Set<String> VARIABLES = Set.of(RANK, SIZE, JOB, JOB_DIRECTORY);

    private static final int MAX_NAME_LENGTH = 1000;

    public Identity {
        requireSize(size);
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("a job of " + size + " ranks has no rank " + rank);
        }
        if (job.length() > MAX_NAME_LENGTH) {
            throw new IllegalArgumentException("a job's name has at most " + MAX_NAME_LENGTH + " characters");
        }
    }

    /** A rank of a job that Transom's own launcher starts. */
    public Identity(int rank, int size, @Nullable Path jobDirectory) {
        this(rank, size, "", jobDirectory);
    }

    public static void requireSize(int size) {
        if (size < 1 || size > MAX_RANKS) {
            throw new IllegalArgumentException("a job has 1 to " + MAX_RANKS + " ranks, not " + size);
        }
    }

    /** A process that no launcher or scheduler started is a job of one. */
    public static Identity from(Map<String, String> environment) {
        return new Launchers(environment).identity();
    }

    public Map<String, String> toEnvironment() {
        return Map.of(
                RANK,
                Integer.toString(rank),
                SIZE,
                Integer.toString(size),
                JOB,
                job,
                JOB_DIRECTORY,
                jobDirectory == null ? "" : jobDirectory.toString());
    }
}
