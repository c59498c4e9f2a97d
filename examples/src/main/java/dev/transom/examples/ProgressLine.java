package dev.transom.examples;

import dev.transom.Communicator;
import java.util.concurrent.TimeUnit;

/** A line on the terminal that shows how far rank 0 has come. Short runs, pipes and files get none. */
public final class ProgressLine implements AutoCloseable {
    private static final long FIRST_DELAY_NS = TimeUnit.SECONDS.toNanos(1);
    private static final long INTERVAL_NS = TimeUnit.MILLISECONDS.toNanos(200);

    private final boolean visible;
    private final String unit;
    private final long total;
    private long dueNs = System.nanoTime() + FIRST_DELAY_NS;
    private int width;

    public ProgressLine(Communicator world, String unit, long total) {
        // Under the launcher a rank writes to a pipe, and the property says whether that ends at a terminal.
        visible = world.rank() == 0 && Boolean.getBoolean("dev.transom.terminal");
        this.unit = unit;
        this.total = total;
    }

    public void update(long done) {
        if (visible && System.nanoTime() - dueNs >= 0) {
            dueNs = System.nanoTime() + INTERVAL_NS;
            String line = "%,d of %,d %s (%d%%)".formatted(done, total, unit, 100 * done / total);
            width = line.length();
            System.err.print(line + "\r");
        }
    }

    /** Rubs the line out. */
    @Override
    public void close() {
        if (width > 0) {
            System.err.print(" ".repeat(width) + "\r");
        }
    }
}
