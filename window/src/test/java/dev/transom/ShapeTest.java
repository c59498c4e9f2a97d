package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class ShapeTest {
    @Property(seed = "1", tries = 3000)
    void theOverlapCheckAndIndexedShapesAgreeWithBruteForce(@ForAll("blocks") List<List<Integer>> blocks) {
        long[] offsets = column(blocks, 0);
        long[] lengths = column(blocks, 1);
        Layout layout = Layout.indexed(offsets, lengths);
        assertThat(Ranges.overlap(offsets, lengths)).isEqualTo(selectsAByteTwice(layout));
        assertAgrees(layout);
    }

    @Property(seed = "2", tries = 500)
    void stridedShapesAgreeWithBruteForce(
            @ForAll("small") int count, @ForAll("small") int blockBytes, @ForAll("small") int stride) {
        assertAgrees(Layout.strided(count, blockBytes, stride));
    }

    @Property(seed = "3", tries = 1000)
    void subarraysAgreeWithBruteForce(
            @ForAll("dimensions") List<List<Integer>> dimensions, @ForAll("small") int extraBytes) {
        long[] sizes = dimensions.stream()
                .mapToLong(parts -> parts.get(0) + parts.get(1) + parts.get(2))
                .toArray();
        assertAgrees(Layout.subarray(1 + extraBytes, sizes, column(dimensions, 0), column(dimensions, 1)));
    }

    @Provide
    Arbitrary<Integer> small() {
        return Arbitraries.integers().between(0, 6);
    }

    /** Offset and length. */
    @Provide
    Arbitrary<List<List<Integer>>> blocks() {
        return Combinators.combine(
                        Arbitraries.integers().between(0, 24),
                        Arbitraries.integers().between(0, 3))
                .as((offset, length) -> List.of(offset, length))
                .list()
                .ofMaxSize(7);
    }

    /** The elements before, in and after the block. */
    @Provide
    Arbitrary<List<List<Integer>>> dimensions() {
        Arbitrary<Integer> margin = Arbitraries.of(0, 0, 1, 2);
        return Combinators.combine(margin, Arbitraries.of(0, 1, 1, 2, 2, 3, 3), margin)
                .as((before, count, after) -> List.of(before, count, after))
                .list()
                .ofMinSize(1)
                .ofMaxSize(4);
    }

    @Test
    void emptyTouchingAndDescendingRangesDoNotOverlap() {
        assertThat(Ranges.overlap(new long[] {5, 8, 0, 3}, new long[] {0, 8, 8, 0}))
                .isFalse();
        assertThat(Ranges.overlap(new long[] {Long.MAX_VALUE - 1, 0}, new long[] {1, Long.MAX_VALUE - 1}))
                .isFalse();
        assertThat(Ranges.overlap(new long[] {9, 50, 0}, new long[] {0, 1, 100}))
                .isTrue();
    }

    @Test
    void aMillionDescendingBlocksAreCheckedWithoutComparingEveryPair() {
        long[] offsets =
                LongStream.range(0, 1_000_000).map(i -> 8 * (1_000_000 - i)).toArray();
        long[] lengths = longsOf(repeated(offsets.length, 8));
        assertThat(Shape.indexed(offsets, lengths).overlaps()).isFalse();
        lengths[500_000]++;
        assertThat(Shape.indexed(offsets, lengths).overlaps()).isTrue();
    }

    @Test
    void aBadShapeIsRefusedWithItsValues() {
        long[] one = {1};
        Map<String, ThrowingCallable> byMessage = Map.of(
                "-1 bytes",
                () -> Shape.contiguous(-1),
                "stride -8",
                () -> Shape.strided(2, 8, -8),
                "beyond 2^63",
                () -> Shape.strided(1L << 40, 8, 1L << 40),
                "1 offsets, but 0 lengths",
                () -> Shape.indexed(one, new long[0]),
                "block 0 has 1 bytes at -1",
                () -> Shape.indexed(new long[] {-1}, one),
                "at " + Long.MAX_VALUE,
                () -> Shape.indexed(new long[] {Long.MAX_VALUE}, one),
                "dimension 0 has 4 elements, not 4 from 1",
                () -> Shape.subarray(8, new long[] {4}, one, new long[] {4}),
                "positive element size",
                () -> Shape.subarray(0, one, one, one),
                "the shape reaches",
                () -> Shape.subarray(8, new long[] {1L << 40, 1L << 40}, new long[2], new long[] {1, 1}),
                "at most 67108864 runs",
                () -> Shape.subarray(1, new long[] {1 << 27, 3, 3}, new long[3], new long[] {1 << 27, 2, 2}));
        byMessage.forEach((message, call) ->
                assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(message));
        assertThat(Shape.strided(3, 2, 5)).hasToString("a shape of 6 bytes with extent 12");
    }

    @OnEveryPath
    void aStridedGetIsAllThereInsideItsCallbackAndLeavesTheGaps(Topology topology) {
        Shape shape = Shape.strided(16, 2 * 8, 4 * 8);
        long[] expected = LongStream.range(0, 64).map(i -> i % 4 < 2 ? i : -1).toArray();
        topology.run(3, world -> {
            Window window = world.allocateWindow(64 * 8);
            window.memory().copyFrom(longs(LongStream.range(0, 64).toArray()));
            window.fence();
            MemorySegment destination = repeated(64, -1);
            MemorySegment seen = zeros(64 * 8);
            window.get(
                            (world.rank() + 1) % 3,
                            0,
                            shape,
                            destination,
                            shape,
                            Request.of(destination, (request, filled) -> seen.copyFrom(filled)))
                    .await();
            assertThat(longsOf(seen)).isEqualTo(expected);
        });
    }

    @OnEveryPath
    void theRightElementsMoveBetweenDifferentShapesThatStartAtOffsets(Topology topology) {
        Shape corner = Shape.subarray(8, new long[] {3, 3}, new long[] {1, 1}, new long[] {2, 2});
        Shape descending = Shape.indexed(new long[] {40, 0}, new long[] {8, 24});
        topology.run(3, world -> {
            Window window = world.allocateWindow(56);
            window.put((world.rank() + 1) % 3, 8, descending, longs(1, 2, 3, 4, 5, 6, 7, 8, 9), corner);
            window.fence();
            assertThat(longsOf(window.memory())).containsExactly(0, 6, 8, 9, 0, 0, 5);
        });
    }

    @OnEveryPath
    void singleWordsAreScatteredAndGatheredOnEitherSide(Topology topology) {
        topology.run(3, world -> {
            int next = (world.rank() + 1) % 3;
            for (int word : new int[] {Integer.BYTES, Long.BYTES}) {
                long[] offsets = new Random(word)
                        .longs(0, 300)
                        .distinct()
                        .limit(100)
                        .map(at -> at * word)
                        .toArray();
                Shape words = Shape.indexed(
                        offsets, LongStream.of(offsets).map(at -> word).toArray());
                Shape block = Shape.indexed(new long[] {24}, new long[] {100L * word});
                MemorySegment packed = zeros(2400);
                MemorySegment spread = zeros(2400);
                for (int i = 0; i < offsets.length; i++) {
                    packed.asSlice(24 + (long) i * word, word).fill((byte) (i + 1));
                    spread.asSlice(offsets[i], word).fill((byte) (i + 1));
                }
                // The shape must not depend on the caller's array.
                Arrays.fill(offsets, 0);
                try (Window window = world.allocateWindow(8 + 2 * 2400)) {
                    window.put(next, 8, words, packed, block);
                    window.put(next, 2408, block, spread, words);
                    window.fence();
                    assertSameBytes(window.memory().asSlice(8, 2400), spread);
                    assertSameBytes(window.memory().asSlice(2408), packed);

                    MemorySegment gathered = zeros(2400);
                    MemorySegment scattered = zeros(2400);
                    window.get(next, 8, words, gathered, block);
                    window.get(next, 2408, block, scattered, words);
                    window.fence();
                    assertSameBytes(gathered, packed);
                    assertSameBytes(scattered, spread);
                }
            }
        });
    }

    /** Short runs of differing lengths, around a long one. */
    @OnEveryPath
    void unequalBlocksAreScatteredAndGatheredOnEitherSide(Topology topology) {
        Layout layout = Layout.indexed(
                new long[] {90, 3, 10, 20, 24, 28, 32, 36, 40, 60}, new long[] {8, 5, 5, 2, 2, 2, 2, 2, 2, 20});
        Shape block = Shape.indexed(new long[] {7}, new long[] {50});
        MemorySegment packed = zeros(100);
        MemorySegment spread = zeros(100);
        layout.unpack(packed.asSlice(7, 50).copyFrom(noise(50, 1)), spread);
        topology.run(3, world -> {
            int next = (world.rank() + 1) % 3;
            Window window = world.allocateWindow(208);
            window.put(next, 8, layout.shape(), packed, block);
            window.put(next, 108, block, spread, layout.shape());
            MemorySegment gathered = zeros(100);
            MemorySegment scattered = zeros(100);
            window.get(next, 8, layout.shape(), gathered, block);
            window.get(next, 108, block, scattered, layout.shape());
            window.fence();
            assertSameBytes(window.memory().asSlice(8, 100), spread);
            assertSameBytes(window.memory().asSlice(108), packed);
            assertSameBytes(gathered, packed);
            assertSameBytes(scattered, spread);
        });
    }

    /** Many frames and stripes; blocks of 24 bytes straddle the stripes, and the pieces of the other side. */
    @OnEveryPath
    void longListsOfSmallBlocksServeEveryTransfer(Topology topology) {
        int bytes = 240_000;
        topology.run(3, world -> {
            int next = (world.rank() + 1) % 3;
            SplittableRandom random = new SplittableRandom(1);
            for (int blockBytes : new int[] {4, 8, 24, 120}) {
                Layout target = Layout.listed(random, bytes / blockBytes, blockBytes, 4);
                for (Layout local : List.of(Layout.strided(1, bytes, 0), Layout.listed(random, bytes / 16, 16, 4))) {
                    int[] values = random.ints(bytes / 4).toArray();
                    MemorySegment once = spread(local, values, 1);
                    MemorySegment fetched = zeros(local.extent());
                    MemorySegment got = zeros(local.extent());
                    try (Window window = world.allocateWindow(8 + target.extent())) {
                        window.put(next, 8, target.shape(), once, local.shape());
                        window.accumulate(next, 8, target.shape(), once, local.shape(), DataType.INT, Op.SUM);
                        window.getAndAccumulate(
                                next, 8, target.shape(), once, fetched, local.shape(), DataType.INT, Op.SUM);
                        window.get(next, 8, target.shape(), got, local.shape());
                        window.fence();
                        assertSameBytes(fetched, spread(local, values, 2));
                        assertSameBytes(got, spread(local, values, 3));
                        assertSameBytes(window.memory().asSlice(8), spread(target, values, 3));
                    }
                }
            }
        });
    }

    @Test
    void aShapeTravelsAsItsDescriptionAndNotElementByElement() {
        int elements = 100_000;
        AtomicLong bytesSent = new AtomicLong();
        Config config = Topology.UDP
                .config()
                .tap(rank -> (to, datagram, wire) -> {
                    bytesSent.addAndGet(rank == 0 ? datagram.remaining() : 0);
                    return true;
                })
                .build();
        Transom.runLocal(2, config, world -> {
            Window window = world.allocateWindow(16L * elements);
            window.memory().fill((byte) -1);
            window.fence();
            if (world.rank() == 0) {
                long before = bytesSent.get();
                MemorySegment packed = zeros(8L * elements);
                window.get(1, 0, Shape.strided(elements, 8, 16), packed, Shape.contiguous(8L * elements));
                window.flush(1);
                assertSameBytes(packed, repeated(elements, -1));
                assertThat(bytesSent.get() - before).isBetween(1L, elements / 2L);
            }
        });
    }

    private static MemorySegment spread(Layout layout, int[] values, int factor) {
        MemorySegment spread = zeros(layout.extent());
        layout.unpack(
                MemorySegment.ofArray(
                        IntStream.of(values).map(value -> value * factor).toArray()),
                spread);
        return spread;
    }

    private static long[] column(List<List<Integer>> rows, int index) {
        return rows.stream().mapToLong(row -> row.get(index)).toArray();
    }

    private static boolean selectsAByteTwice(Layout layout) {
        return IntStream.of(layout.positions()).distinct().count() < layout.positions().length;
    }

    private static void assertAgrees(Layout layout) {
        IntStream.Builder visited = IntStream.builder();
        layout.shape()
                .forEachRun((offset, count, blockBytes, stride) -> LongStream.range(0, count * blockBytes)
                        .forEach(i -> visited.add((int) (offset + i / blockBytes * stride + i % blockBytes))));
        assertThat(visited.build().toArray()).isEqualTo(layout.positions());
        assertThat(layout.shape().byteSize()).isEqualTo(layout.positions().length);
        assertThat(layout.shape().extent()).isEqualTo(layout.extent());
        assertThat(layout.shape().overlaps()).isEqualTo(selectsAByteTwice(layout));
    }
}
