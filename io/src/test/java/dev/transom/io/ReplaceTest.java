package dev.transom.io;

import static dev.transom.io.Fixtures.cyclic;
import static dev.transom.io.Fixtures.filled;
import static dev.transom.io.Fixtures.names;
import static dev.transom.io.Fixtures.run;
import static dev.transom.io.Fixtures.tapped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.Transom;
import dev.transom.Transport;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReplaceTest {
    @Test
    void theOldFileStaysUntilTheNewIsWholeAndPassesOnItsLinksAndPermissions(@TempDir Path folder) throws IOException {
        Path path = Files.writeString(folder.resolve("f"), "old and longer");
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString("rw-rw----"));
        Path link = Files.createSymbolicLink(folder.resolve("link"), Path.of("f"));
        run(3, world -> {
            ParallelFile.replace(world, link, file -> {
                file.writeAll(world.rank(), cyclic(world, 2, 1), filled(2, 'a' + world.rank()));
                assertThat(path).hasContent("old and longer");
            });
            assertThat(path).hasContent("abcabc");
        });
        assertThat(link).isSymbolicLink();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
                .isEqualTo("rw-rw----");
        assertThat(names(folder)).containsExactlyInAnyOrder("f", "link");
    }

    @Test
    void theLongestNameCanBeReplaced(@TempDir Path folder) throws IOException {
        Path path = Files.writeString(folder.resolve("n".repeat(255)), "old");
        run(2, world -> ParallelFile.replace(world, path, file -> file.write(world.rank(), filled(1, 'x'))));
        assertThat(path).hasContent("xx");
        assertThat(names(folder)).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({"AUTO, false", "UDP, false", "AUTO, true"})
    void aWriteThatFailsOnOneRankKeepsTheOldFileAndTellsAllWhy(
            Transport transport, boolean caught, @TempDir Path folder) throws IOException {
        Path path = Files.writeString(folder.resolve("f"), "old");
        Tuning fullDisk = tapped((at, bytes) -> {
            if (at == 1) {
                throw new IOException("No space left on device");
            }
        });
        run(3, transport, world -> {
            Consumer<ParallelFile> writer = file -> {
                try {
                    file.write(world.rank(), filled(1, 'x'));
                } catch (FileException e) {
                    if (!caught) {
                        throw e;
                    }
                }
            };
            assertThatThrownBy(() -> Opening.replace(world, path, writer, fullDisk))
                    .isInstanceOf(FileException.class)
                    .hasMessageEndingWith(path + " failed on rank 1: No space left on device");
        });
        assertThat(path).hasContent("old");
        assertThat(names(folder)).containsExactly("f");
    }

    @Test
    void aKilledJobLeavesTheOldFileWholeAndTheNextOneClearsUp(@TempDir Path folder) throws Exception {
        Path path = Files.writeString(folder.resolve("f"), "old");
        Files.writeString(folder.resolve("f.partial-notes"), "the user's own");
        Process job = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        StuckJob.class.getName(),
                        path.toString())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try (BufferedReader output = job.inputReader()) {
            assertThat(output.readLine()).isEqualTo("half written");
        } finally {
            job.destroyForcibly().waitFor();
        }
        assertThat(path).hasContent("old");
        assertThat(names(folder)).hasSize(3);

        run(2, world -> ParallelFile.replace(world, path, file -> file.writeAll(world.rank(), filled(1, 'n'))));

        assertThat(path).hasContent("nn");
        assertThat(names(folder)).containsExactlyInAnyOrder("f", "f.partial-notes");
    }

    @Test
    void aFolderOrAMissingFolderIsRefusedOnAll(@TempDir Path folder) {
        run(2, world -> {
            assertThatThrownBy(() -> ParallelFile.replace(world, folder, file -> {}))
                    .hasMessageContaining("not a regular file");
            assertThatThrownBy(() -> ParallelFile.replace(world, folder.resolve("no/f"), file -> {}))
                    .hasMessageContaining("No such file or directory");
        });
    }

    static final class StuckJob {
        private StuckJob() {}

        public static void main(String[] args) {
            Transom.run(world -> ParallelFile.replace(world, Path.of(args[0]), file -> {
                file.writeAll(0, filled(2, 'x'));
                System.out.println("half written");
                LockSupport.parkNanos(60_000_000_000L);
            }));
        }
    }
}
