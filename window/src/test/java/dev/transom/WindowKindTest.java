package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Allocated, borrowed and file-backed windows, and their creation. */
class WindowKindTest {
    @TempDir
    Path directory;

    @OnEveryPath
    void aNewWindowIsZeroedAndKnowsTheSizeOfEveryRank(Topology topology) {
        topology.run(3, world -> {
            for (int round = 0; round < 3; round++) {
                try (Window window = world.allocateWindow(5001L * world.rank())) {
                    assertSameBytes(window.memory(), zeros(5001L * world.rank()));
                    assertThat(IntStream.range(0, 3).mapToLong(window::size)).containsExactly(0L, 5001L, 10_002L);
                    assertThatIllegalStateException().isThrownBy(window::force).withMessageContaining("mapWindow");
                    assertThatIllegalStateException()
                            .isThrownBy(() -> window.detach(0))
                            .withMessageContaining("createDynamicWindow");
                    window.memory().fill((byte) 1);
                }
            }
        });
    }

    @OnEveryPath
    void theRanksOfAHostStoreStraightIntoEachOthersMemory(Topology topology) {
        topology.run(4, world -> {
            Communicator host = world.splitByHost();
            assertThat(host.size()).isEqualTo(topology == Topology.DIRECT ? 4 : topology == Topology.MIXED ? 2 : 1);
            Window window = host.allocateWindow(8);
            window.sharedMemory((host.rank() + 1) % host.size()).orElseThrow().set(JAVA_LONG, 0, 7);
            window.fence();
            assertThat(longsOf(window.memory())).containsExactly(7);
        });
    }

    @OnEveryPath
    void twoWindowsOverOneBufferSeeTheSameBytesAndAreAtomicAgainstEachOther(Topology topology) {
        topology.run(3, world -> {
            long[] buffer = new long[2];
            Window whole = world.createWindow(longs(buffer));
            Window half = world.createWindow(longs(buffer).asSlice(8));
            for (int i = 0; i < 5000; i++) {
                whole.accumulateLong(0, 8, 1, Op.SUM);
                half.accumulateLong(0, 0, 1, Op.SUM);
            }
            whole.fence();
            half.fence();
            assertThat(List.of(whole.getLong(0, 8), half.getLong(0, 0))).containsOnly(30_000L);
            assertThat(buffer).containsExactly(0, world.rank() == 0 ? 30_000 : 0);
            whole.fence();
        });
    }

    @OnEveryPath
    void aLaterJobReopensTheRawBytesOfAFileWindow(Topology topology) throws IOException {
        Path file = directory.resolve("one file");
        long part = 5000;
        topology.run(3, world -> {
            try (Window window = world.mapWindow(file, 3 + world.rank() * part, part, Access.READ_WRITE)) {
                assertSameBytes(window.memory(), zeros(part));
                window.fence();
                int next = (world.rank() + 1) % 3;
                window.put(next, 0, noise(3 * part, 1).asSlice(next * part, part));
                window.accumulateLong(next, 8, 0, Op.SUM);
                window.fence();
                window.force();
            }
        });
        assertSameBytes(MemorySegment.ofArray(Files.readAllBytes(file)).asSlice(3), noise(3 * part, 1));

        topology.run(2, world -> {
            Window window = world.mapWindow(file, 3, 3 * part, Access.READ_ONLY);
            MemorySegment seen = zeros(3 * part);
            window.get(1 - world.rank(), 0, seen);
            window.fence();
            assertSameBytes(seen, noise(3 * part, 1));
            assertThatIllegalArgumentException().isThrownBy(() -> window.putLong(world.rank(), 0, 1));
        });
    }

    @OnEveryPath
    void aShortFileIsExtendedWithZerosAndKeepsItsData(Topology topology) {
        topology.run(3, world -> {
            Path file = Files.write(directory.resolve("rank-" + world.rank()), new byte[] {7});
            Window window = world.mapWindow(file, 0, 16, Access.READ_WRITE);
            window.accumulateLong(0, 8, 1, Op.SUM);
            window.fence();
            assertThat(longsOf(window.memory())).containsExactly(7, world.rank() == 0 ? 3 : 0);
            assertThat(file).hasSize(16);
        });
    }

