package dev.transom.tools;

import static dev.transom.tools.CommandRun.transom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.tools.CommandRun.Result;
import dev.transom.tools.TestPrograms.LastRankFails;
import dev.transom.tools.TestPrograms.NeverStopsTalking;
import dev.transom.tools.TestPrograms.OnlyRankZeroJoins;
import dev.transom.tools.TestPrograms.Stubborn;
import dev.transom.tools.TestPrograms.Survives;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndOfJobTest {
    @TempDir
    Path folder;

    /** What a rank says it would leave behind. */
    private record Traces(int rank, long pid, long otherPid, Path directory) {
        static List<Traces> of(List<String> lines) {
            assertThat(lines).isNotEmpty();
            return lines.stream()
                    .sorted()
                    .map(line -> line.split(" ", 4))
                    .map(words -> new Traces(
                            Integer.parseInt(words[0]),
                            Long.parseLong(words[1]),
                            Long.parseLong(words[2]),
                            Path.of(words[3])))
                    .toList();
        }

        boolean processesAreGone() {
            return isGone(pid) && isGone(otherPid);
        }

        /** An orphan stays a zombie, which has no command, until somebody reaps it. */
        private static boolean isGone(long pid) {
            return ProcessHandle.of(pid)
                    .flatMap(process -> process.info().command())
                    .isEmpty();
        }
    }

    private static void assertNothingIsLeft(List<Traces> ranks) throws Exception {
        CommandRun.await("the end of every process", () -> ranks.stream().allMatch(Traces::processesAreGone));
        assertThat(ranks.getFirst().directory()).doesNotExist();
    }

    private Result lastOfThreeRanksFails(String how) throws Exception {
        Result result = transom(folder, TestPrograms.run("-n 3", LastRankFails.class, how));
        assertNothingIsLeft(Traces.of(result.out().lines().toList()));
        return result;
    }

    private CommandRun start(String options, Class<?> program, String... arguments) throws IOException {
        return new CommandRun(folder, transom(TestPrograms.run(options, program, arguments)));
    }

    @Test
    void theRankThatThrewIsShownOnceThoughOthersEndBeforeIt() throws Exception {
        Result result = lastOfThreeRanksFails("throw");

        assertThat(result.err())
                .startsWith("transom: rank 2 threw ")
                .containsOnlyOnce("transom: ")
                .contains("java.io.IOException: the real cause")
                .doesNotContain("PeerFailedException", "RankRunner");
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    void aRanksExitStatusBecomesTheJobs() throws Exception {
        Result result = lastOfThreeRanksFails("exit");

        assertThat(result.err()).matches("transom: rank 2 \\(process \\d+\\) exited with status 7\n");
        assertThat(result.status()).isEqualTo(7);
    }

    @Test
    void whenARankLeavesEarlyTheWaitForItIsTheCause() throws Exception {
        Result result = lastOfThreeRanksFails("return");

        assertThat(result.err()).containsOnlyOnce("transom: ").contains("PeerFailedException", "rank 2");
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    void aKilledRankIsNamedWithItsSignal() throws Exception {
        try (CommandRun run = start("-n 2", LastRankFails.class, "hang")) {
            List<Traces> ranks = Traces.of(run.awaitLines(2));
            ProcessHandle.of(ranks.getLast().pid()).orElseThrow().destroyForcibly();

            Result result = run.finish("");

            assertThat(result.err()).matches("transom: rank 1 \\(process \\d+\\) was killed by SIGKILL\n");
            assertThat(result.status()).isEqualTo(137);
            assertNothingIsLeft(ranks);
        }
    }

    @Test
    void keepGoingLetsTheSurvivorsFinishAndStillFailsTheJob() throws Exception {
        Result result = transom(folder, TestPrograms.run("-n 3 --keep-going", Survives.class));

        assertThat(result.out().lines()).containsExactlyInAnyOrder("0 outlived 1", "2 outlived 1");
        assertThat(result.err()).containsOnlyOnce("transom: ").contains("rank 1", "status 7");
        assertThat(result.status()).isEqualTo(7);
    }

    @ParameterizedTest
    @CsvSource({"-n 2, 0, 1", "-n 2 --keep-going, 7, 7"})
    void aRankThatNeverJoinsDoesNotHangTheOthers(String options, String ownStatus, int jobStatus) throws Exception {
        try (CommandRun run = start(options, OnlyRankZeroJoins.class, ownStatus)) {
            Result result = run.finish("join\n");

            assertThat(result.err()).contains("transom: rank 1 ended without joining");
            assertThat(result.status()).isEqualTo(jobStatus);
        }
    }

    @Test
    void terminatingTheLauncherEndsStubbornRanksAndTheirChildren() throws Exception {
        try (CommandRun run = start("-n 2", Stubborn.class)) {
            List<Traces> ranks = Traces.of(run.awaitLines(2));
            assertThat(ranks).noneMatch(Traces::processesAreGone);
            assertThat(ranks.getFirst().directory()).isDirectory();
            run.handle().destroy();

            Result result = run.finish("");

            assertThat(result.err()).isEmpty();
            assertThat(result.status()).isEqualTo(143);
            assertNothingIsLeft(ranks);
        }
    }

    @Test
    void ranksEndWhenTheLauncherIsKilledAndTheNextJobSweepsItsFiles() throws Exception {
        try (CommandRun run = start("-n 2", Stubborn.class)) {
            List<Traces> ranks = Traces.of(run.awaitLines(2));
            run.handle().destroyForcibly();
            assertThat(run.finish("").status()).isEqualTo(137);
            CommandRun.await("the end of every process", () -> ranks.stream().allMatch(Traces::processesAreGone));

            assertThat(transom(folder, "run", "-n", "1", "ring").lines()).containsExactly("0 got 0");

            assertNothingIsLeft(ranks);
        }
    }

    @Test
    void theNextObservedJobSweepsTheRecordingOfAKilledLauncher() throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("temporary"));
        UnaryOperator<ProcessBuilder> recordingThere = builder -> {
            builder.command().add(1, "-Djava.io.tmpdir=" + temporary);
            return builder;
        };
        ProcessBuilder killed = transom(TestPrograms.run("-n 2 --profile", Stubborn.class));
        try (CommandRun run = new CommandRun(folder, recordingThere.apply(killed))) {
            List<Traces> ranks = Traces.of(run.awaitLines(2));
            run.handle().destroyForcibly();
            assertThat(run.finish("").status()).isEqualTo(137);
            CommandRun.await("the end of every process", () -> ranks.stream().allMatch(Traces::processesAreGone));
        }
        assertThat(temporary).isNotEmptyDirectory();

        ProcessBuilder next = transom("run", "-n", "1", "--profile", "ring");
        assertThat(CommandRun.run(folder, recordingThere.apply(next)).status()).isZero();

        assertThat(temporary).isEmptyDirectory();
    }

    @Test
    void aJobEndsWhenNobodyReadsItsOutputAnyMore() throws Exception {
        Path err = folder.resolve("err");
        Process launcher = transom(TestPrograms.run("-n 1", NeverStopsTalking.class))
                .redirectError(err.toFile())
                .start();
        try {
            assertThat(launcher.getInputStream().read()).isEqualTo('y');
            launcher.getInputStream().close();

            assertThat(launcher.waitFor()).isEqualTo(1);
            assertThat(Files.readString(err)).startsWith("transom: cannot write the ranks' output");
        } finally {
            launcher.destroyForcibly();
        }
    }
}
