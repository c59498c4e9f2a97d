package dev.transom.examples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.transom.Communicator;
import dev.transom.DataType;
import dev.transom.Op;
import dev.transom.RankMain;
import dev.transom.Shape;
import dev.transom.Window;
import java.lang.foreign.MemorySegment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The transpose of the Parallel Research Kernels. It starts from A(i,j) = nj + i and B = 0. Each pass adds A transposed
 * to B, and then adds 1 to A.
 *
 * <p>Each rank owns a band of rows of both. Its rows of A are columns of B, so it turns a strip of them at a time, and
 * accumulates that into the owner's window with a strided {@link Shape}.
 */
@Command(name = "transpose", description = "Adds a matrix's transpose to another.", showDefaultValues = true)
public final class Transpose implements RankMain {
    private static final int MAX_SIZE = 1 << 20;

    /** Rows of B in one accumulate: few enough for a strip to stay in the cache. */
    private static final int STRIP_ROWS = 96;

    @Option(names = "--size", description = "Elements along each side of the matrices.")
    int size = 2000;

    @Option(names = "--iterations", description = "Timed passes.")
    int iterations = 50;

    @Option(names = "--warmup", description = "Passes before those, while the JIT compiles.")
    int warmup = 1;

    public static void main(String[] args) {
        Examples.main(new Transpose(), args);
    }

    @Override
    public void run(Communicator world) {
        Examples.requireRange("--size", size, 1, MAX_SIZE);
        // Beyond 2^53 a double no longer holds every whole number, and the check is exact.
        long mostPasses = Math.min(1 << 24, (1L << 52) / size / size);
        Examples.requireRange("--warmup", warmup, 0, mostPasses / 2);
        Examples.requireRange("--iterations", iterations, 1, mostPasses / 2);
        try (Band band = new Band(world)) {
            double seconds = Examples.timePasses(world, warmup, iterations, band::pass);

            long elements = (long) size * size;
            Examples.verify(world, band.countRightElements(), elements, "elements differ from the formula");
            // Each element is read once and written once, as the Kernels count.
            double bytes = 2.0 * Double.BYTES * elements * iterations;
            Examples.report(
                    world,
                    """
                    transpose: %d x %d matrix, %d iterations on %s
                    verified:  all %,d elements are exact
                    rate:      %,.0f MB/s, %.3f ms an iteration
                    """,
                    size,
                    size,
                    iterations,
                    Examples.count(world.size(), "rank"),
                    elements,
                    bytes / seconds / 1e6,
                    seconds * 1e3 / iterations);
        }
    }

    /** One rank's rows: those of A on the heap, and those of B in its window. */
    private final class Band implements AutoCloseable {
        private final Communicator world;
        private final int first;
        private final int height;
        private final double[][] a;
        private final Window b;
        private final double[] strip;

        Band(Communicator world) {
            this.world = world;
            first = firstRow(world.rank());
            height = firstRow(world.rank() + 1) - first;
            b = world.allocateWindow(offset(height, 0));
            a = new double[height][size];
            strip = new double[STRIP_ROWS * height];
            for (int i = 0; i < height; i++) {
                for (int j = 0; j < size; j++) {
                    a[i][j] = (double) size * j + first + i;
                }
            }
        }

        private int firstRow(int rank) {
            return (int) ((long) size * rank / world.size());
        }

        private long offset(int rowOfBand, int column) {
            return ((long) rowOfBand * size + column) * Double.BYTES;
        }

        void pass() {
            long blockBytes = (long) height * Double.BYTES;
            for (int step = 1; step <= world.size(); step++) {
                // Each rank starts at another target, so that they do not all crowd one.
                int target = (world.rank() + step) % world.size();
                int end = firstRow(target + 1);
                for (int row = firstRow(target); row < end; row += STRIP_ROWS) {
                    int rows = Math.min(STRIP_ROWS, end - row);
                    turnColumns(row, rows);
                    b.accumulate(
                            target,
                            offset(row - firstRow(target), first),
                            Shape.strided(rows, blockBytes, offset(1, 0)),
                            MemorySegment.ofArray(strip),
                            Shape.contiguous(rows * blockBytes),
                            DataType.DOUBLE,
                            Op.SUM);
                }
            }
            b.fence();
        }

        /** Copies columns of A into rows of the strip, and adds 1 to them. */
        private void turnColumns(int from, int count) {
            int i = 0;
            // Eight rows at once keep eight cache misses under way, and write a cache line's worth of the strip.
            for (; i + 8 <= height; i += 8) {
                double[] a0 = a[i];
                double[] a1 = a[i + 1];
                double[] a2 = a[i + 2];
                double[] a3 = a[i + 3];
                double[] a4 = a[i + 4];
                double[] a5 = a[i + 5];
                double[] a6 = a[i + 6];
                double[] a7 = a[i + 7];
                for (int j = from, at = i; j < from + count; j++, at += height) {
                    strip[at] = a0[j]++;
                    strip[at + 1] = a1[j]++;
                    strip[at + 2] = a2[j]++;
                    strip[at + 3] = a3[j]++;
                    strip[at + 4] = a4[j]++;
                    strip[at + 5] = a5[j]++;
                    strip[at + 6] = a6[j]++;
                    strip[at + 7] = a7[j]++;
                }
            }
            for (; i < height; i++) {
                for (int j = 0; j < count; j++) {
                    strip[j * height + i] = a[i][from + j]++;
                }
            }
        }

        long countRightElements() {
            MemorySegment rows = b.memory();
            double passes = warmup + iterations;
            long count = 0;
            for (int i = 0; i < height; i++) {
                for (int j = 0; j < size; j++) {
                    double expected = ((double) size * (first + i) + j) * passes + (passes - 1) * passes / 2;
                    count += rows.get(JAVA_DOUBLE, offset(i, j)) == expected ? 1 : 0;
                }
            }
            return count;
        }

        @Override
        public void close() {
            b.close();
        }
    }
}
