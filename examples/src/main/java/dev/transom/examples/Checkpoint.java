package dev.transom.examples;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.RankMain;
import dev.transom.Shape;
import dev.transom.io.FileMode;
import dev.transom.io.ParallelFile;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * Saves a matrix that lies in blocks on a grid of ranks, and reads it back in bands of rows. Rank 0 then reads the file
 * alone, as a plain stream. All three must hold the same values in the same places.
 */
@Command(name = "checkpoint", description = "Save a distributed matrix, and restore it.", showDefaultValues = true)
public final class Checkpoint implements RankMain {
    private static final int MAX_SIZE = 1 << 20;

    @Option(names = "--size", description = "Rows and columns of the matrix.")
    int size = 2048;

    @Option(names = "--file", description = "The file to keep, which all ranks must see. Default: a temporary one.")
    @Nullable
    Path file;

    @Option(names = "--restore", description = "Only read --file, which any number of ranks may have saved.")
    boolean restore;

    public static void main(String[] args) {
        Examples.main(new Checkpoint(), args);
    }

    @Override
    public void run(Communicator world) throws IOException {
        Examples.requireRange("--size", size, 1, MAX_SIZE);
        Examples.require(file != null || !restore, "--restore needs --file");
        Path path = file != null ? file : temporaryPath(world);
        try (Arena arena = Arena.ofConfined()) {
            int gridRows = gridRows(world.size());
            int gridColumns = world.size() / gridRows;
            Block saved = new Block(arena, world.rank(), gridRows, gridColumns).fill();
            // The restored distribution differs from the saved one, unless there is only one rank.
            Block restored = new Block(arena, world.rank(), world.size(), 1);

            long startNs = System.nanoTime();
            if (!restore) {
                ParallelFile.replace(world, path, draft -> draft.writeAll(0, saved.shape, saved.values));
            }
            long savedNs = System.nanoTime();
            try (ParallelFile checkpoint = ParallelFile.open(world, path, FileMode.READ)) {
                Examples.require(
                        checkpoint.size() == bytes(),
                        path + " has " + checkpoint.size() + " bytes, but --size " + size + " needs " + bytes());
                checkpoint.readAll(0, restored.shape, restored.values);
            }
            long restoredNs = System.nanoTime();

            verify(world, path, saved, restored);
            Examples.report(world, "matrix:   %d x %d doubles, %,d bytes%n", size, size, bytes());
            if (!restore) {
                Examples.report(
                        world,
                        "saved:    from %d x %d blocks, %,.0f MB/s%n",
                        gridRows,
                        gridColumns,
                        rate(savedNs - startNs));
            }
            Examples.report(
                    world, "restored: into %d x 1 blocks, %,.0f MB/s%n", world.size(), rate(restoredNs - savedNs));
            Examples.report(world, "verified: both distributions match a serial pass over the file%n");
        } finally {
            if (file == null) {
                Files.deleteIfExists(path);
            }
        }
    }

    private void verify(Communicator world, Path path, Block saved, Block restored) throws IOException {
        long serial = world.allReduce(world.rank() == 0 ? serialChecksum(path) : 0, Op.SUM);
        if (world.allReduce(saved.checksum(), Op.SUM) != serial) {
            throw new IllegalStateException("wrong result: the file differs from the matrix that was saved");
        } else if (world.allReduce(restored.checksum(), Op.SUM) != serial) {
            throw new IllegalStateException("wrong result: the restored matrix differs from the file");
        }
    }

    private long serialChecksum(Path path) throws IOException {
        long sum = 0;
        try (InputStream in = Files.newInputStream(path)) {
            for (long row = 0; row < size; row++) {
                ByteBuffer values =
                        ByteBuffer.wrap(in.readNBytes(size * Double.BYTES)).order(ByteOrder.nativeOrder());
                for (long column = 0; column < size; column++) {
                    sum += hash(row * size + column, values.getDouble());
                }
            }
        }
        return sum;
    }

    /** Mixes a value with its place, so that a sum of these changes if a value is wrong or has moved. */
    private static long hash(long place, double value) {
        long mixed = (Double.doubleToRawLongBits(value) + place) * 0x9E3779B97F4A7C15L;
        return (mixed ^ (mixed >>> 32)) * (2 * place + 1);
    }

    /** The grid is as near to a square as the ranks allow, and no taller than it is wide. */
    private static int gridRows(int ranks) {
        int rows = (int) Math.sqrt(ranks);
        while (ranks % rows != 0) {
            rows--;
        }
        return rows;
    }

    private static Path temporaryPath(Communicator world) {
        long token = world.allReduce(new SecureRandom().nextLong(), Op.BIT_XOR);
        return Path.of(System.getProperty("java.io.tmpdir"), "transom-checkpoint-" + Long.toHexString(token));
    }

    private long bytes() {
        return (long) size * size * Double.BYTES;
    }

    /** In MB/s. */
    private double rate(long durationNs) {
        return bytes() * 1e3 / durationNs;
    }

    /** One rank's part of the matrix. */
    private final class Block {
        final Shape shape;
        final MemorySegment values;

        private final long firstRow;
        private final long firstColumn;
        private final long rows;
        private final long columns;

        Block(Arena arena, int rank, int gridRows, int gridColumns) {
            long gridRow = rank / gridColumns;
            long gridColumn = rank % gridColumns;
            firstRow = size * gridRow / gridRows;
            firstColumn = size * gridColumn / gridColumns;
            rows = size * (gridRow + 1) / gridRows - firstRow;
            columns = size * (gridColumn + 1) / gridColumns - firstColumn;
            shape = Shape.subarray(
                    Double.BYTES, new long[] {size, size}, new long[] {firstRow, firstColumn}, new long[] {rows, columns
                    });
            values = arena.allocate(JAVA_DOUBLE, rows * columns);
        }

        Block fill() {
            for (long i = 0; i < rows * columns; i++) {
                values.setAtIndex(JAVA_DOUBLE, i, place(i) + 0.5);
            }
            return this;
        }

        long checksum() {
            long sum = 0;
            for (long i = 0; i < rows * columns; i++) {
                sum += hash(place(i), values.getAtIndex(JAVA_DOUBLE, i));
            }
            return sum;
        }

        /** Where this block's i-th value lies in the matrix, row by row. */
        private long place(long i) {
            return (firstRow + i / columns) * size + firstColumn + i % columns;
        }
    }
}
