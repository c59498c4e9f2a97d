package dev.transom.tools;

import dev.transom.tools.launch.Example;
import dev.transom.tools.launch.JobPlan;
import dev.transom.tools.launch.Programs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "run",
        description = "Runs a program as a job of several JVMs. With no program, lists the examples.",
        customSynopsis = "transom run [-n RANKS] [OPTION...] PROGRAM [ARGUMENT...]",
        sortOptions = false)
final class RunCommand implements Callable<Integer> {
    @Option(
            names = {"-n", "--ranks"},
            paramLabel = "RANKS",
            description = "How many ranks to start (default: ${DEFAULT-VALUE}).")
    int ranks = 2;

    @Option(
            names = {"-cp", "--class-path"},
            paramLabel = "PATH",
            description = "Where the program's classes and libraries are.")
    @Nullable
    String classPath;

    @Mixin
    JobOptions options = new JobOptions();

    @Option(names = "--keep-going", description = "Leave the other ranks running when one fails.")
    boolean keepGoing;

    @Mixin
    ObserveOptions observation = new ObserveOptions();

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "PROGRAM",
            description = "An example's name, File.java, app.jar, or with -cp a main class.")
    @Nullable
    String program;

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "Passed to the program on every rank.")
    List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        if (program == null && classPath == null) {
            listExamples();
            return 0;
        }
        JobPlan plan = new JobPlan(ranks, options.config(), options.jvmOptions, keepGoing, !options.unbound);
        return observation.run(plan, Programs.named(program, classPath), arguments);
    }

    private static void listExamples() {
        System.out.println("Examples, to start with 'transom run -n RANKS NAME'. Each takes --help after its name.");
        for (Example example : Example.all()) {
            System.out.printf("  %-14s %s%n", example.name(), example.summary());
        }
    }
}
