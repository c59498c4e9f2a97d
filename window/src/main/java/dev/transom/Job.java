package dev.transom;

import dev.transom.transport.host.ScratchDirectory;
import dev.transom.transport.join.Identity;
import dev.transom.transport.join.Joining;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.agrona.CloseHelper;

/**
 * A job that is about to start on this host, for programs that start ranks themselves. Thread-safe.
 *
 * <p>Start each process with its {@link #environment}, and close this when all have ended.
 */
public final class Job implements AutoCloseable {
    private final int ranks;
    private final Config config;
    private final ScratchDirectory directory;

    private Job(int ranks, Config config, ScratchDirectory directory) {
        this.ranks = ranks;
        this.directory = directory;
        this.config = config.toBuilder().directory(directory.path()).build();
    }

    /** Makes the job's owner-only directory with a new secret in it, and deletes those that killed jobs left beside it. */
    public static Job create(int ranks, Config config) {
        Identity.requireSize(ranks);
        ScratchDirectory directory = null;
        try {
            directory = ScratchDirectory.create(config.directory());
            Joining.prepare(directory.path());
            return new Job(ranks, config, directory);
        } catch (IOException e) {
            CloseHelper.close(directory);
            throw new TransomException(
                    "the job's directory could not be made in " + config.directory() + ": "
                            + (e.getClass() == IOException.class
                                    ? e.getMessage()
                                    : e + ". Set transom.directory to a folder that has room and is writable"),
                    e);
        }
    }

    /** The variables that make a process that calls {@link Transom#run} this rank, with this job's settings. */
    public Map<String, String> environment(int rank) {
        Map<String, String> variables = new HashMap<>(config.toEnvironment());
        variables.putAll(identity(rank).toEnvironment());
        return Map.copyOf(variables);
    }

    /** Where the ranks meet and keep their shared memory. */
    public Path directory() {
        return directory.path();
    }

    /** Whether the rank has begun to join. If it ends before that, the others wait for it until their timeout. */
    public boolean hasArrived(int rank) {
        return Joining.hasArrived(directory(), identity(rank));
    }

    /** Deletes the directory and all that is in it. */
    @Override
    public void close() {
        directory.close();
    }

    Identity identity(int rank) {
        return new Identity(rank, ranks, directory.path());
    }

    Config config() {
        return config;
    }
}
