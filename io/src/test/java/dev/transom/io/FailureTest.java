package dev.transom.io;

import static dev.transom.io.Fixtures.CHUNK_BYTES;
import static dev.transom.io.Fixtures.cyclic;
import static dev.transom.io.Fixtures.filled;
import static dev.transom.io.Fixtures.open;
import static dev.transom.io.Fixtures.request;
import static dev.transom.io.Fixtures.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transom.PeerFailedException;
import dev.transom.Request;
import dev.transom.Shape;
import dev.transom.Transport;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class FailureTest {
    private static final String NO_SPACE = "No space left on device";

    @Test
    void aFileThatOneRankCannotSeeFailsOnAll(@TempDir Path folder) {
        run(3, world -> {
            Path path = folder.resolve(world.rank() == 2 ? "unmounted/f" : "f");
            assertThatThrownBy(() -> ParallelFile.open(world, path, FileMode.CREATE))
                    .isInstanceOfSatisfying(
                            FileException.class, e -> assertThat(e.rank()).isEqualTo(2))
                    .hasMessageContainingAll("open of " + path, "rank 2: No such file", "unmounted");
            assertThatThrownBy(() -> ParallelFile.open(world, folder.resolve("missing"), FileMode.READ))
                    .hasMessageContainingAll("missing", "rank 0: No such file");
            assertThatThrownBy(() -> ParallelFile.open(world, folder, FileMode.READ))
                    .hasMessageContaining("Is a directory");
        });
    }

    @ParameterizedTest
    @CsvSource({"AUTO, 0, 1", "AUTO, 3, 1", "AUTO, 9, 1", "UDP, 3, 1", "AUTO, 0, 2560"})
    void aFullDiskOnOneRankFailsOnAllAndLeavesNothingForTheNextWrite(
            Transport transport, int goodWrites, int pieceBytes, @TempDir Path folder) throws IOException {
        Path path = folder.resolve("f");
        int ownBytes = 10 * CHUNK_BYTES;
        run(3, transport, world -> {
            AtomicInteger left = new AtomicInteger(goodWrites);
            RawFile.Tap disk = (at, bytes) -> {
                if (world.rank() == 1 && left.getAndDecrement() == 0) {
                    throw new IOException(NO_SPACE);
                }
            };
            try (ParallelFile file = open(world, path, disk)) {
                Shape own = cyclic(world, ownBytes / pieceBytes, pieceBytes);
                assertThatThrownBy(() -> file.writeAll((long) pieceBytes * world.rank(), own, filled(ownBytes, 1)))
                        .isInstanceOf(FileException.class)
                        .hasMessage("writeAll of " + path + " failed on rank 1: " + NO_SPACE);

                file.truncate(0);
                file.writeAll(world.rank(), Shape.strided(10, 1, 3L * CHUNK_BYTES), filled(10, 2));
            }
        });
        byte[] expected = new byte[27 * CHUNK_BYTES + 3];
        for (int at = 0; at < expected.length; at += 3 * CHUNK_BYTES) {
            Arrays.fill(expected, at, at + 3, (byte) 2);
        }
        assertThat(path).hasBinaryContent(expected);
    }

    @Test
    void anIndependentWriteThatFailedFailsTheNextSyncOnAll(@TempDir Path folder) {
        Path path = folder.resolve("f");
        run(2, world -> {
            try (ParallelFile file = open(world, path, (at, bytes) -> {
                throw new AccessDeniedException(path.toString());
            })) {
                if (world.rank() == 1) {
                    Request<?> write = file.write(0, filled(1, 1), request());
                    assertThatThrownBy(write::await).isInstanceOf(FileException.class);
                }
                assertThatThrownBy(file::sync).hasMessageContainingAll("sync of " + path, "rank 1: Permission denied");
                file.sync();
            }
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1000})
    void aFileThatIsOneByteShortFailsOnAll(int pieceBytes, @TempDir Path folder) throws IOException {
        Path path = Files.write(folder.resolve("f"), new byte[2999]);
        run(3, world -> {
            try (ParallelFile file = open(world, path, RawFile.Tap.NONE)) {
                Shape own = cyclic(world, 1000 / pieceBytes, pieceBytes);
                assertThatThrownBy(() -> file.readAll((long) pieceBytes * world.rank(), own, filled(1000, 0)))
                        .isInstanceOf(FileException.class)
                        .hasMessageContainingAll(path.toString(), "has 2999 bytes, and the read needs 3000");
            }
        });
    }

    @Test
    void aCollectiveWriteThatACloseCutsOffFailsTheRankIfNobodyAsks(@TempDir Path folder) {
        assertThatThrownBy(() -> run(2, world -> {
                    try (ParallelFile file = open(world, folder.resolve("f"), RawFile.Tap.NONE)) {
                        if (world.rank() == 0) {
                            file.writeAll(0, filled(1, 1), Request.create());
                        } else {
                            world.barrier();
                        }
                    }
                    if (world.rank() == 0) {
                        world.barrier();
                    }
                }))
                .hasMessageContainingAll("nothing saw that", "closed during the call");
    }

    @Test
    void aCloseWaitsForTheWriteOfAnotherThread(@TempDir Path folder) throws IOException {
        Path path = folder.resolve("f");
        run(1, world -> {
            CompletableFuture<Void> writing = new CompletableFuture<>();
            CompletableFuture<Thread> closer = new CompletableFuture<>();
            ParallelFile file = open(world, path, (offset, bytes) -> {
                writing.complete(null);
                while (closer.join().getState() == Thread.State.RUNNABLE) {
                    Thread.onSpinWait();
                }
            });
            var _ = writing.thenRun(() -> closer.complete(Thread.ofPlatform().start(file::close)));
            file.write(0, filled(3, 'x'));
            closer.join().join();
        });
        assertThat(path).hasContent("xxx");
    }

    @Test
    void callsThatDifferAreRefusedOnAllAndChangeNothing(@TempDir Path folder) throws IOException {
        Path path = Files.writeString(folder.resolve("f"), "kept");
        Path namesake =
                Files.createFile(Files.createDirectory(folder.resolve("other")).resolve("f"));
        run(2, world -> {
            boolean first = world.rank() == 0;
            assertThatThrownBy(() -> ParallelFile.open(world, path, first ? FileMode.CREATE : FileMode.READ))
                    .hasMessageContaining("it gave the mode READ, but rank 0 gave the mode CREATE");
            assertThatThrownBy(() -> ParallelFile.open(world, first ? path : folder.resolve("g"), FileMode.CREATE))
                    .hasMessageContaining("named another file");
            // These two have one String.hashCode.
            assertThatThrownBy(() -> ParallelFile.open(world, folder.resolve(first ? "Aa" : "BB"), FileMode.CREATE))
                    .hasMessageContaining("named another file");
            assertThatThrownBy(() -> ParallelFile.open(world, first ? path : namesake, FileMode.CREATE))
                    .hasMessageContaining("in another folder");
            try (ParallelFile file = open(world, path, RawFile.Tap.NONE)) {
                assertThatThrownBy(() -> file.truncate(world.rank()))
                        .hasMessageContaining("it gave 1 bytes, but rank 0 gave 0 bytes");
                assertThatThrownBy(first ? () -> file.writeAll(0, filled(1, 0)) : file::sync)
                        .hasMessageContaining("it called sync, but rank 0 called writeAll");
            }
        });
        assertThat(path).hasContent("kept");
    }

    @ParameterizedTest
    @EnumSource
    void aRankThatDiesInMidWriteEndsTheCallOnTheOthers(Transport transport, @TempDir Path folder) {
        List<Throwable> seen = new CopyOnWriteArrayList<>();
        Throwable thrown = catchThrowable(() -> run(3, transport, world -> {
            CompletableFuture<Boolean> underWay = new CompletableFuture<>();
            ParallelFile file = open(world, folder.resolve("f"), (at, bytes) -> underWay.complete(true));
            // Long enough never to end by itself: a round for each block.
            int blocks = 1 << 20;
            Shape own = Shape.strided(blocks, 2, 1024);
            Request<?> write = file.writeAll(2L * world.rank(), own, filled(2 * blocks, 1), request());
            if (world.rank() == 0) {
                underWay.join();
                throw new IllegalStateException("out of luck");
            }
            seen.add(catchThrowable(write::await));
        }));

        assertThat(thrown).hasMessageContaining("out of luck");
        assertThat(seen)
                .hasSize(2)
                .allSatisfy(failure -> assertThat(failure)
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContaining("writeAll of " + folder));
    }

    @Test
    void closingWaitsForNobodyAndFailsTheCollectiveCallsThatNeedThisRank(@TempDir Path folder) {
        run(3, world -> {
            try (ParallelFile file = open(world, folder.resolve("f"), RawFile.Tap.NONE)) {
                if (world.rank() == 0) {
                    Request<?> pending = file.writeAll(0, filled(1, 1), request());
                    file.close();
                    assertThatThrownBy(pending::await).hasMessageContaining("the file was closed during the call");
                    assertThatIllegalStateException().isThrownBy(file::size).withMessageContaining("is closed");
                }
                world.barrier();
                if (world.rank() != 0) {
                    assertThatThrownBy(() -> file.writeAll(0, filled(1, 1))).isInstanceOf(PeerFailedException.class);
                }
            }
        });
    }

    @Test
    void badArgumentsThrowAtTheCallAndChangeNothing(@TempDir Path folder) throws IOException {
        Path path = Files.writeString(folder.resolve("f"), "kept");
        run(1, world -> {
            MemorySegment four = filled(4, 0);
            try (Arena arena = Arena.ofConfined();
                    ParallelFile file = ParallelFile.open(world, path, FileMode.UPDATE);
                    ParallelFile readOnly = ParallelFile.open(world, path, FileMode.READ)) {
                assertThatIndexOutOfBoundsException().isThrownBy(() -> file.write(-1, four));
                assertThatIndexOutOfBoundsException().isThrownBy(() -> file.writeAll(Long.MAX_VALUE - 1, four));
                assertThatIndexOutOfBoundsException().isThrownBy(() -> file.truncate(-1));
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> file.write(0, Shape.contiguous(3), four))
                        .withMessageContaining("selects 3 bytes, but the buffer has 4");
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> file.write(0, Shape.strided(2, 2, 1), four))
                        .withMessageContaining("overlap");
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> file.read(0, four.asReadOnly()))
                        .withMessageContaining("read-only");
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> file.write(0, arena.allocate(4), request()))
                        .withMessageContaining("confined");
                assertThatIllegalStateException().isThrownBy(() -> readOnly.write(0, four));
                assertThatIllegalStateException().isThrownBy(() -> readOnly.truncate(0));
            }
        });
        assertThat(path).hasContent("kept");
    }
}
