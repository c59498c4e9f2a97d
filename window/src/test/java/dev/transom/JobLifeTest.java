package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** How jobs start and end beside each other, and what they leave behind. */
class JobLifeTest {
    @TempDir
    Path directory;

    enum Program implements RankMain {
        WAITS {
            @Override
            public void run(Communicator world) throws InterruptedException {
                world.allocateWindow(8);
                IO.println("running");
                Thread.sleep(Duration.ofMinutes(1));
            }
        },
        ENDS_WITH_A_PUT {
            @Override
            public void run(Communicator world) throws InterruptedException {
                endWithAPut(
                        world,
                        Path.of(System.getenv("PUT_FILE")),
                        ProcessHandle.current().pid());
            }
        }
    }

    /** Starts a job of one in the given directory, and waits. */
    static final class Launcher {
        private Launcher() {}

        public static void main(String[] directory) throws InterruptedException {
            IO.println(Job.create(
                                    1,
                                    Config.builder()
                                            .directory(Path.of(directory[0]))
                                            .build())
                            .directory() + "\nrunning");
            Thread.sleep(Duration.ofMinutes(1));
        }
    }

    @Test
    void ranksThatStartFurtherApartThanTheFailureTimeoutLoseNothing() throws Exception {
        startApart(Topology.MIXED, Duration.ofSeconds(1), Duration.ofMillis(600));
    }

    @OnEveryPath
    @Tag("soak")
    void norDoRanksThatStartFiveSecondsApart(Topology topology) throws Exception {
        startApart(topology, Duration.ofSeconds(2), Duration.ofSeconds(5));
    }

    @Test
    void twoJobsAtOnceKeepToThemselves() {
        CyclicBarrier allRanks = new CyclicBarrier(6);
        Threads.inParallel(
                2,
                job -> Topology.MIXED.run(3, world -> {
                    CheckedTraffic traffic = new CheckedTraffic(world, 1000 + job);
                    allRanks.await();
                    traffic.run(10);
                }));
    }

    /** As if the two had the same ports, and the network had kept all that the first sent. */
    @Test
    void aJobIgnoresTheDatagramsOfTheOneBefore() {
        Map<Integer, List<ByteBuffer>> earlier =
                Map.of(0, new CopyOnWriteArrayList<>(), 1, new CopyOnWriteArrayList<>());
        AtomicLong replayed = new AtomicLong();
        Config.Builder recording = Topology.UDP.config().tap(rank -> {
            List<ByteBuffer> sent = earlier.getOrDefault(rank, List.of());
            return (to, datagram, wire) -> sent.add(Wires.copyOf(datagram));
        });
        Config.Builder replaying = Topology.UDP.config().tap(rank -> {
            List<ByteBuffer> stale = earlier.getOrDefault(rank, List.of());
            SplittableRandom random = new SplittableRandom(rank);
            return (to, datagram, wire) -> {
                for (int i = 0; i < 4; i++) {
                    wire.accept(stale.get(random.nextInt(stale.size())).duplicate());
                    replayed.incrementAndGet();
                }
                return true;
            };
        });
        Transom.runLocal(2, recording.build(), world -> new CheckedTraffic(world, 50).run(20));
        Transom.runLocal(2, replaying.build(), world -> new CheckedTraffic(world, 60).run(20));
        assertThat(replayed).hasValueGreaterThan(1000);
    }

    @Test
    void aLastPutArrivesDespiteLossAndNoThreadOrFileRemains() throws Exception {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Path scratch = Files.createDirectory(directory.resolve("scratch"));
        AtomicLong dropped = new AtomicLong();
        for (int seed = 0; seed < 6; seed++) {
            Path file = directory.resolve("result-" + seed);
            long staggering = seed;
            Transom.runLocal(3, lossy(seed, scratch).build(), world -> {
                dropped.addAndGet(world.transom().statistics().datagramsDropped());
                endWithAPut(world, file, staggering * 3 + world.rank());
            });
            assertArrived(file);
            assertThat(scratch).isEmptyDirectory();
        }
        assertThat(dropped).hasPositiveValue();
        Threads.eventually(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(
                        thread -> !before.contains(thread) && thread.getName().matches("(transom|aeron|async).*")));
    }

