package dev.transom.examples.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.Op;
import dev.transom.Transom;
import dev.transom.Window;
import java.io.IOException;
import java.io.Reader;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real processes that meet as under a scheduler and reach each other only through Aeron. Prints what that costs. */
@Tag("soak")
class ScaleTest {
    private static final int ROUNDS = 5;
    private static final int RANKS = 1 << ROUNDS;
    private static final int REPEATS = 20;

    /** In the tree of a fence, a rank has a parent and up to eight children. */
    private static final int FENCE_NEIGHBOURS = 9;

    @Test
    void thirtyTwoProcessesOpenFewLinksAndStayWithinTheirMemory(@TempDir Path folder) throws Exception {
        List<String> command = List.of(Installation.make(folder).toString(), "exec", "-cp", ".", Rank.class.getName());
        List<Command> ranks = new ArrayList<>();
        try {
            for (int rank = 0; rank < RANKS; rank++) {
                Map<String, String> variables = new HashMap<>(Installation.environment(folder));
                variables.putAll(Map.of(
                        "TRANSOM_RANK",
                        Integer.toString(rank),
                        "TRANSOM_SIZE",
                        Integer.toString(RANKS),
                        "TRANSOM_JOB",
                        "scale",
                        "TRANSOM_TRANSPORT",
                        "udp"));
                ranks.add(new Command(folder, variables, command));
            }
            String report = ranks.getFirst().finish(0);
            for (Command rank : ranks) {
                rank.finish(0);
            }
            System.out.print(report);
            Properties figures = new Properties();
            figures.load(Reader.of(report));
            long links = Long.parseLong(figures.getProperty("links"));
            assertThat(links).isBetween((long) ROUNDS, (long) ROUNDS + FENCE_NEIGHBOURS);
            assertThat(Long.parseLong(figures.getProperty("shared_kib"))).isBetween(1L, (16 + 6 * links) << 10);
        } finally {
            ranks.forEach(Command::close);
        }
    }

    static final class Rank {
        private Rank() {}

        static void main() throws IOException {
            long startNs = System.nanoTime();
            try (Transom transom = Transom.join(Config.defaults())) {
                Communicator world = transom.world();
                long joinNs = System.nanoTime() - startNs;
                report(world, "join_ms", joinNs / 1_000_000);
                report(world, "barrier_us", meanMicros(world::barrier));
                report(world, "window_us", meanMicros(() -> passRankOn(world)));
                report(world, "links", transom.statistics().links());
                report(world, "shared_kib", sharedBytes() >> 10);
            }
        }

        private static void passRankOn(Communicator world) {
            try (Window window = world.allocateWindow(Long.BYTES)) {
                window.putLong((world.rank() + 1) % RANKS, 0, world.rank() + 1);
                window.fence();
                if (window.memory().get(ValueLayout.JAVA_LONG, 0) % RANKS != world.rank()) {
                    throw new IllegalStateException("the put did not arrive");
                }
            }
        }

        /** Leaves out the first time, which opens links. */
        private static long meanMicros(Runnable step) {
            step.run();
            long startNs = System.nanoTime();
            for (int i = 0; i < REPEATS; i++) {
                step.run();
            }
            return (System.nanoTime() - startNs) / REPEATS / 1000;
        }

        private static long sharedBytes() throws IOException {
            String own = "transom-" + ProcessHandle.current().pid() + "-*";
            try (var directories = Files.newDirectoryStream(Config.defaults().directory(), own);
                    Stream<Path> files = Files.walk(directories.iterator().next())) {
                return files.mapToLong(file -> file.toFile().length()).sum();
            }
        }

        /** The highest of all ranks. */
        private static void report(Communicator world, String name, long value) {
            long highest = world.allReduce(value, Op.MAX);
            if (world.rank() == 0) {
                System.out.println(name + " " + highest);
            }
        }
    }
}
