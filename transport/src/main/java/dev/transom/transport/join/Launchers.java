package dev.transom.transport.join;

import static dev.transom.transport.join.Identity.JOB;
import static dev.transom.transport.join.Identity.JOB_DIRECTORY;
import static dev.transom.transport.join.Identity.RANK;
import static dev.transom.transport.join.Identity.SIZE;

import dev.transom.transport.TransportException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Reads a process's identity from the variables that its launcher has set. */
final class Launchers {
    /** These give a rank but no size: a Kubernetes Indexed Job, MPICH with -pmi-port, and other PMIx launchers. */
    private static final List<String> BARE_RANKS = List.of("JOB_COMPLETION_INDEX", "PMI_ID", "PMIX_RANK");

    private final Map<String, String> environment;

    Launchers(Map<String, String> environment) {
        this.environment = environment;
    }

    /** Launchers nest, as mpiexec does in a Slurm allocation, and the variables of the outer one stay. So order counts. */
    Identity identity() {
        if (isSet(RANK)) {
            Path directory = isSet(JOB_DIRECTORY) ? Path.of(text(JOB_DIRECTORY)) : null;
            return new Identity(number(RANK, SIZE), number(SIZE, RANK), text(JOB), directory);
        } else if (isSet("OMPI_COMM_WORLD_RANK")) {
            return from("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", () -> text("PMIX_NAMESPACE"));
        } else if (isSet("PMI_RANK")) {
            return from("PMI_RANK", "PMI_SIZE", () -> hydraAddress().orElse(text("PMI_JOBID")));
        } else if (isSlurmTask()) {
            return from(
                    "SLURM_PROCID",
                    "SLURM_STEP_NUM_TASKS",
                    () -> String.join(
                            ".", "slurm", text("SLURM_CLUSTER_NAME"), text("SLURM_JOB_ID"), text("SLURM_STEP_ID")));
        }
        for (String rank : BARE_RANKS) {
            if (isSet(rank)) {
                return from(rank, SIZE, () -> "");
            }
        }
        return isSet(SIZE) ? from(RANK, SIZE, () -> "") : new Identity(0, 1, null);
    }

    private Identity from(String rank, String size, Supplier<String> job) {
        return new Identity(number(rank, size), number(size, rank), isSet(JOB) ? text(JOB) : job.get(), null);
    }

    /** A batch script or interactive shell has a SLURM_PROCID too, but no step, or one numbered just below 2^32. */
    private boolean isSlurmTask() {
        return isSet("SLURM_PROCID") && text("SLURM_STEP_ID").matches("\\d{1,9}");
    }

    /** MPICH names the job in no variable, but gives its proxy on each host the address where mpiexec listens. */
    private static Optional<String> hydraAddress() {
        for (Optional<ProcessHandle> process = ProcessHandle.current().parent();
                process.isPresent();
                process = process.get().parent()) {
            List<String> arguments = List.of(process.get().info().arguments().orElse(new String[0]));
            int option = arguments.indexOf("--control-port");
            if (option >= 0 && option + 1 < arguments.size()) {
                return Optional.of("hydra." + arguments.get(option + 1));
            }
        }
        return Optional.empty();
    }

    private boolean isSet(String name) {
        return !text(name).isEmpty();
    }

    private String text(String name) {
        return environment.getOrDefault(name, "").strip();
    }

    private int number(String name, String companion) {
        if (!isSet(name)) {
            throw new TransportException(companion + " is set but " + name + " is not, and a rank needs both");
        }
        try {
            return Integer.parseInt(text(name));
        } catch (NumberFormatException e) {
            throw new TransportException(name + " must be a whole number, not '" + text(name) + "'", e);
        }
    }
}
