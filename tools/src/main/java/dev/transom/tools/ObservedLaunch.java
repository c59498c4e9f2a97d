package dev.transom.tools;

import dev.transom.tools.launch.JobPlan;
import dev.transom.tools.launch.LaunchException;
import dev.transom.tools.launch.Launcher;
import dev.transom.tools.launch.Program;
import dev.transom.tools.observe.Probe;
import dev.transom.tools.observe.Recording;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Runs a job with probes in its ranks, and has them report when it ends. */
final class ObservedLaunch {
    /** A job that hangs ends with Ctrl-C, and its report is then wanted most. */
    private static final long REPORT_AFTER_SIGNAL_SECONDS = 15;

    private ObservedLaunch() {}

    /** Returns the job's status, or else 1 if a report fails it. */
    static int run(List<Probe> probes, JobPlan plan, Program program, List<String> arguments)
            throws InterruptedException {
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
