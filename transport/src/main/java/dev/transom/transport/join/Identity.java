package dev.transom.transport.join;

import dev.transom.transport.TransportException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Which rank of which job a process is.
 *
 * @param jobDirectory where the ranks meet; a job of one needs none
 */
public record Identity(int rank, int size, @Nullable Path jobDirectory) {
    public static final int MAX_RANKS = 4096;

    private static final String RANK = "TRANSOM_RANK";
    private static final String SIZE = "TRANSOM_SIZE";
    private static final String JOB = "TRANSOM_JOB";

    public Identity {
        requireSize(size);
        if (rank < 0 || rank >= size) {
            throw new IllegalArgumentException("a job of " + size + " ranks has no rank " + rank);
        }
    }

    public static void requireSize(int size) {
        if (size < 1 || size > MAX_RANKS) {
            throw new IllegalArgumentException("a job has 1 to " + MAX_RANKS + " ranks, not " + size);
        }
    }

    /** With none of the variables set, the process is a job of one. */
    public static Identity from(Map<String, String> environment) {
        if (!environment.containsKey(RANK) && !environment.containsKey(SIZE)) {
            return new Identity(0, 1, null);
        }
        int size = number(environment, SIZE);
        return new Identity(number(environment, RANK), size, size == 1 ? null : Path.of(text(environment, JOB)));
    }

    public Map<String, String> toEnvironment() {
        return Map.of(RANK, Integer.toString(rank), SIZE, Integer.toString(size), JOB, String.valueOf(jobDirectory));
    }

    private static String text(Map<String, String> environment, String name) {
        String value = environment.getOrDefault(name, "").strip();
        if (value.isEmpty()) {
            throw new TransportException(name + " is not set. A rank needs " + RANK + ", " + SIZE + " and " + JOB);
        }
        return value;
    }

    private static int number(Map<String, String> environment, String name) {
        try {
            return Integer.parseInt(text(environment, name));
        } catch (NumberFormatException e) {
            throw new TransportException(name + " must be a whole number, not '" + environment.get(name) + "'", e);
        }
    }
}
