package dev.transom.tools.bench;

import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.Op;
import dev.transom.Transom;
import dev.transom.Window;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** The program of each rank of a benchmark. */
public final class BenchRank {
    private BenchRank() {}

    /** The arguments with which {@link #main} measures these workloads. */
    public static List<String> arguments(Format format, int roundMs, boolean percentiles, List<Workload> workloads) {
        List<String> arguments =
                new ArrayList<>(List.of(format.name(), Integer.toString(roundMs), Boolean.toString(percentiles)));
        workloads.forEach(workload -> arguments.add(workload.name()));
        return arguments;
    }

    /** Takes what {@link #arguments} made. */
    public static void main(String[] args) {
        Format format = Format.valueOf(args[0]);
        long roundNs = TimeUnit.MILLISECONDS.toNanos(Integer.parseInt(args[1]));
        boolean percentiles = Boolean.parseBoolean(args[2]);
        Config config = Config.defaults();
        try (Transom transom = Transom.join(config);
                Arena arena = Arena.ofShared();
                Window window = transom.world().allocateWindow((long) Steps.WORDS * Long.BYTES)) {
            Communicator world = transom.world();
            Steps steps = new Steps(window, world.rank(), arena);
            for (int i = 3; i < args.length; i++) {
                Workload workload = Workload.valueOf(args[i]);
                if (workload.ranks() != world.size()) {
                    reportSkipped(workload, world);
                    continue;
                }
                Histogram latencies =
                        percentiles && workload.unit == Workload.Unit.NANOSECONDS ? new Histogram(3) : null;
                double figure = new Measurement(world, window, steps, workload, roundNs).run(latencies);
                if (world.rank() == Steps.ORIGIN) {
                    System.out.println(format.row(workload, figure));
                    if (latencies != null) {
                        printPercentiles(format, workload, latencies);
                    }
                }
            }
            if (config.loss() > 0) {
                reportLoss(transom);
            }
        }
    }

    /** Under a scheduler the size of the job is given. */
    private static void reportSkipped(Workload workload, Communicator world) {
        if (world.rank() == Steps.ORIGIN) {
            System.err.println(workload.label() + " needs " + workload.ranks() + " ranks, not " + world.size());
        }
    }

    private static void printPercentiles(Format format, Workload workload, Histogram latencies) {
        for (String percentile : List.of("50", "99", "99.9")) {
            long ns = latencies.getValueAtPercentile(Double.parseDouble(percentile));
            System.out.println(format.percentileRow(workload, "p" + percentile, ns));
        }
        System.out.println(format.percentileRow(workload, "max", latencies.getMaxValue()));
    }

    /** Shows that the loss happened: between ranks that share memory there is little to drop. */
    private static void reportLoss(Transom transom) {
        Communicator world = transom.world();
        var statistics = transom.statistics();
        long sent = world.allReduce(statistics.datagramsSent(), Op.SUM);
        long dropped = world.allReduce(statistics.datagramsDropped(), Op.SUM);
        long retransmits = world.allReduce(statistics.retransmits(), Op.SUM);
        if (world.rank() == Steps.ORIGIN) {
            System.err.println(
                    "datagrams: " + sent + " sent, " + dropped + " dropped, " + retransmits + " retransmits");
        }
    }
}
