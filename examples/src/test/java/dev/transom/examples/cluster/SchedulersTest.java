package dev.transom.examples.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Jobs under the real launchers, with no setting of Transom's. {@code .ci/run} installs them. */
@Tag("cluster")
class SchedulersTest {
    private static final String STENCIL = "stencil --size 104 --iterations 9";
    private static final Map<String, String> AS_ROOT =
            Map.of("OMPI_ALLOW_RUN_AS_ROOT", "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"openmpi, --oversubscribe -n 4", "mpich, -n 4"})
    void mpiexecRunsAJobOnOneHost(String library, String options) throws Exception {
        try (Lab lab = new Lab(folder, 1, 1500)) {
            assertVerifiedOnFourRanks(mpiexec(lab, lab.host(0), library, options));
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "openmpi | --mca plm_rsh_agent ./remote-shell --bind-to none --host host0:2,host1:2 -n 4",
                "mpich | -launcher rsh -launcher-exec ./remote-shell -hosts host0,host1 -n 4"
            })
    void mpiexecRunsAJobOnHostsThatShareAHomeDirectory(String library, String options) throws Exception {
        try (Lab lab = new Lab(folder, 2, 1500)) {
            StringBuilder shell = new StringBuilder("#!/bin/sh\nhost=$1; shift\n");
            for (Lab.Host host : lab.hosts()) {
                shell.append(
                        "[ $host != %s ] || exec %s sh -c \"$*\"\n".formatted(host.name, String.join(" ", host.entry)));
                host.filter("iif eth0 meta l4proto udp counter comment \"datagrams\"");
            }
            Files.setPosixFilePermissions(
                    Files.writeString(folder.resolve("remote-shell"), shell + "exit 1\n"),
                    PosixFilePermissions.fromString("rwx------"));

            assertVerifiedOnFourRanks(mpiexec(lab, lab.login, library, options.replace("./", folder + "/")));
            assertThat(lab.host(1).counted("datagrams")).isPositive();
        }
    }

    @Test
    void slurmRunsAJobWithSrunAndWithTheShippedScript() throws Exception {
        try (Lab lab = new Lab(folder, 1, 1500)) {
            Lab.Host node = lab.host(0);
            Map<String, String> slurm =
                    Map.of("SLURM_CONF", configureSlurm(node).toString(), "TRANSOM", lab.transom);
            node.start(slurm, "slurmctld", "-D").awaitOutput("Running as primary controller");
            node.start(slurm, "slurmd", "-D").awaitOutput("slurmd started");

            assertVerifiedOnFourRanks(node.start(slurm, words("srun -n 4", lab.transom, "exec", STENCIL))
                    .finish(0));

            Files.copy(Installation.PROJECT.resolve("docs/clusters/transom.sbatch"), folder.resolve("transom.sbatch"));
            Files.delete(folder.resolve(".transom/secret"));
            node.start(slurm, words("sbatch --nodes=1 --output=batch.txt transom.sbatch", STENCIL))
                    .finish(0);
            // sbatch --wait looks ever more rarely.
            String untilEnded = "until scontrol show job 2 | grep -E 'JobState=(COMPLETED|FAILED)'; do sleep 0.1; done";
            assertThat(node.start(slurm, "sh", "-c", untilEnded).finish(0)).contains("COMPLETED");
            assertVerifiedOnFourRanks(Files.readString(folder.resolve("batch.txt")));
            assertThat(folder.resolve(".transom/secret"))
                    .as("the script brings its own")
                    .doesNotExist();
        }
    }

    /** One node that claims four cores. Nobody else can reach its network, so it needs no MUNGE. */
    private Path configureSlurm(Lab.Host node) throws Exception {
        Path state = Files.createDirectory(folder.resolve("slurm"));
        return Files.writeString(folder.resolve("slurm.conf"), """
                ClusterName=lab
                SlurmctldHost=%1$s(%2$s)
                SlurmUser=root
                AuthType=auth/none
                CredType=cred/none
                ProctrackType=proctrack/pgid
                MailProg=/bin/true
                SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
                SlurmdParameters=config_overrides
                StateSaveLocation=%3$s
                SlurmdSpoolDir=%3$s
                SlurmctldPidFile=%3$s/slurmctld.pid
                SlurmdPidFile=%3$s/slurmd.pid
                NodeName=%1$s NodeAddr=%2$s CPUs=4
                PartitionName=all Nodes=%1$s Default=YES
                """.formatted(node.name, node.address, state));
    }

    /** Debian's, unless a system property of the same name gives another. */
    private static String mpiexec(Lab lab, Lab.Host from, String library, String options) throws Exception {
        List<String> command = new ArrayList<>(List.of(words(options, lab.transom, "exec", STENCIL)));
        command.addFirst(System.getProperty("mpiexec." + library, "mpiexec." + library));
        return from.start(AS_ROOT, command.toArray(String[]::new)).finish(0);
    }

    private static String[] words(String... phrases) {
        return String.join(" ", phrases).split(" ", -1);
    }

    private static void assertVerifiedOnFourRanks(String output) {
        assertThat(output)
                .containsOnlyOnce("on 4 ranks")
                .containsOnlyOnce("verified: all 10,000 interior points are 20");
    }
}
