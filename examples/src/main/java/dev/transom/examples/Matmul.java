package dev.transom.examples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.transom.Communicator;
import dev.transom.DataType;
import dev.transom.Op;
import dev.transom.RankMain;
import dev.transom.Request;
import dev.transom.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * A matrix product that balances its own load. It starts from A(i,j) = B(i,j) = i and C = 0, and each pass adds AB to C.
 *
 * <p>The tiles of each matrix are dealt round the ranks. A task multiplies one tile of A by one of B, and ranks draw
 * tasks from a shared counter. While a rank multiplies, the tiles of its next tasks are on their way: each get's callback
 * is handed its {@link Tile}, and queues the task once both have come.
 */
@Command(name = "matmul", description = "A tiled matrix product with a shared task counter.", showDefaultValues = true)
public final class Matmul implements RankMain {
    private static final int MAX_SIZE = 1 << 15;
    private static final int MAX_TILES_A_SIDE = 256;
    private static final int TASKS_IN_HAND = 3;

    @Option(names = "--size", description = "Elements along each side of the matrices.")
    int size = 1024;

    @Option(names = "--tile", description = "Elements along each side of a tile.")
    int tile = 128;

    @Option(names = "--iterations", description = "Timed passes, which follow one that is not timed.")
    int iterations = 3;

    public static void main(String[] args) {
        Examples.main(new Matmul(), args);
    }

    @Override
    public void run(Communicator world) {
        Examples.requireRange("--size", size, 1, MAX_SIZE);
        Examples.requireRange("--tile", tile, Math.ceilDiv(size, MAX_TILES_A_SIDE), MAX_SIZE);
        // Beyond 2^53 a double no longer holds every whole number, and the check is exact.
        Examples.requireRange("--iterations", iterations, 1, Math.min(1 << 24, (1L << 53) / size / size / size));
        try (Worker worker = new Worker(world)) {
            double seconds = Examples.timePasses(world, 1, iterations, worker::pass);

            long elements = (long) size * size;
            int tasks = worker.timesTaken.length;
            Examples.verify(world, worker.countTasksTakenOnceAPass(), tasks, "tasks were not taken once a pass");
            Examples.verify(world, worker.countRightElements(), elements, "elements differ from the formula");
            Examples.report(
                    world,
                    """
                    matmul:   %d x %d matrices in tiles of %d, %d iterations on %s
                    verified: all %,d elements are exact, and each of %,d tasks was taken once a pass
                    rate:     %,.0f MFlop/s, %.3f ms an iteration
                    """,
                    size,
                    size,
                    worker.edge,
                    iterations,
                    Examples.count(world.size(), "rank"),
                    elements,
                    tasks,
                    2.0 * elements * size * iterations / seconds / 1e6,
                    seconds * 1e3 / iterations);
        }
    }

    /** Two tiles to multiply, and the number of the tile of C that their product belongs to. */
    private static final class Task {
        final Tile left;
        final Tile right;
        int product;
        int missing;

        Task(long tileBytes, Queue<Task> ready) {
            left = new Tile(this, tileBytes, ready);
            right = new Tile(this, tileBytes, ready);
        }
    }

    /** A copy of a tile, and the request that fetches it. */
    private static final class Tile {
        final Task task;
        final MemorySegment values;
        final Request<Tile> request;

        Tile(Task task, long bytes, Queue<Task> ready) {
            this.task = task;
            values = Arena.ofAuto().allocate(bytes, Double.BYTES);
            // A rank's callbacks never overlap, so the count needs no lock.
            request = Request.of(this, (_, arrived) -> {
                if (--arrived.task.missing == 0) {
                    ready.add(arrived.task);
                }
            });
        }

        /** Throws if the get failed. */
        MemorySegment fetched() {
            request.await();
            return values;
        }
    }

    /** One rank's tiles and tasks. Tiles are numbered row by row, and those at the rim are padded with zeros. */
    private final class Worker implements AutoCloseable {
        private final int edge = Math.min(tile, size);
        private final int side = Math.ceilDiv(size, edge);
        private final long tileBytes = (long) edge * edge * Double.BYTES;
        private final int[] timesTaken = new int[side * side * side];
        private final double[] product = new double[edge * edge];
        private final Queue<Task> ready = new ConcurrentLinkedQueue<>();
        private final Task[] tasks = new Task[TASKS_IN_HAND];
        private final Communicator world;
        private final Window a;
        private final Window b;
        private final Window c;
        private final Window counter;

