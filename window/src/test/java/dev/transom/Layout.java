package dev.transom;

import static dev.transom.Segments.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A shape, and the bytes that it should select, listed one by one from its definition. */
@SuppressWarnings("ArrayRecordComponent")
record Layout(String name, Shape shape, int[] positions) {
    static Layout strided(int count, int blockBytes, int stride) {
        return new Layout(
                "strided(" + count + ", " + blockBytes + ", " + stride + ")",
                Shape.strided(count, blockBytes, stride),
                IntStream.range(0, count * blockBytes)
                        .map(i -> i / blockBytes * stride + i % blockBytes)
                        .toArray());
    }

    static Layout indexed(long[] offsets, long[] lengths) {
        return new Layout(
                "indexed(" + Arrays.toString(offsets) + ", " + Arrays.toString(lengths) + ")",
                Shape.indexed(offsets, lengths),
                IntStream.range(0, offsets.length)
                        .flatMap(i -> IntStream.range((int) offsets[i], (int) (offsets[i] + lengths[i])))
                        .toArray());
    }

    static Layout subarray(int elementBytes, long[] sizes, long[] starts, long[] counts) {
        int total = (int) LongStream.of(sizes).reduce(elementBytes, (a, b) -> a * b);
        IntStream inside = IntStream.range(0, total).filter(position -> {
            long rest = position / elementBytes;
            for (int d = sizes.length - 1; d >= 0; rest /= sizes[d--]) {
                if (rest % sizes[d] < starts[d] || rest % sizes[d] >= starts[d] + counts[d]) {
                    return false;
                }
            }
            return true;
        });
        return new Layout(
                "subarray(" + elementBytes + ", " + Arrays.deepToString(new long[][] {sizes, starts, counts}) + ")",
                Shape.subarray(elementBytes, sizes, starts, counts),
                inside.toArray());
    }

    /** One that selects {@code rows * columns} elements, each once, and spans at most twelve times their bytes. */
    static Layout random(SplittableRandom random, int elementBytes, int rows, int columns) {
        int rowBytes = columns * elementBytes;
        return switch (random.nextInt(7)) {
            case 0 -> strided(1, rows * rowBytes, 0);
            case 1 -> strided(rows, rowBytes, rowBytes + random.nextInt(3) * elementBytes);
            case 2 -> strided(rows * columns, elementBytes, random.nextInt(1, 4) * elementBytes);
            case 3 ->
                subarray(
                        elementBytes,
                        new long[] {rows + 1, columns + 1, 2},
                        new long[] {random.nextInt(2), random.nextInt(2), random.nextInt(2)},
                        new long[] {rows, columns, 1});
            case 4 -> listed(random, rows * columns, elementBytes, elementBytes);
            case 5 -> listed(random, rows, rowBytes, elementBytes);
            default -> scattered(random, elementBytes, rows * columns);
        };
    }

    /** Blocks of one length, in no order, with gaps of up to two elements. */
    static Layout listed(SplittableRandom random, int count, int blockBytes, int elementBytes) {
        List<Long> starts = new ArrayList<>();
        for (long at = 0; starts.size() < count; at += blockBytes) {
            at += (long) random.nextInt(3) * elementBytes;
            starts.add(at);
        }
        // Some neighbours stay together, to share a lock.
        Collections.shuffle(starts.subList(count / 2, count), random);
        return indexed(
                starts.stream().mapToLong(Long::longValue).toArray(),
                starts.stream().mapToLong(_ -> blockBytes).toArray());
    }

    private static Layout scattered(SplittableRandom random, int elementBytes, int elements) {
        List<long[]> blocks = new ArrayList<>();
        int longest = random.nextBoolean() ? 3 : elements;
        for (long left = elements, at = 0; left > 0; ) {
            long length = Math.min(left, random.nextInt(1, longest + 1));
            at += random.nextInt(3);
            blocks.add(new long[] {at * elementBytes, length * elementBytes});
            at += length;
            left -= length;
        }
        blocks.add(new long[] {random.nextInt(9), 0});
        Collections.shuffle(blocks, random);
        return indexed(
                blocks.stream().mapToLong(block -> block[0]).toArray(),
                blocks.stream().mapToLong(block -> block[1]).toArray());
    }

    int extent() {
        return IntStream.of(positions).max().orElse(-1) + 1;
    }

    MemorySegment pack(MemorySegment spread) {
        MemorySegment packed = zeros(positions.length);
        for (int i = 0; i < positions.length; i++) {
            packed.set(JAVA_BYTE, i, spread.get(JAVA_BYTE, positions[i]));
        }
        return packed;
    }

    void unpack(MemorySegment packed, MemorySegment spread) {
        for (int i = 0; i < positions.length; i++) {
            spread.set(JAVA_BYTE, positions[i], packed.get(JAVA_BYTE, i));
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
