import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.Shape;
import dev.transom.Transom;
import dev.transom.io.FileMode;
import dev.transom.io.ParallelFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.function.DoubleSupplier;
import java.util.function.LongUnaryOperator;

/**
 * Times a 256 MiB matrix whose rows hold one piece of each rank. The counterpart of file_peer.c.
 *
 * <p>Arguments: FILE PIECE_BYTES... Prints a name, a piece size and MB/s on each line.
 */
public final class FileBench {
    private static final long MATRIX_BYTES = 256 << 20;
    private static final int WARM_UPS = 2;
    private static final int PASSES = 5;

    /** Independent writes take seconds a pass at 64 bytes. */
    private static final int SLOW_PASSES = 3;

    private final Communicator world;
    private final ParallelFile file;
    private final MemorySegment own;
    private final long pieceBytes;
    private final Shape shape;
    private final long offset;

    private FileBench(Communicator world, ParallelFile file, MemorySegment own, long pieceBytes) {
        this.world = world;
        this.file = file;
        this.own = own;
        this.pieceBytes = pieceBytes;
        shape = Shape.strided(own.byteSize() / pieceBytes, pieceBytes, pieceBytes * world.size());
        offset = pieceBytes * world.rank();
    }

    public static void main(String[] args) {
        Transom.run(world -> {
            try (Arena arena = Arena.ofConfined();
                    ParallelFile file = ParallelFile.open(world, Path.of(args[0]), FileMode.CREATE)) {
                MemorySegment own = arena.allocate(MATRIX_BYTES / world.size(), Long.BYTES);
                for (int i = 1; i < args.length; i++) {
                    new FileBench(world, file, own, Long.parseLong(args[i])).run();
                }
            }
        });
    }

    private void run() {
        fill();
        report("write_all", WARM_UPS, PASSES, () -> writeRate(() -> file.writeAll(offset, shape, own)));
        report("read_all", WARM_UPS, PASSES, () -> {
            own.fill((byte) 0);
            return rate(() -> file.readAll(offset, shape, own));
        });
        verify(this::place);
        verifyFile();

        fill();
        report("write", 0, SLOW_PASSES, () -> writeRate(() -> file.write(offset, shape, own)));
        verifyFile();
    }

    private void verifyFile() {
        long band = own.byteSize() * world.rank();
        file.read(band, own);
        verify(word -> band + word * Long.BYTES);
    }

    /** Each word holds its own offset in the file. */
    private long place(long word) {
        long position = word * Long.BYTES;
        return offset + position / pieceBytes * pieceBytes * world.size() + position % pieceBytes;
    }

    private void fill() {
        for (long i = 0; i < own.byteSize() / Long.BYTES; i++) {
            own.setAtIndex(JAVA_LONG, i, place(i));
        }
    }

    private void verify(LongUnaryOperator expected) {
        for (long i = 0; i < own.byteSize() / Long.BYTES; i++) {
            if (own.getAtIndex(JAVA_LONG, i) != expected.applyAsLong(i)) {
                throw new IllegalStateException("wrong word " + i + " on rank " + world.rank());
            }
        }
    }

    private double writeRate(Runnable write) {
        file.truncate(0);
        return rate(write);
    }

    private double rate(Runnable call) {
        world.barrier();
        long startNs = System.nanoTime();
        call.run();
        return MATRIX_BYTES * 1e3 / world.allReduce(System.nanoTime() - startNs, Op.MAX);
    }

    private void report(String name, int warmUps, int passes, DoubleSupplier pass) {
        double[] rates = new double[warmUps + passes];
        Arrays.setAll(rates, unused -> pass.getAsDouble());
        Arrays.sort(rates, warmUps, rates.length);
        if (world.rank() == 0) {
            System.out.printf(Locale.ROOT, "%s %d %.1f%n", name, pieceBytes, rates[warmUps + passes / 2]);
        }
    }
}
