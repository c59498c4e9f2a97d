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
    public String heading(Config config) {
        return this == TSV
                ? ""
                : String.format(
                        Locale.ROOT,
                        "Transport %s, %d cores, Java %s. Each figure is the median of %d rounds.%n",
                        config.transport().name().toLowerCase(Locale.ROOT),
                        Runtime.getRuntime().availableProcessors(),
                        System.getProperty("java.version"),
                        Measurement.TIMED_ROUNDS);
    }

    String row(Workload workload, double figure) {
        String name = workload.label();
        String unit = workload.unit.symbol;
        return this == TSV
                ? String.format(Locale.ROOT, "%s\t%.3f\t%s", name, figure, unit)
                : String.format(Locale.ROOT, "%-18s %,12.1f %-7s %s", name, figure, unit, workload.summary);
    }
}
