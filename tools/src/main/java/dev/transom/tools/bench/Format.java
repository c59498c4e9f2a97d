package dev.transom.tools.bench;

import dev.transom.Config;
import java.util.Locale;

/** How figures are printed. */
public enum Format {
    /** For people. */
    TABLE,
    /** For programs: name, value and unit, and nothing else. */
    TSV;

    /** The lines above the rows. */
    public String heading(Config config, boolean sweep) {
        return this == TSV
                ? ""
                : String.format(
                        Locale.ROOT,
                        "Transport %s, %d cores, Java %s. %s%n",
                        config.transport().name().toLowerCase(Locale.ROOT),
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("java.version"),
                        sweep
                                ? "Each row is operation/bytes, with the best round's time for one."
                                : "Each figure is the median of " + Measurement.TIMED_ROUNDS + " rounds.");
    }

    String sweepRow(SweepCase sweepCase, double ns) {
        String rate = String.format(Locale.ROOT, "%,10.0f MB/s", sweepCase.bytes() * 1e3 / ns);
        return row(sweepCase.label(), 38, ns, "ns", rate);
    }

    String percentileRow(Workload workload, String percentile, long ns) {
        return row(workload.label() + "/" + percentile, 24, (double) ns, "ns", "");
    }

    String row(Workload workload, double figure) {
        return row(workload.label(), 24, figure, workload.unit.symbol, workload.summary);
    }

    private String row(String name, int width, double figure, String unit, String remark) {
        return this == TSV
                ? String.format(Locale.ROOT, "%s\t%.3f\t%s", name, figure, unit)
                : String.format(Locale.ROOT, "%-" + width + "s %,14.1f %-7s %s", name, figure, unit, remark)
                        .strip();
    }
}