    @OnEveryPath
    void aCreationThatFailsOnOneRankFailsOnAllWithTheCause(Topology topology) {
        Path file = directory.resolve("file");
        topology.run(3, world -> {
            boolean odd = world.rank() == 1;
            try (Arena confined = Arena.ofConfined()) {
                assertFails(world, () -> world.createWindow(odd ? confined.allocate(8) : zeros(8)), "confined segment");
            }
            assertFails(world, () -> world.createWindow(odd ? null : zeros(8)), "the memory is null");
            assertFails(world, () -> world.mapWindow(odd ? null : file, 0, 0, Access.READ_WRITE), "the file is null");
            assertFails(world, () -> world.allocateWindow(odd ? -1 : 8), "not -1");
            assertFails(world, () -> world.allocateWindow(odd ? 1L << 49 : 8), "562949953421312 bytes");
            assertFails(
                    world,
                    () -> world.mapWindow(
                            odd ? directory.resolve("missing/file") : file, 8L * world.rank(), 8, Access.READ_WRITE),
                    "no directory");
            assertFails(world, () -> world.mapWindow(file, 0, odd ? 1000 : 8, Access.READ_ONLY), "not 1000");
            assertFails(world, () -> world.mapWindow(file, odd ? -1 : 0, 8, Access.READ_ONLY), "position -1");

            Window window = world.allocateWindow(8);
            window.accumulateLong(1, 0, 1, Op.SUM);
            window.fence();
            assertThat(window.getLong(1, 0)).isEqualTo(3);
        });
    }

    @OnEveryPath
    void twoRanksOfAHostCannotMapTheSameBytesForWriting(Topology topology) {
        Path file = directory.resolve("file");
        topology.run(3, world -> {
            long position = new long[] {0, 100, 7}[world.rank()];
            assertThatThrownBy(() -> world.mapWindow(file, position, 8, Access.READ_WRITE))
                    .hasMessageContaining("map the same bytes");
            try (Window window =
                    world.mapWindow(file, 0, 8, world.rank() == 0 ? Access.READ_WRITE : Access.READ_ONLY)) {
                window.accumulateLong(0, 0, 1, Op.SUM);
                window.fence();
                assertThat(longsOf(window.memory())).containsExactly(3);
            }
        });
    }

    @OnEveryPath
    void aRankThatExposesNothingPassesTheNullSegment(Topology topology) {
        topology.run(3, world -> {
            Window window = world.createWindow(world.rank() == 0 ? zeros(8) : MemorySegment.NULL);
            window.accumulateLong(0, 0, 1, Op.SUM);
            window.fence();
            assertThat(window.getLong(0, 0)).isEqualTo(3);
            assertThat(window.size(1)).isZero();
            window.fence();
        });
    }

    /** A sparse file takes no room, and neither does the rest of the test. */
    @OnEveryPath
    void aFiveGibFileWindowIsExactAcrossTwoToThe31And32(Topology topology) throws IOException {
        Path file = directory.resolve("sparse");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.allocate(1), (5L << 30) - 1);
        }
        topology.run(
                3,
                world -> checkFiveGib(
                        world, world.mapWindow(file, 0, world.rank() == 0 ? 5L << 30 : 0, Access.READ_WRITE)));
    }

    @Tag("soak")
    @OnEveryPath
    void aFiveGibAllocatedWindowIsExactAcrossTwoToThe31And32(Topology topology) {
        topology.run(3, world -> checkFiveGib(world, world.allocateWindow(world.rank() == 0 ? 5L << 30 : 0)));
    }

    private static void checkFiveGib(Communicator world, Window window) {
        int bytes = 1 << 18;
        long border = (long) world.rank() << 31;
        long start = world.rank() == 0 ? (5L << 30) - bytes : border - bytes / 2;
        window.put(0, start, noise(bytes, world.rank()));
        window.accumulate(0, start, noise(bytes, 9), DataType.LONG, Op.BIT_XOR);
        MemorySegment expected = noise(bytes, world.rank());
        Arithmetic.combine(expected, noise(bytes, 9), DataType.LONG, Op.BIT_XOR);
        MemorySegment seen = zeros(bytes);
        window.get(0, start, seen);
        window.put(0, (1 << 20) + 8L * world.rank(), Shape.strided(2, 8, 1L << 32), longs(1, 2), Shape.contiguous(16));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> window.put(0, Long.MAX_VALUE - 7, zeros(16)));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> window.putLong(0, (5L << 30) - 7, 1));
        window.fence();
        assertSameBytes(seen, expected);
        if (world.rank() == 0) {
            MemorySegment memory = window.memory();
            assertThat(longsOf(memory.asSlice(1 << 20, 24))).containsOnly(1);
            assertThat(longsOf(memory.asSlice((1L << 32) + (1 << 20), 24))).containsOnly(2);
            assertThat(memory.get(JAVA_LONG, 1L << 32))
                    .isEqualTo(longsOf(noise(bytes, 2))[bytes / 16] ^ longsOf(noise(bytes, 9))[bytes / 16]);
            assertSameBytes(memory.asSlice(0, bytes), zeros(bytes));
        }
    }

    private static void assertFails(Communicator world, ThrowingCallable creation, String cause) {
        Throwable thrown = catchThrowable(creation);
        assertThat(thrown).hasMessageContaining(cause);
        if (world.rank() != 1) {
            assertThat(thrown).isInstanceOf(TransomException.class).hasMessageContaining("failed on rank");
        }
    }
}
