package dev.transom;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** A random shape, and where each of its elements lies. Its extent is at most twice its size. */
@SuppressWarnings("ArrayRecordComponent")
record SimulatedShape(Shape shape, int[] offsets) {
    static SimulatedShape contiguous(int elements, int elementBytes) {
        return rows(Shape.contiguous((long) elements * elementBytes), elements, elementBytes, elements, 0, 0);
    }

    static SimulatedShape random(SplittableRandom random, int elements, int elementBytes) {
        if (elements == 0 || random.nextInt(4) == 0) {
            return contiguous(elements, elementBytes);
        } else if (random.nextInt(3) == 0) {
            return indexed(random, elements, elementBytes);
        }
        int columns = 1 + random.nextInt(Math.min(elements, 8));
        while (elements % columns != 0) {
            columns--;
        }
        int rows = elements / columns;
        int pitch = columns + random.nextInt(columns + 1);
        if (random.nextBoolean()) {
            Shape strided = Shape.strided(rows, (long) columns * elementBytes, (long) pitch * elementBytes);
            return rows(strided, elements, elementBytes, columns, pitch, 0);
        }
        int first = random.nextInt(pitch - columns + 1);
        Shape block = Shape.subarray(
                elementBytes, new long[] {rows, pitch}, new long[] {0, first}, new long[] {rows, columns});
        return rows(block, elements, elementBytes, columns, pitch, first);
    }

    int extent() {
        return (int) shape.extent();
    }

    private static SimulatedShape rows(Shape shape, int elements, int elementBytes, int columns, int pitch, int first) {
        int[] offsets = new int[elements];
        for (int i = 0; i < elements; i++) {
            offsets[i] = (i / columns * pitch + first + i % columns) * elementBytes;
        }
        return new SimulatedShape(shape, offsets);
    }

    private static SimulatedShape indexed(SplittableRandom random, int elements, int elementBytes) {
        record Block(int start, int length) {}
        List<Block> blocks = new ArrayList<>();
        for (int left = elements, end = 0; left > 0; ) {
            int length = random.nextInt(Math.min(left, 3 + elements / 8) + 1);
            int start = end + random.nextInt(length + 1);
            blocks.add(new Block(start, length));
            end = start + length;
            left -= length;
        }
        Collections.shuffle(blocks, random);
        return new SimulatedShape(
                Shape.indexed(
                        blocks.stream()
                                .mapToLong(block -> (long) block.start * elementBytes)
                                .toArray(),
                        blocks.stream()
                                .mapToLong(block -> (long) block.length * elementBytes)
                                .toArray()),
                blocks.stream()
                        .flatMapToInt(block -> IntStream.range(block.start, block.start + block.length))
                        .map(element -> element * elementBytes)
                        .toArray());
    }
}
