package dev.transom.transport.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LaunchersTest {
    private static final String SRUN =
            "SLURM_PROCID=1 SLURM_STEP_NUM_TASKS=2 SLURM_NTASKS=64 SLURM_CLUSTER_NAME=c SLURM_JOB_ID=7 SLURM_STEP_ID=3 ";

    @ParameterizedTest
    @CsvSource({
        "PATH=/bin, 0, 1, ''",
        "TRANSOM_RANK=2 TRANSOM_SIZE=3 TRANSOM_JOB=mine, 2, 3, mine",
        "OMPI_COMM_WORLD_RANK=1 OMPI_COMM_WORLD_SIZE=4 PMIX_RANK=1 PMIX_NAMESPACE=prterun-a-9@1, 1, 4, prterun-a-9@1",
        "PMI_RANK=3 PMI_SIZE=4 PMI_JOBID=7.0, 3, 4, 7.0",
        "PMI_RANK=3 PMI_SIZE=4 TRANSOM_JOB=mine, 3, 4, mine",
        SRUN + ", 1, 2, slurm.c.7.3",
        SRUN + "OMPI_COMM_WORLD_RANK=5 OMPI_COMM_WORLD_SIZE=8 PMIX_NAMESPACE=inner, 5, 8, inner",
        SRUN + "TRANSOM_RANK=0 TRANSOM_SIZE=1, 0, 1, ''",
        "SLURM_PROCID=0 SLURM_NTASKS=64 SLURM_JOB_ID=7, 0, 1, ''",
        "SLURM_PROCID=0 SLURM_NTASKS=64 SLURM_STEP_ID=4294967290, 0, 1, ''",
        "JOB_COMPLETION_INDEX=2 TRANSOM_SIZE=4, 2, 4, ''",
    })
    void theInnermostLauncherSaysWhoAProcessIs(String variables, int rank, int size, String job) {
        assertThat(identity(variables)).isEqualTo(new Identity(rank, size, job, null));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "JOB_COMPLETION_INDEX=2 | JOB_COMPLETION_INDEX is set but TRANSOM_SIZE is not",
                "TRANSOM_SIZE=2 | TRANSOM_SIZE is set but TRANSOM_RANK is not",
                "TRANSOM_RANK=one TRANSOM_SIZE=2 | TRANSOM_RANK must be a whole number, not 'one'",
                "PMI_RANK=4 PMI_SIZE=4 | a job of 4 ranks has no rank 4",
                "TRANSOM_RANK=0 TRANSOM_SIZE=5000 | 1 to 4096 ranks, not 5000",
            })
    void variablesThatMakeNoRankAreNamed(String variables, String message) {
        assertThatThrownBy(() -> identity(variables)).hasMessageContaining(message);
    }

    @Test
    void anIdentityComesBackFromItsOwnVariables() {
        Identity identity = new Identity(1, 2, Path.of("/a job"));
        assertThat(Identity.from(identity.toEnvironment())).isEqualTo(identity);
    }

    private static Identity identity(String variables) {
        return Identity.from(Stream.of(variables.split(" "))
                .map(pair -> pair.split("=", 2))
                .map(pair -> Map.entry(pair[0], " " + pair[1] + "\r\n"))
                .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)));
    }
}
