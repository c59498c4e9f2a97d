package dev.transom.tools;

import dev.transom.Config;
import dev.transom.tools.launch.OwnRank;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
        name = "exec",
        description = {
            "Is one rank of a job that srun, mpiexec or Kubernetes started.",
            "Settings come from TRANSOM_* variables. PROGRAM may also be bench."
        },
        customSynopsis = "transom exec [OPTION...] PROGRAM [ARGUMENT...]",
        sortOptions = false)
final class ExecCommand implements Callable<Integer> {
    @Mixin
    ProgramOptions what = new ProgramOptions();

    /** The script has already given these to this JVM. */
    @Option(names = "--jvm-option", paramLabel = "OPTION", description = "An option for the JVM. Repeatable.")
    List<String> jvmOptions = new ArrayList<>();

    @Spec
    @SuppressWarnings("NullAway.Init") // Set by picocli.
    CommandSpec spec;

    @Override
    public Integer call() throws InterruptedException {
        Config config = JobOptions.environment();
        if (what.classPath == null && "bench".equalsIgnoreCase(what.name)) {
            CommandLine bench = Objects.requireNonNull(spec.root().subcommands().get("bench"));
            return CommandLine.printHelpIfRequested(bench.parseArgs(what.arguments.toArray(String[]::new)))
                    ? 0
                    : bench.<BenchCommand>getCommand().callAsRank(config);
        }
        return OwnRank.run(config, what.program(), what.arguments);
    }
}
