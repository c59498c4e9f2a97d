package dev.transom.tools;

import static dev.transom.tools.CommandRun.transom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.Config;
import dev.transom.RankStatus;
import dev.transom.Transom;
import dev.transom.Window;
import dev.transom.tools.CommandRun.Result;
import dev.transom.tools.observe.trace.TraceFile;
import dev.transom.tools.observe.trace.TraceFile.Event;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The profile, the trace, the check and stat, on real processes. */
class ObserveTest {
    @TempDir
    Path folder;

    @Test
    void aRaceFailsTheJobAndNamesBothLines() throws Exception {
        Files.writeString(folder.resolve("Racy.java"), """
                import dev.transom.*;

                interface Put { void put(int target, long offset, int value); }

                void main() {
                    Transom.run(world -> {
                        Window window = world.allocateWindow(16).named("totals");
                        Put byReference = window::putInt;
                        if (world.rank() == 0) window.putLong(1, 8, 1);
                        else byReference.put(1, 12, 2);
                    });
                }
                """);

        Result result = transom(folder, "run", "--check", "Racy.java");

        assertThat(result.err())
                .startsWith("conflict: bytes [12, 16) of totals on rank 1\n")
                .containsPattern("rank 0: putLong at Racy.*\\(Racy.java:9\\)")
                .containsPattern("rank 1: putInt at Racy.*\\(Racy.java:10\\)")
                .endsWith("transom: 1 conflict in 2 operations\n");
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    void allThreeWorkAtOnceOnOneClockAndLeaveNoFiles() throws Exception {
        Path temporary = Files.createDirectory(folder.resolve("tmp"));
        ProcessBuilder command = transom("run", "-n", "3", "--check", "--profile", "--trace", "a b.json", "ring");
        command.command().add(1, "-Djava.io.tmpdir=" + temporary);

        Result result = CommandRun.run(folder, command);

        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.out()).hasLineCount(3);
        assertThat(result.err()).containsPattern("putLong +3 +24 B").contains("no conflicts in 3 operations");
        assertThat(temporary).isEmptyDirectory();
        TraceFile trace = TraceFile.read(folder.resolve("a b.json"));
        assertThat(trace.events("M", "process_name"))
                .extracting(row -> row.args().get("name").getAsString())
                .containsExactly("rank 0", "rank 1", "rank 2");
        List<Event> fences = trace.events("X", "fence");
        double lastArrival = fences.stream().mapToDouble(Event::ts).max().orElseThrow();
        assertThat(fences).hasSize(3).allMatch(fence -> fence.ts() + fence.dur() >= lastArrival);
    }

    @Test
    void aJobThatHangsShowsItsWaitsInStatAndInItsTraceOnceStopped() throws Exception {
        Path shared = Files.createDirectory(folder.resolve("shm"));
        Config config = Config.builder().directory(shared).build();
        ProcessBuilder job = transom(TestPrograms.run("--transport udp --profile --trace hung.json", Hangs.class));
        ProcessBuilder stat = transom("stat");
        job.environment().put("TRANSOM_DIRECTORY", shared.toString());
        stat.environment().put("TRANSOM_DIRECTORY", shared.toString());

        try (CommandRun run = new CommandRun(folder, job)) {
            run.awaitLines(2);
            CommandRun.await(
                    "both ranks waiting",
                    () -> RankStatus.ofRunningRanks(config).stream()
                            .noneMatch(rank -> rank.waits().isEmpty()));

            assertThat(CommandRun.run(folder, stat).out())
                    .contains("2 of 2 ranks", "TRANSOM_COUNT_CALLS=true")
                    .containsPattern("\n +0 .* waiting .* for fence 1")
                    .containsPattern("\n +1 .* waiting .* for a change to the longs at offsets \\[16]");
            run.handle().destroy();
            assertThat(run.finish("").err()).contains("wrote", "it never returned");
        }

        assertThat(CommandRun.run(folder, stat).out()).startsWith("No job of yours");
        // The rank that is stopped second may first see its wait fail.
        assertThat(TraceFile.read(folder.resolve("hung.json")).traceEvents())
                .filteredOn(event -> List.of("waitUntil", "fence").contains(event.name()))
                .hasSize(2)
                .anyMatch(wait -> wait.args().has("unfinished"));
    }

    @Test
    void aJobThatCannotBeCheckedToItsEndDoesNotPass() throws Exception {
        Result halted = transom(folder, TestPrograms.run("-n 1 --check", Halts.class));
        Result local = transom(folder, TestPrograms.run("-n 1 --check", RunsItsOwnRanks.class));

        assertThat(halted.err()).contains("stops where the log of rank 0 does");
        assertThat(local.err()).contains("Transom.runLocal").doesNotContain("no conflicts");
        assertThat(List.of(halted.status(), local.status())).containsOnly(1);
    }

    @Test
    void aTraceThatCannotBeWrittenIsRefusedBeforeTheJobStarts() throws Exception {
        Result result = transom(folder, "run", "--trace", "missing/trace.json", "ring");

        assertThat(result.err()).startsWith("transom: the trace cannot be written to missing/trace.json");
        assertThat(result.out()).isEmpty();
        assertThat(result.status()).isEqualTo(2);
    }

    static final class Hangs {
        void main() {
            Transom.run(world -> {
                Window window = world.allocateWindow(24);
                System.out.println("ready");
                if (world.rank() == 1) {
                    window.waitUntil(16, value -> value > 0);
                }
                window.fence();
            });
        }
    }

    static final class Halts {
        void main() {
            Transom.run(world -> Runtime.getRuntime().halt(0));
        }
    }

    static final class RunsItsOwnRanks {
        void main() {
            Transom.runLocal(2, Config.defaults(), world -> world.barrier());
        }
    }
}
