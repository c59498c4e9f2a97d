package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.transom.transport.Engine;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** Shared memory or descriptors run short. Each test runs its jobs in a JVM that has the limit. */
@EnabledOnOs(value = OS.LINUX, disabledReason = "the limits are set with unshare and ulimit")
class ScarcityTest {
    private static final int MIB = 1 << 20;

    @TempDir
    Path directory;

    @Test
    void fourRanksRunIn64MibAndWhatDoesNotFitIsRefusedWithTheSizeNeeded() throws Exception {
        List<String> prefix = List.of(
                "unshare",
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                "mount -t tmpfs -o size=64m none \"$0\" && exec \"$@\"",
                directory.toString());
        assumeTrue(succeeds(prefix), "this user may not mount a tmpfs in a namespace of its own");
        try (ChildJvm jvm = new ChildJvm(prefix, environment(), SmallMemory.class)) {
            jvm.awaitExit(0);
        }
    }

    @Test
    void aJobWithTooFewDescriptorsSaysSoWhereverItRunsOut() throws Exception {
        List<String> prefix = List.of("sh", "-c", "ulimit -n 400 && exec \"$@\"", "sh");
        try (ChildJvm jvm = new ChildJvm(prefix, environment(), FewDescriptors.class)) {
            jvm.awaitExit(0);
        }
    }

    private Map<String, String> environment() {
        return Map.of("TRANSOM_DIRECTORY", directory.toString(), "LC_ALL", "C");
    }

    private static boolean succeeds(List<String> prefix) throws InterruptedException {
        try {
            List<String> command =
                    Stream.concat(prefix.stream(), Stream.of("true")).toList();
            return new ProcessBuilder(command).start().waitFor() == 0;
        } catch (IOException noSuchProgram) {
            return false;
        }
    }

    /** Returns the message of the job's failure, or an empty one. */
    private static String failureOf(int ranks, Topology topology) {
        try (LogCapture quiet = new LogCapture()) {
            Transom.runLocal(ranks, topology.config().build(), world -> new CheckedTraffic(world, 100).run(ranks - 1));
            return "";
        } catch (TransomException e) {
            return String.valueOf(e.getMessage());
        }
    }

    static final class SmallMemory {
        private SmallMemory() {}

        public static void main(String[] none) throws Exception {
            Path directory = Config.defaults().directory();
            for (Topology topology : Topology.values()) {
                topology.run(4, world -> new CheckedTraffic(world, 40_000).run(4));
                awaitAllFree(directory);
            }
            Topology.DIRECT.run(4, world -> {
                assertThatExceptionOfType(TransomException.class)
                        .isThrownBy(() -> world.allocateWindow(20 * MIB))
                        .withMessageContainingAll("a window of " + 20 * MIB + " bytes", "free", directory.toString());
                for (int i = 0; i < 3; i++) {
                    try (Window fits = world.allocateWindow(14 * MIB)) {
                        fits.memory().fill((byte) 1);
                    }
                    world.barrier();
                }
            });

            Path ballast = directory.resolve("ballast");
            for (int freeMib : new int[] {46, 30, 13, 1}) {
                Files.write(ballast, new byte[0]);
                awaitAllFree(directory);
                Files.write(ballast, new byte[(64 - freeMib) * MIB]);
                assertThat(failureOf(4, Topology.UDP))
                        .as("with %d MiB free", freeMib)
                        .contains("bytes", "free", directory.toString());
                assertThat(directory.toFile().list()).containsExactly("ballast");
            }
        }

        /** Some mappings of the jobs before end only when they are collected. */
        private static void awaitAllFree(Path directory) throws InterruptedException {
            Threads.eventually(() -> {
                System.gc();
                return directory.toFile().getUsableSpace() == 64 * MIB;
            });
        }
    }

    static final class FewDescriptors {
        private FewDescriptors() {}

        public static void main(String[] none) throws Exception {
            loadClassesBeside(Transom.class);
            loadClassesBeside(Engine.class);
            loadClassesBeside(ScarcityTest.class);
            assertThat(failureOf(2, Topology.UDP)).isEmpty();

            Deque<FileInputStream> hoard = new ArrayDeque<>();
            hoardAll(hoard);
            int free = 0;
            String failure = failureOf(2, Topology.UDP);
            for (; !failure.isEmpty(); free++) {
                assertThat(failure).as("with %d descriptors", free).contains("Too many open files");
                hoardAll(hoard);
                for (int i = 0; i <= free; i++) {
                    hoard.pop().close();
                }
                failure = failureOf(2, Topology.UDP);
            }
            assertThat(free).isGreaterThan(10);
        }

        private static void hoardAll(Deque<FileInputStream> hoard) {
            try {
                while (true) {
                    hoard.push(new FileInputStream("/dev/null"));
                }
            } catch (IOException full) {
                assertThat(full).hasMessageContaining("Too many open files");
            }
        }

        /** From a jar, which stays open, a class needs no descriptor; from a build's directory it does. */
        private static void loadClassesBeside(Class<?> type) throws Exception {
            Path root = Path.of(
                    type.getProtectionDomain().getCodeSource().getLocation().toURI());
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file :
                        files.filter(path -> path.toString().endsWith(".class")).toList()) {
                    String name = root.relativize(file)
                            .toString()
                            .replace(".class", "")
                            .replace('/', '.');
                    Class.forName(name, false, type.getClassLoader());
                }
            }
        }
    }
}
