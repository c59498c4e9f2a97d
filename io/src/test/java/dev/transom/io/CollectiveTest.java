package dev.transom.io;

import static dev.transom.io.Fixtures.CHUNK_BYTES;
import static dev.transom.io.Fixtures.assertReads;
import static dev.transom.io.Fixtures.cyclic;
import static dev.transom.io.Fixtures.filled;
import static dev.transom.io.Fixtures.open;
import static dev.transom.io.Fixtures.random;
import static dev.transom.io.Fixtures.request;
import static dev.transom.io.Fixtures.run;
import static dev.transom.io.Fixtures.select;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.CallEvent;
import dev.transom.CallListener;
import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.Op;
import dev.transom.Progress;
import dev.transom.Shape;
import dev.transom.Transom;
import dev.transom.Transport;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CollectiveTest {
    @ParameterizedTest
    @EnumSource
    void anArrayWrittenByThreeRanksIsReadByFive(Transport transport, @TempDir Path folder) throws IOException {
        Path path = folder.resolve("array");
        long[] sizes = {70, 101, 103};
        byte[] array = random(1, 8L * 70 * 101 * 103);

        run(3, transport, world -> {
            Shape own = slab(world, sizes, 2);
            try (ParallelFile file = ParallelFile.open(world, path, FileMode.CREATE)) {
                file.writeAll(0, own, MemorySegment.ofArray(select(array, 0, own)));
            }
        });
        assertThat(Files.readAllBytes(path)).isEqualTo(array);

        run(5, transport, world -> {
            Shape own = slab(world, sizes, 1);
            try (ParallelFile file = ParallelFile.open(world, path, FileMode.READ)) {
                assertReads(file, 0, own, select(array, 0, own));
            }
        });
    }

    @ParameterizedTest
    @CsvSource({"1, AUTO, 1, 0", "2, AUTO, 1, 0", "5, AUTO, 1, 0", "4, AUTO, 2, 0", "3, UDP, 1, 0.02"})
    void randomShapesChangeExactlyTheirBytes(
            int ranks, Transport transport, int hosts, double loss, @TempDir Path folder) {
        Path path = folder.resolve("f");
        Config config = Config.builder()
                .transport(transport)
                .simulatedHosts(hosts)
                .loss(loss)
                .build();
        Transom.runLocal(ranks, config, world -> {
            byte[] expected = new byte[0];
            try (ParallelFile file = open(world, path, RawFile.Tap.NONE)) {
                for (int seed = 0; seed < (transport == Transport.UDP ? 12 : 60); seed++) {
                    // All ranks draw all shapes. Where two overlap, they write the same bytes.
                    Random draw = new Random(seed);
                    List<Shape> shapes = LongStream.range(0, ranks)
                            .mapToObj(rank -> randomShape(draw))
                            .toList();
                    long offset = 64L * draw.nextInt(20);
                    byte[] fresh = random(seed, 20_000);
                    expected = overlay(expected, fresh, offset, shapes);
                    Shape own = shapes.get(world.rank());
                    Shape other = shapes.get((world.rank() + 1) % ranks);

                    file.writeAll(offset, own, MemorySegment.ofArray(select(fresh, offset, own)));

                    assertThat(Files.readAllBytes(path)).as("seed %d", seed).isEqualTo(expected);
                    assertReads(file, offset, other, select(fresh, offset, other));
                }
            }
            long dropped = world.allReduce(world.transom().statistics().datagramsDropped(), Op.SUM);
            assertThat(dropped > 0).isEqualTo(loss > 0);
        });
    }

    @Test
    void aggregatorsWriteWholeChunksHoweverSmallThePieces(@TempDir Path folder) {
        List<Long> lengths = new CopyOnWriteArrayList<>();
        run(4, world -> {
            try (ParallelFile file = open(world, folder.resolve("f"), (at, bytes) -> lengths.add(bytes))) {
                file.writeAll(world.rank(), cyclic(world, 5L * CHUNK_BYTES, 1), filled(5 * CHUNK_BYTES, 1));
            }
        });
        assertThat(lengths).hasSize(20).containsOnly((long) CHUNK_BYTES);
    }

    @Test
    void theNextRoundArrivesAndIsVotedOnWhileThisOneIsWritten(@TempDir Path folder) {
        Semaphore votes = new Semaphore(0);
        CallListener listener = new CallListener() {
            @Override
            public void onEnd(CallEvent call) {}

            @Override
            public void onComplete(CallEvent call) {
                if (call.name().equals("allReduce") && scopeOf(call).equals("file.writeAll")) {
                    votes.release();
                }
            }
        };
        AtomicInteger heldWrites = new AtomicInteger();
        Config config =
                Config.builder().transport(Transport.UDP).listener(listener).build();
        Transom.runLocal(2, config, world -> {
            // The first write of each rank stays in the file until the extents and two rounds have been agreed.
            RawFile.Tap slowDisk = (at, bytes) -> {
                if (at < 2L * CHUNK_BYTES) {
                    votes.acquireUninterruptibly(6);
                    votes.release(6);
                    heldWrites.incrementAndGet();
                }
            };
            try (ParallelFile file = open(world, folder.resolve("f"), slowDisk)) {
                file.writeAll(world.rank(), cyclic(world, 3L * CHUNK_BYTES, 1), filled(3 * CHUNK_BYTES, 1));
            }
        });
        assertThat(heldWrites).hasValue(2);
    }

    @Test
    void piecesBeyondFourGibibytesLandInPlaceAndTheGapCostsNothing(@TempDir Path folder) throws IOException {
        Path path = folder.resolve("sparse");
        long stride = (4L << 30) - 100;
        AtomicInteger accesses = new AtomicInteger();
        run(3, world -> {
            Shape own = Shape.strided(3, 64, stride);
            byte[] data = random(world.rank(), 3 * 64);
            try (ParallelFile file = open(world, path, (at, bytes) -> accesses.incrementAndGet())) {
                file.writeAll(64L * world.rank(), own, MemorySegment.ofArray(data));
                assertReads(file, 64L * world.rank(), own, data);
                byte[] alone = new byte[data.length];
                file.read(64L * world.rank(), own, MemorySegment.ofArray(alone));

                assertThat(alone).isEqualTo(data);
                assertThat(file.size()).isEqualTo(2 * stride + 3 * 64);
            }
        });
        assertThat(accesses).hasValueLessThan(30);
        try (RandomAccessFile plain = new RandomAccessFile(path.toFile(), "r")) {
            byte[] acrossTheMark = new byte[64];
            plain.seek(stride + 64);
            plain.readFully(acrossTheMark);
            assertThat(acrossTheMark).isEqualTo(Arrays.copyOfRange(random(1, 3 * 64), 64, 128));
        }
    }

    @ParameterizedTest
    @EnumSource
    void confinedAndLongArrayBuffersWorkWithManualProgress(Transport transport, @TempDir Path folder) {
        Config config =
                Config.builder().transport(transport).progress(Progress.MANUAL).build();
        Transom.runLocal(2, config, world -> {
            long[] values = new Random(world.rank()).longs(50_000).toArray();
            MemorySegment heap = MemorySegment.ofArray(values);
            long[] copy = new long[values.length];
            Shape own = cyclic(world, values.length / 10, 80);
            try (Arena arena = Arena.ofConfined();
                    ParallelFile file = ParallelFile.open(world, folder.resolve("f"), FileMode.CREATE)) {
                MemorySegment confined = arena.allocate(heap.byteSize());
                file.writeAll(80L * world.rank(), own, heap, request()).await();
                file.readAll(80L * world.rank(), own, confined);
                file.writeAll(heap.byteSize() * world.rank(), confined);
                file.readAll(heap.byteSize() * world.rank(), MemorySegment.ofArray(copy));
            }
            assertThat(copy).isEqualTo(values);
        });
    }

    @Test
    void aProfileShowsEachCallOnceWithItsTransfersBeneathIt(@TempDir Path folder) {
        List<CallEvent> calls = new CopyOnWriteArrayList<>();
        Transom.runLocal(2, Config.builder().listener(calls::add).build(), world -> {
            try (ParallelFile file = open(world, folder.resolve("f"), RawFile.Tap.NONE)) {
                file.writeAll(world.rank(), cyclic(world, 9, 1), filled(9, 1));
                file.readAll(world.rank(), cyclic(world, 9, 1), filled(9, 0), request())
                        .await();
            }
        });
        List<CallEvent> own = calls.stream().filter(call -> call.rank() == 1).toList();
        assertThat(own.stream().filter(call -> call.scope() == null).map(CallEvent::name))
                .containsExactlyInAnyOrder(
                        "join", "leave", "file.open", "file.writeAll", "file.readAll", "await", "file.close");
        assertThat(own.stream().map(call -> scopeOf(call) + " > " + call.name()))
                .contains("file.writeAll > put", "file.readAll > get");
    }

    private static String scopeOf(CallEvent call) {
        CallEvent scope = call.scope();
        return scope == null ? "" : scope.name();
    }

    /** This rank's share of an array of longs that is cut along one dimension. */
    private static Shape slab(Communicator world, long[] sizes, int dimension) {
        long[] starts = new long[sizes.length];
        long[] counts = sizes.clone();
        starts[dimension] = sizes[dimension] * world.rank() / world.size();
        counts[dimension] = sizes[dimension] * (world.rank() + 1) / world.size() - starts[dimension];
        return Shape.subarray(Long.BYTES, sizes, starts, counts);
    }

    private static Shape randomShape(Random draw) {
        long grain = 1L << (3 * draw.nextInt(2));
        long block = grain * (1 + draw.nextInt(draw.nextBoolean() ? 2 : 60));
        return switch (draw.nextInt(5)) {
            case 0 -> Shape.contiguous(draw.nextBoolean() ? 0 : block);
            case 1, 2 -> Shape.strided(draw.nextLong(3000 / block + 1), block, block + grain * draw.nextInt(3));
            default -> {
                List<long[]> blocks = new ArrayList<>();
                for (long at = 0; at < 3000; ) {
                    long length = draw.nextBoolean() ? block : grain * draw.nextInt(4);
                    blocks.add(new long[] {at, length});
                    at += length + grain * draw.nextInt(3);
                }
                Collections.shuffle(blocks, draw);
                yield Shape.indexed(
                        blocks.stream().mapToLong(pair -> pair[0]).toArray(),
                        blocks.stream().mapToLong(pair -> pair[1]).toArray());
            }
        };
    }

    private static byte[] overlay(byte[] old, byte[] fresh, long offset, List<Shape> shapes) {
        long end = shapes.stream().mapToLong(Shape::extent).max().orElseThrow();
        byte[] result = Arrays.copyOf(old, (int) Math.max(old.length, end == 0 ? 0 : offset + end));
        shapes.forEach(shape -> shape.forEachRun((start, count, blockBytes, strideBytes) -> {
            for (long i = 0; i < count; i++) {
                int at = (int) (offset + start + i * strideBytes);
                System.arraycopy(fresh, at, result, at, (int) blockBytes);
            }
        }));
        return result;
    }
}