        Worker(Communicator world) {
            this.world = world;
            long bytes = Math.ceilDiv(side * side - world.rank(), world.size()) * tileBytes;
            a = world.allocateWindow(bytes);
            b = world.allocateWindow(bytes);
            c = world.allocateWindow(bytes);
            counter = world.allocateWindow(world.rank() == 0 ? Long.BYTES : 0);
            Arrays.setAll(tasks, _ -> new Task(tileBytes, ready));
            sumOverOwnElements((row, offset) -> {
                a.memory().set(JAVA_DOUBLE, offset, row);
                b.memory().set(JAVA_DOUBLE, offset, row);
                return 0;
            });
        }

        private int owner(int tileNumber) {
            return tileNumber % world.size();
        }

        private long offset(int tileNumber) {
            return tileNumber / world.size() * tileBytes;
        }

        void pass() {
            if (world.rank() == 0) {
                counter.putLong(0, 0, 0);
            }
            counter.fence();
            int inHand = 0;
            while (inHand < tasks.length && draw(tasks[inHand])) {
                inHand++;
            }
            while (inHand > 0) {
                Task task = ready.poll();
                if (task == null) {
                    a.flushAll();
                    b.flushAll();
                } else {
                    multiply(task.left.fetched(), task.right.fetched());
                    MemorySegment result = MemorySegment.ofArray(product);
                    c.accumulate(owner(task.product), offset(task.product), result, DataType.DOUBLE, Op.SUM);
                    inHand -= draw(task) ? 0 : 1;
                }
            }
            c.fence();
        }

        /** Takes the next task and starts its gets, or returns false if none is left. */
        private boolean draw(Task task) {
            int number = (int) counter.getAndAccumulateLong(0, 0, 1, Op.SUM);
            if (number >= timesTaken.length) {
                return false;
            }
            timesTaken[number]++;
            task.product = number % (side * side);
            task.missing = 2;
            int k = number / (side * side);
            int left = task.product / side * side + k;
            int right = k * side + task.product % side;
            a.get(owner(left), offset(left), task.left.values, task.left.request);
            b.get(owner(right), offset(right), task.right.values, task.right.request);
            return true;
        }

        private void multiply(MemorySegment left, MemorySegment right) {
            Arrays.fill(product, 0);
            for (int i = 0; i < edge; i++) {
                for (int k = 0; k < edge; k++) {
                    addRow(i * edge, left.getAtIndex(JAVA_DOUBLE, (long) i * edge + k), right, (long) k * edge);
                }
            }
        }

        private void addRow(int to, double factor, MemorySegment right, long from) {
            for (int j = 0; j < edge; j++) {
                product[to + j] += factor * right.getAtIndex(JAVA_DOUBLE, from + j);
            }
        }

        /** Collective. Rank 0 gets the count, and the others 0. */
        long countTasksTakenOnceAPass() {
            int[] totals = new int[timesTaken.length];
            world.reduce(0, MemorySegment.ofArray(timesTaken), MemorySegment.ofArray(totals), DataType.INT, Op.SUM);
            return Arrays.stream(totals)
                    .filter(times -> times == iterations + 1)
                    .count();
        }

        long countRightElements() {
            double factor = size * (size - 1.0) * (iterations + 1) / 2;
            return sumOverOwnElements((row, offset) -> c.memory().get(JAVA_DOUBLE, offset) == row * factor ? 1 : 0);
        }

        private long sumOverOwnElements(ElementFunction function) {
            long sum = 0;
            for (int number = world.rank(); number < side * side; number += world.size()) {
                int top = number / side * edge;
                int width = Math.min(edge, size - number % side * edge);
                for (int i = 0; i < Math.min(edge, size - top); i++) {
                    for (int j = 0; j < width; j++) {
                        sum += function.apply(top + i, offset(number) + ((long) i * edge + j) * Double.BYTES);
                    }
                }
            }
            return sum;
        }

        @Override
        public void close() {
            counter.close();
            c.close();
            b.close();
            a.close();
        }
    }

    private interface ElementFunction {
        long apply(int row, long offset);
    }
}
