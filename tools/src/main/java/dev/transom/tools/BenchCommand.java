package dev.transom.tools;

import dev.transom.Config;
import dev.transom.tools.bench.BenchRank;
import dev.transom.tools.bench.Format;
import dev.transom.tools.bench.SweepRank;
import dev.transom.tools.bench.Workload;
import dev.transom.tools.launch.JobPlan;
import dev.transom.tools.launch.LaunchException;
import dev.transom.tools.launch.Launcher;
import dev.transom.tools.launch.OwnRank;
import dev.transom.tools.launch.Program;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "bench",
        description = "Measures latency and throughput between JVMs, and checks the memory it touched.",
        customSynopsis = "transom bench [OPTION...] [WORKLOAD...]",
        sortOptions = false)
final class BenchCommand implements Callable<Integer> {
    private static final int MAX_ROUND_MS = 10_000;
    private static final Program.Compiled SWEEP = new Program.Compiled(SweepRank.class.getName(), List.of());

    @Mixin
    JobOptions options = new JobOptions();

    @Option(
            names = "--format",
            paramLabel = "table|tsv",
            description = "A table to read (the default), or rows of name, value and unit.")
    Format format = Format.TABLE;

    @Option(
            names = "--round-ms",
            paramLabel = "MS",
            description = "The least length of a timed round (default: ${DEFAULT-VALUE}). Warm-up scales with it.")
    int roundMs = 100;

    @Option(
            names = "--percentiles",
            description = "Also time single steps of the latency workloads, and print p50, p99, p99.9 and the maximum.")
    boolean percentiles;

    @Option(
            names = "--sweep",
            description = "Time every operation from 8 B to 64 MiB instead."
                    + " A WORKLOAD is then the start of a row's name, such as get_heap or put/5000/.")
    boolean sweep;

    @Option(names = "-n", paramLabel = "RANKS", description = "The size of the sweep's job (default: 2).")
    int ranks = 2;

    @Parameters(
            paramLabel = "WORKLOAD",
            completionCandidates = Names.class,
            description = "What to measure (default: all): ${COMPLETION-CANDIDATES}.")
    List<String> names = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        checkRound();
        Config config = options.config();
        if (sweep) {
            return sweep(config);
        } else if (ranks != 2) {
            throw new LaunchException("-n goes with --sweep. The other workloads have a fixed number of ranks");
        }
        Map<Integer, List<Workload>> byRanks =
                wanted().stream().collect(Collectors.groupingBy(Workload::ranks, TreeMap::new, Collectors.toList()));
        System.out.print(format.heading(config, false));
        for (Map.Entry<Integer, List<Workload>> job : byRanks.entrySet()) {
            int status = Launcher.run(
                    new JobPlan(job.getKey(), config, options.jvmOptions, false, !options.unbound),
                    new Program.Compiled(BenchRank.class.getName(), List.of()),
                    BenchRank.arguments(format, roundMs, percentiles, job.getValue()));
            if (status != 0) {
                return status;
            }
        }
        return 0;
    }

    /** Takes part in a benchmark that a scheduler has started. */
    int callAsRank(Config config) throws InterruptedException {
        if (!options.jvmOptions.isEmpty() || !options.config().toString().equals(config.toString())) {
            throw new LaunchException(
                    "under exec, put --jvm-option before bench, and give settings as TRANSOM_* variables");
        }
        checkRound();
        if (sweep) {
            return OwnRank.run(config, SWEEP, sweepArguments());
        }
        return OwnRank.run(
                config,
                new Program.Compiled(BenchRank.class.getName(), List.of()),
                BenchRank.arguments(format, roundMs, percentiles, List.copyOf(wanted())));
    }

    private void checkRound() {
        if (roundMs < 1 || roundMs > MAX_ROUND_MS) {
            throw new LaunchException("--round-ms must be from 1 to " + MAX_ROUND_MS + ", not " + roundMs);
        }
    }

    private Set<Workload> wanted() {
        return names.isEmpty()
                ? EnumSet.allOf(Workload.class)
                : EnumSet.copyOf(names.stream().map(BenchCommand::workload).toList());
    }

    private int sweep(Config config) throws InterruptedException {
        if (ranks < 2 || ranks > SweepRank.MAX_RANKS) {
            throw new LaunchException("--sweep takes 2 to " + SweepRank.MAX_RANKS + " ranks, not " + ranks);
        }
        System.out.print(format.heading(config, true));
        return Launcher.run(
                new JobPlan(ranks, config, options.jvmOptions, false, !options.unbound), SWEEP, sweepArguments());
    }

    private List<String> sweepArguments() {
        List<String> arguments = new ArrayList<>(List.of(format.name(), Integer.toString(roundMs)));
        names.forEach(name -> arguments.add(name.strip().toLowerCase(Locale.ROOT)));
        return arguments;
    }

    private static Workload workload(String name) {
        return Arrays.stream(Workload.values())
                .filter(workload -> workload.label().equalsIgnoreCase(name.strip()))
                .findFirst()
                .orElseThrow(
                        () -> new LaunchException("'" + name + "' is not one of " + String.join(", ", new Names())));
    }

    static final class Names implements Iterable<String> {
        @Override
        public Iterator<String> iterator() {
            return Arrays.stream(Workload.values()).map(Workload::label).iterator();
        }
    }
}
