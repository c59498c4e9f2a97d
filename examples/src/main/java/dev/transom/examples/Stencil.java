package dev.transom.examples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.RankMain;
import dev.transom.Window;
import java.lang.foreign.MemorySegment;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The stencil of the Parallel Research Kernels. It starts from in(i,j) = i + j and out = 0. Each pass adds a star-shaped
 * difference of {@code in}, which is 2 everywhere, to {@code out}, and then adds 1 to {@code in}.
 *
 * <p>Each rank owns a band of rows. Before a pass it puts the rows that others need into their windows.
 */
@Command(name = "stencil", description = "A star stencil on a square grid.", showDefaultValues = true)
public final class Stencil implements RankMain {
    private static final int MAX_SIZE = 1 << 20;
    private static final double TOLERANCE = 1e-8;

    @Option(names = "--size", description = "Points along each side of the grid.")
    int size = 1000;

    @Option(names = "--radius", description = "Points in each arm of the star.")
    int radius = 2;

    @Option(names = "--iterations", description = "Timed passes.")
    int iterations = 200;

    @Option(names = "--warmup", description = "Passes before those, while the JIT compiles.")
    int warmup = 1;

    public static void main(String[] args) {
        Examples.main(new Stencil(), args);
    }

    @Override
    public void run(Communicator world) {
        Examples.require(iterations >= 1, "--iterations must be at least 1, not " + iterations);
        Examples.require(warmup >= 0, "--warmup must be at least 0, not " + warmup);
        Examples.require(radius >= 1, "--radius must be at least 1, not " + radius);
        Examples.require(
                size > 2L * radius && size <= MAX_SIZE,
                "--size must be more than twice the radius and at most " + MAX_SIZE + ", not " + size);
        long heapMegabytes = (2L * Double.BYTES * size * (size / world.size())) >> 20;
        Examples.require(
                heapMegabytes < world.allReduce(Runtime.getRuntime().maxMemory() >> 20, Op.MIN),
                "--size " + size + " needs " + heapMegabytes
                        + " MiB of heap on each rank: use more ranks, or --jvm-option=-Xmx");
        try (Band band = new Band(world)) {
            double seconds = Examples.timePasses(world, warmup, iterations, band::pass);

            double expected = 2.0 * warmup + 2.0 * iterations;
            long points = Math.powExact(size - 2L * radius, 2);
            Examples.verify(world, band.countPointsNear(expected), points, "points are not " + expected);
            // A multiplication and an addition for each point of the star, and the increment, as the Kernels count.
            double flops = (2 * (4.0 * radius + 1) + 1) * points * iterations;
            Examples.report(
                    world,
                    """
                    stencil:  %d x %d grid, radius %d, %d iterations on %s
                    verified: all %,d interior points are %.0f
                    rate:     %,.0f MFlop/s, %.3f ms an iteration
                    """,
                    size,
                    size,
                    radius,
                    iterations,
                    Examples.count(world.size(), "rank"),
                    points,
                    expected,
                    flops / seconds / 1e6,
                    seconds * 1e3 / iterations);
        }
    }

    /**
     * One rank's rows. They are arrays, whose loops the JIT vectorises best, and the window holds only halos: the
     * {@code radius} rows above the band, and as many below.
     */
    private final class Band implements AutoCloseable {
        private final Communicator world;
        private final int first;
        private final int end;
        private final Window window;
        private final double[][] in;

        /** The interior columns alone. */
        private final double[][] out;

        /** Passes take turns at two halos, so that a fast neighbour's next edges do not overwrite those being read. */
        private int halo;

        Band(Communicator world) {
            this.world = world;
            first = firstRow(world.rank());
            end = firstRow(world.rank() + 1);
            window = world.allocateWindow(2 * haloBytes());
            in = new double[end - first + 2 * radius][size];
            out = new double[end - first][size - 2 * radius];
            for (int i = first; i < end; i++) {
                for (int j = 0; j < size; j++) {
                    row(i)[j] = i + j;
                }
            }
        }

        private int firstRow(int rank) {
            return (int) ((long) size * rank / world.size());
        }

        private double[] row(int i) {
            return in[i - first + radius];
        }

        /** Where row i lies in the halo of {@code rank}. */
        private long offset(int rank, int i) {
            int edge = i < firstRow(rank) ? firstRow(rank) : firstRow(rank + 1);
            return halo * haloBytes() + ((long) i - edge + radius) * size * Double.BYTES;
        }

        private long haloBytes() {
            return 2L * radius * size * Double.BYTES;
        }

        void pass() {
            putEdges();
            window.fence();
            for (int k = 0; k < radius; k++) {
                readHalo(first - 1 - k);
                readHalo(end + k);
            }
            for (int i = first; i < end + radius; i++) {
                if (i >= radius && i < Math.min(end, size - radius)) {
                    addStar(i);
                }
                // No later star reaches back to this row, and it is still in the cache.
                if (i - radius >= first) {
                    increment(row(i - radius));
                }
            }
            halo = 1 - halo;
        }

        /** Bands thinner than the radius need rows from beyond their neighbours, so any rank may want some. */
        private void putEdges() {
            for (int rank = 0; rank < world.size(); rank++) {
                int from = Math.max(first, firstRow(rank) - radius);
                int to = Math.min(end, firstRow(rank + 1) + radius);
                for (int i = from; i < to && rank != world.rank(); i++) {
                    window.put(rank, offset(rank, i), MemorySegment.ofArray(row(i)));
                }
            }
        }

        private void readHalo(int i) {
            MemorySegment.copy(window.memory(), JAVA_DOUBLE, offset(world.rank(), i), row(i), 0, size);
        }

        private void addStar(int i) {
            double[] sums = out[i - first];
            double[] centre = row(i);
            // The JIT vectorises a loop only if it is short and its offsets are constants, so the usual radius has two.
            if (radius == 2) {
                // The far points go first, so that the cache misses of their new row overlap those of the sums.
                addFarPoints(sums, row(i - 2), centre, row(i + 2));
                addNearPoints(sums, row(i - 1), centre, row(i + 1));
                return;
            }
            for (int k = 1; k <= radius; k++) {
                double[] above = row(i - k);
                double[] below = row(i + k);
                double weight = 1.0 / (2.0 * k * radius);
                for (int j = radius; j < size - radius; j++) {
                    sums[j - radius] += weight * ((below[j] - above[j]) + (centre[j + k] - centre[j - k]));
                }
            }
        }

        private static void addNearPoints(double[] sums, double[] above, double[] centre, double[] below) {
            for (int j = 0; j < sums.length; j++) {
                sums[j] += 0.25 * ((below[j + 2] - above[j + 2]) + (centre[j + 3] - centre[j + 1]));
            }
        }

        private static void addFarPoints(double[] sums, double[] above, double[] centre, double[] below) {
            for (int j = 0; j < sums.length; j++) {
                sums[j] += 0.125 * ((below[j + 2] - above[j + 2]) + (centre[j + 4] - centre[j]));
            }
        }

        private void increment(double[] row) {
            for (int j = 0; j < size; j++) {
                row[j]++;
            }
        }

        long countPointsNear(double expected) {
            // In a long run, the rounding of each addition alone adds up to more.
            double tolerance = Math.max(TOLERANCE, Math.ulp(expected) * radius * ((double) warmup + iterations));
            long count = 0;
            for (int i = Math.max(first, radius); i < Math.min(end, size - radius); i++) {
                for (double point : out[i - first]) {
                    count += Math.abs(point - expected) <= tolerance ? 1 : 0;
                }
            }
            return count;
        }

        @Override
        public void close() {
            window.close();
        }
    }
}
