package dev.transom.examples.orderbook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transom.Communicator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** Histograms of nanoseconds: how they are merged, drawn and saved. */
final class Latencies {
    private static final List<String> PERCENTILES = List.of("50", "90", "99", "99.9", "99.99");
    private static final double NS_PER_US = 1000;

    /** The bars start at 100 ns. */
    private static final double FIRST_DECADE = 2;

    private static final int MARKS_PER_DECADE = 8;

    private Latencies() {}

    /** Its range is fixed, so that recording never allocates. */
    static Histogram newHistogram() {
        return new Histogram(TimeUnit.DAYS.toNanos(1), 3);
    }

    /** Collective. Rank 0 gets the sum of all ranks' histograms, and the others an empty one. */
    static Histogram merge(Communicator ranks, Histogram own) {
        int bytes = own.getNeededByteBufferCapacity();
        byte[] encoded = new byte[bytes];
        own.encodeIntoByteBuffer(ByteBuffer.wrap(encoded));
        byte[] all = new byte[ranks.rank() == 0 ? bytes * ranks.size() : 0];
        ranks.gather(0, MemorySegment.ofArray(encoded), MemorySegment.ofArray(all));
        Histogram sum = newHistogram();
        for (int at = 0; at < all.length; at += bytes) {
            sum.add(Histogram.decodeFromByteBuffer(
                    ByteBuffer.wrap(all, at, bytes).slice(), 0));
        }
        return sum;
    }

    /** A bar for each percentile, on a logarithmic scale. */
    static String chart(Histogram histogram) {
        StringBuilder chart = new StringBuilder();
        for (String percentile : PERCENTILES) {
            chart.append(bar("p" + percentile, histogram.getValueAtPercentile(Double.parseDouble(percentile))));
        }
        chart.append(bar("max", histogram.getMaxValue())).append(" ".repeat(25));
        for (String decade : List.of("0.1 us", "1 us", "10 us", "100 us", "1 ms", "10 ms")) {
            chart.append(("|" + decade + " ".repeat(MARKS_PER_DECADE)), 0, MARKS_PER_DECADE);
        }
        return chart.toString().stripTrailing();
    }

    /** Writes the percentile distribution in microseconds, as HdrHistogram's plotter reads it. */
    static void save(Histogram histogram, Path file) throws IOException {
        // A PrintStream on the file itself would hide a failed write.
        ByteArrayOutputStream text = new ByteArrayOutputStream();
        histogram.outputPercentileDistribution(new PrintStream(text, true, UTF_8), NS_PER_US);
        Files.write(file, text.toByteArray());
    }

    private static String bar(String name, long ns) {
        int marks = 1 + (int) Math.max(0, (Math.log10((double) ns) - FIRST_DECADE) * MARKS_PER_DECADE);
        return String.format(Locale.ROOT, "  %-6s %,12.2f us %s\n", name, ns / NS_PER_US, "#".repeat(marks));
    }
}