    @Test
    @Tag("soak")
    @Timeout(1800)
    void soItDoesInTwoHundredJobsOfProcesses() throws Exception {
        Path scratch = Files.createDirectory(directory.resolve("scratch"));
        for (int seed = 0; seed < Integer.getInteger("soak.jobs", 200); seed++) {
            Path file = directory.resolve("result-" + seed);
            try (FaultyJob job = new FaultyJob(3, lossy(seed, scratch))) {
                List<String> prefix = List.of("env", "PUT_FILE=" + file);
                for (ChildJvm rank : List.of(
                        job.spawn(0, Program.ENDS_WITH_A_PUT, prefix),
                        job.spawn(1, Program.ENDS_WITH_A_PUT, prefix),
                        job.spawn(2, Program.ENDS_WITH_A_PUT, prefix))) {
                    assertThat(rank.awaitExit(0)).isEmpty();
                }
            }
            assertArrived(file);
            assertThat(scratch).isEmptyDirectory();
        }
    }

    @Test
    void theNextJobSweepsTheFilesOfAKilledOneButNotWhileAnyOfItsProcessesLives() throws Exception {
        Path bystander = Files.createDirectory(directory.resolve("transom-notes"));
        try (ChildJvm launcher = new ChildJvm(List.of(), Map.of(), Launcher.class, directory.toString())) {
            launcher.awaitOutput("running");
            Path job = Path.of(launcher.toString().lines().findFirst().orElseThrow());
            runAnotherJob();
            assertThat(job).exists();

            Map<String, String> environment = Map.of("TRANSOM_DIRECTORY", job.toString());
            try (ChildJvm rank =
                    new ChildJvm(List.of(), environment, FaultyJob.class, Program.class.getName(), "WAITS")) {
                rank.awaitOutput("running");
                launcher.close();
                List<Path> files = filesIn(job);
                runAnotherJob();
                assertThat(files).hasSizeGreaterThan(2).allMatch(Files::exists);
            }
            assertThat(job).isNotEmptyDirectory();
            runAnotherJob();
            assertThat(filesIn(directory)).containsExactlyInAnyOrder(directory, bystander);
        }
    }

    private void runAnotherJob() {
        Transom.runLocal(1, Config.builder().directory(directory).build(), world -> {});
    }

    private static List<Path> filesIn(Path tree) throws IOException {
        try (Stream<Path> files = Files.walk(tree)) {
            return files.toList();
        }
    }

    private static Config.Builder lossy(int seed, Path scratch) {
        Topology topology = seed % 2 == 0 ? Topology.UDP : Topology.MIXED;
        return topology.config().directory(scratch).loss(0.1).lossSeed(seed);
    }

    /** No flush follows, and the target may have returned long before. The file outlasts the job. */
    private static void endWithAPut(Communicator world, Path file, long seed) throws InterruptedException {
        Window window = world.mapWindow(file, 8L * world.rank(), 8, Access.READ_WRITE);
        Thread.sleep(new SplittableRandom(seed).nextInt(30));
        window.putLong((world.rank() + 1) % world.size(), 0, 100 + world.rank());
    }

    private static void assertArrived(Path file) throws IOException {
        assertThat(MemorySegment.ofArray(Files.readAllBytes(file)).toArray(JAVA_LONG.withByteAlignment(1)))
                .containsExactly(102, 100, 101);
    }

    private static void startApart(Topology topology, Duration failureTimeout, Duration gap) {
        try (FaultyJob job = new FaultyJob(3, topology.config().failureTimeout(failureTimeout))) {
            Threads.inParallel(3, rank -> {
                Thread.sleep(gap.multipliedBy(rank));
                job.join(rank).runAndEnd(world -> new CheckedTraffic(world, 1000).run(2));
            });
        }
    }
}
