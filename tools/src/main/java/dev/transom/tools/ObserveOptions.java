package dev.transom.tools;

import dev.transom.tools.launch.JobPlan;
import dev.transom.tools.launch.LaunchException;
import dev.transom.tools.launch.Launcher;
import dev.transom.tools.launch.Program;
import dev.transom.tools.observe.Probe;
import dev.transom.tools.observe.Recording;
import dev.transom.tools.observe.check.CheckProbe;
import dev.transom.tools.observe.profile.ProfileProbe;
import dev.transom.tools.observe.trace.TraceProbe;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that have a job observed, and the running of such a job. */
final class ObserveOptions {
    /** A job that hangs ends with Ctrl-C, and its report is then wanted most. */
    private static final long REPORT_AFTER_SIGNAL_SECONDS = 15;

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
            description = "How many of its last calls each rank keeps for the timeline (default: ${DEFAULT-VALUE}).")
    int traceLimit = 100_000;

    @Option(names = "--check", description = "Report conflicting accesses, and exit with 1 if there are any.")
    boolean check;

    /** Runs the job, and reports on it. Returns its status, or else 1 if a report fails it. */
    int run(JobPlan plan, Program program, List<String> arguments) throws InterruptedException {
        List<Probe> probes = probes();
        if (probes.isEmpty()) {
            return Launcher.run(plan, program, arguments);
        }
        CountDownLatch reported = new CountDownLatch(1);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> awaitReport(reported), "transom-report"));
        try (Recording recording = new Recording(probes, plan.ranks())) {
            int status = Launcher.run(observed(plan, recording), observed(program, recording), arguments);
            return recording.report(System.err) || status != 0 ? status : 1;
        } catch (IOException e) {
            throw new LaunchException(e.getClass() == IOException.class ? "" + e.getMessage() : e.toString(), e);
        } finally {
            reported.countDown();
        }
    }

    private List<Probe> probes() {
        if (traceLimit < 1) {
            throw new LaunchException("--trace-limit must be at least 1, not " + traceLimit);
        }
        List<Probe> probes = new ArrayList<>();
        if (profile || fullProfile) {
            probes.add(new ProfileProbe(fullProfile));
        }
        if (trace != null) {
            probes.add(new TraceProbe(trace, traceLimit));
        }
        if (check) {
            probes.add(new CheckProbe());
        }
        return probes;
    }

    private static JobPlan observed(JobPlan plan, Recording recording) {
        return new JobPlan(
                plan.ranks(),
                plan.config(),
                concat(plan.jvmOptions(), recording.jvmOptions()),
                plan.keepGoing(),
                plan.bound());
    }

    private static Program observed(Program program, Recording recording) {
        return scratch -> {
            Program.Compiled compiled = program.compile(scratch);
            return new Program.Compiled(
                    compiled.mainClass(),
                    concat(compiled.classPath(), List.of(recording.directory().toString())));
        };
    }

    private static List<String> concat(List<String> first, List<String> second) {
        return Stream.concat(first.stream(), second.stream()).toList();
    }

    private static void awaitReport(CountDownLatch reported) {
        try {
            if (!reported.await(REPORT_AFTER_SIGNAL_SECONDS, TimeUnit.SECONDS)) {
                System.err.println("transom: stopped before the report was finished");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
