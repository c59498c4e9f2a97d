package dev.transom.tools;

import dev.transom.tools.launch.LaunchException;
import dev.transom.tools.observe.Probe;
import dev.transom.tools.observe.check.CheckProbe;
import dev.transom.tools.observe.profile.ProfileProbe;
import dev.transom.tools.observe.trace.TraceProbe;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that have a job observed. */
final class ObserveOptions {
    private static final int DEFAULT_TRACE_LIMIT = 100_000;

    @Option(names = "--profile", description = "Print what each rank did and where it waited.")
    boolean profile;

    @Option(names = "--profile-full", description = "As --profile, with the calls that layers make inside their own.")
    boolean fullProfile;

    @Option(names = "--trace", paramLabel = "FILE", description = "Write a timeline of all ranks, for Perfetto.")
    @Nullable
    Path trace;

    @Option(
            names = "--trace-limit",
            paramLabel = "CALLS",
            description = "How many of its last calls each rank keeps for the timeline (default: " + DEFAULT_TRACE_LIMIT
                    + ").")
    @Nullable
    Integer traceLimit;

    @Option(names = "--check", description = "Report conflicting accesses, and exit with 1 if there are any.")
    boolean check;

    List<Probe> probes() {
        if (traceLimit != null && trace == null) {
            throw new LaunchException("--trace-limit needs --trace FILE");
        } else if (traceLimit != null && traceLimit < 1) {
            throw new LaunchException("--trace-limit must be at least 1, not " + traceLimit);
        }
        List<Probe> probes = new ArrayList<>();
        if (profile || fullProfile) {
            probes.add(new ProfileProbe(fullProfile));
        }
        if (trace != null) {
            probes.add(new TraceProbe(trace, traceLimit == null ? DEFAULT_TRACE_LIMIT : traceLimit));
        }
        if (check) {
            probes.add(new CheckProbe());
        }
        return probes;
    }
}
