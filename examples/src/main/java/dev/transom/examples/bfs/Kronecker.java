package dev.transom.examples.bfs;

import java.util.Arrays;
import java.util.Collections;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.agrona.collections.IntArrayList;

/** The graph of Graph500. It is seeded, so every rank generates the same one. */
final class Kronecker {
    /** The ends of all edges must fit one array. */
    static final int MAX_SCALE = 25;

    private static final int EDGES_PER_VERTEX = 16;

    // The chances of the adjacency matrix's quadrants; the fourth has the rest.
    private static final double A = 0.57;
    private static final double B = 0.19;
    private static final double C = 0.19;

    private Kronecker() {}

    static Edges edges(int scale) {
        SplittableRandom random = new SplittableRandom(scale);
        int vertices = 1 << scale;
        int[] ends = new int[2 * EDGES_PER_VERTEX * vertices];
        for (int i = 0; i < ends.length; i += 2) {
            for (int bit = 0; bit < scale; bit++) {
                double draw = random.nextDouble();
                int quadrant = (draw < A ? 0 : 1) + (draw < A + B ? 0 : 1) + (draw < A + B + C ? 0 : 1);
                ends[i] |= (quadrant / 2) << bit;
                ends[i + 1] |= (quadrant % 2) << bit;
            }
        }
        // Without new numbers, the vertices with the most edges would all fall to rank 0.
        IntArrayList numbers = new IntArrayList();
        IntStream.range(0, vertices).forEach(numbers::addInt);
        Collections.shuffle(numbers, random);
        Arrays.setAll(ends, i -> numbers.getInt(ends[i]));
        return new Edges(vertices, ends[0], ends);
    }
}
