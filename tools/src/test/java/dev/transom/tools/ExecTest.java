package dev.transom.tools;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ExecTest {
    @TempDir
    Path folder;

    @Test
    void processesWithTheVariablesOfAnotherLauncherFormAJobAndOutliveTheirMainMethods() throws Exception {
        Files.writeString(folder.resolve("Sum.java"), """
                import dev.transom.*;

                void main(String[] args) {
                    new Thread(() -> Transom.run(world ->
                            IO.println(args[0] + " " + world.allReduce(world.rank() + 1, Op.SUM)))).start();
                }
                """);
        try (CommandRun first = new CommandRun(folder, rank(0, "Sum.java", "-cp"));
                CommandRun second = new CommandRun(folder, rank(1, "Sum.java", "-cp"))) {
            assertThat(first.finish("").lines()).containsExactly("-cp 3");
            assertThat(second.finish("").lines()).containsExactly("-cp 3");
        }
    }

    @Test
    void aRankThatCannotJoinSaysWhyInOneLine() throws Exception {
        ProcessBuilder alone = rank(0, "bench", "put_latency");
        alone.environment().put("TRANSOM_JOIN_TIMEOUT", "300ms");
        CommandRun.Result result = CommandRun.run(folder, alone);
        assertThat(result.status()).isOne();
        assertThat(result.err())
                .startsWith("transom: rank 0 could not join: ranks [1] did not join")
                .hasLineCount(1);
    }

    @Test
    void benchHasItsHelpUnderExecToo() throws Exception {
        assertThat(CommandRun.transom(folder, "exec", "bench", "--help").lines())
                .anyMatch(line -> line.contains("--percentiles"));
    }

    private ProcessBuilder rank(int rank, String program, String argument) {
        ProcessBuilder builder = CommandRun.transom("exec", program, argument);
        builder.environment()
                .putAll(Map.of(
                        "HOME",
                        folder.toString(),
                        "OMPI_COMM_WORLD_RANK",
                        Integer.toString(rank),
                        "OMPI_COMM_WORLD_SIZE",
                        "2",
                        "PMIX_NAMESPACE",
                        "a job"));
        return builder;
    }
}
