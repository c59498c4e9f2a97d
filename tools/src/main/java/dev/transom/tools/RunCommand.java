package dev.transom.tools;

import dev.transom.tools.launch.Example;
import dev.transom.tools.launch.JobPlan;
import dev.transom.tools.launch.Launcher;
import dev.transom.tools.launch.Program;
import dev.transom.tools.observe.Probe;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "run",
        description = "Runs a program as a job of several JVMs. By itself, lists the examples.",
        customSynopsis = "transom run [-n RANKS] [OPTION...] PROGRAM [ARGUMENT...]",
        sortOptions = false)
final class RunCommand implements Callable<Integer> {
    @Option(
            names = {"-n", "-np", "--ranks"},
            paramLabel = "RANKS",
            description = "How many ranks to start (default: ${DEFAULT-VALUE}).")
    int ranks = 2;

    @Mixin
    ProgramOptions what = new ProgramOptions();

    @Mixin
    JobOptions options = new JobOptions();

    @Option(names = "--keep-going", description = "Leave the other ranks running when one fails.")
    boolean keepGoing;

    @Mixin
    ObserveOptions observation = new ObserveOptions();

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Override
    public Integer call() throws InterruptedException {
        if (spec.commandLine().getParseResult().matchedArgs().isEmpty()) {
            listExamples();
            return 0;
        }
        JobPlan plan = new JobPlan(ranks, options.config(), options.jvmOptions, keepGoing, !options.unbound);
        Program program = what.program();
        List<Probe> probes = observation.probes();
        return probes.isEmpty()
                ? Launcher.run(plan, program, what.arguments)
                : ObservedLaunch.run(probes, plan, program, what.arguments);
    }

    private static void listExamples() {
        System.out.println("Examples, to start with 'transom run -n RANKS NAME'. Each takes --help after its name.");
        for (Example example : Example.all()) {
            System.out.printf("  %-14s %s%n", example.name(), example.summary());
        }
    }
}
