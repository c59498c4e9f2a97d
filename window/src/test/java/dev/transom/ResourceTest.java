package dev.transom;

import static dev.transom.Segments.longs;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** Many windows, at once and in turn, and ranks with nothing to do. */
@EnabledOnOs(OS.LINUX)
class ResourceTest {
    /** The JVM maps and opens a few things of its own meanwhile. */
    private static final int SLACK = 40;

    @OnEveryPath
    void closedWindowsGiveBackTheirMappingsAndDescriptors(Topology topology) {
        churn(topology, 100, 200);
    }

    @Tag("soak")
    @Timeout(900)
    @OnEveryPath
    void fiveThousandLiveWindowsAndThenAHundredThousandClosedLeaveNothing(Topology topology) {
        churn(topology, 5000, 100_000);
    }

    @Tag("soak")
    @Timeout(300)
    @OnEveryPath
    void theLimitOnWindowsOfOneRankFailsTheCreationOnAll(Topology topology) {
        topology.job(3).deadline(Duration.ofMinutes(15)).run(world -> {
            Communicator alone = world.split(world.rank(), 0);
            List<Window> held = new ArrayList<>();
            while (world.rank() == 1 && held.size() < Exposures.MAX_LIVE - 1) {
                held.add(alone.allocateWindow(8));
            }
            assertThatThrownBy(() -> world.allocateWindow(8))
                    .isInstanceOf(TransomException.class)
                    .hasMessageContainingAll("rank 1", "16384 windows");
            held.forEach(Window::close);
            assertThat(world.allocateWindow(8).size(1)).isEqualTo(8);
        });
    }

    private static void churn(Topology topology, int live, int inTurn) {
        topology.job(3).deadline(Duration.ofMinutes(15)).run(world -> {
            createAndClose(world, 5);
            Usage before = Usage.of(world);
            holdAndClose(world, live, before);
            createAndClose(world, inTurn);

            Usage after = Usage.of(world);
            assertThat(after.sharedMappings).isLessThan(before.sharedMappings + SLACK);
            assertThat(after.descriptors).isLessThan(before.descriptors + SLACK);
            // Tables keep the size that the live windows gave them.
            assertThat(after.heapBytes - before.heapBytes).isLessThan(1_000_000 + 600L * live);
        });
    }

    private static void holdAndClose(Communicator world, int live, Usage before)
            throws IOException, InterruptedException {
        List<Window> windows =
                Stream.generate(() -> world.allocateWindow(8)).limit(live).toList();
        for (int i = 0; i < live; i++) {
            windows.get(i).accumulateLong(0, 0, i, Op.SUM);
        }
        for (int i = 0; i < live; i++) {
            windows.get(i).fence();
            assertThat(longsOf(windows.get(i).memory())).containsExactly(world.rank() == 0 ? 3L * i : 0);
        }
        assertThat(Usage.of(world).descriptors).isLessThan(before.descriptors + SLACK);
        List<MemorySegment> memories = windows.stream().map(Window::memory).toList();
        windows.forEach(Window::close);
        eventually(() -> memories.stream().noneMatch(memory -> memory.scope().isAlive()));
    }

    private static void createAndClose(Communicator world, int count) {
        for (int i = 0; i < count; i++) {
            try (Window window = i % 4 == 0 ? world.createWindow(zeros(8)) : world.allocateWindow(8)) {
                window.putLong((world.rank() + 1) % 3, 0, i);
                window.fence();
            }
        }
    }

    private record Usage(long sharedMappings, long descriptors, long heapBytes) {
        /** Rank 0 measures for the whole JVM, while the others rest. */
        static Usage of(Communicator world) throws IOException {
            world.barrier();
            long[] figures = new long[3];
            if (world.rank() == 0) {
                figures[2] = liveHeapBytes();
                try (Stream<String> maps = Files.lines(Path.of("/proc/self/maps"));
                        Stream<Path> descriptors = Files.list(Path.of("/proc/self/fd"))) {
                    figures[0] = maps.filter(line -> line.contains(" rw-s ")).count();
                    figures[1] = descriptors.count();
                }
            }
            world.broadcast(0, longs(figures));
            return new Usage(figures[0], figures[1], figures[2]);
        }

        /** As the collection left it: afterwards, any thread that allocates takes a whole buffer from the heap. */
        private static long liveHeapBytes() {
            System.gc();
            return ManagementFactory.getMemoryPoolMXBeans().stream()
                    .filter(pool -> pool.getType() == MemoryType.HEAP)
                    .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                    .sum();
        }
    }
}
