package dev.transom.tools;

import dev.transom.Config;
import dev.transom.tools.launch.LaunchException;
import dev.transom.tools.launch.OwnRank;
import dev.transom.tools.launch.Programs;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "exec",
        description =
                "Is one rank of a job that srun, mpiexec or Kubernetes started. Settings come from TRANSOM_* variables.",
        customSynopsis = "transom exec [OPTION...] PROGRAM [ARGUMENT...]",
        sortOptions = false)
final class ExecCommand implements Callable<Integer> {
    @Option(
            names = {"-cp", "--class-path"},
            paramLabel = "PATH",
            description = "Where the program's classes and libraries are.")
    @Nullable
    String classPath;

    /** The script has already given these to this JVM. */
    @Option(names = "--jvm-option", paramLabel = "OPTION", description = "An option for the JVM. Repeatable.")
    List<String> jvmOptions = new ArrayList<>();

    @Parameters(
            index = "0",
            paramLabel = "PROGRAM",
            description = "An example's name, bench, File.java, app.jar, or with -cp a main class.")
    String program = "";

    @Parameters(index = "1..*", paramLabel = "ARGUMENT", description = "Passed to the program.")
    List<String> arguments = new ArrayList<>();

    @Override
    public Integer call() throws InterruptedException {
        Config config;
        try {
            config = Config.defaults();
        } catch (IllegalArgumentException e) {
            throw new LaunchException(String.valueOf(e.getMessage()), e);
        }
        if (classPath == null && program.equalsIgnoreCase("bench")) {
            BenchCommand bench = new BenchCommand();
            new CommandLine(bench)
                    .setCaseInsensitiveEnumValuesAllowed(true)
                    .parseArgs(arguments.toArray(String[]::new));
            return bench.callAsRank(config);
        }
        return OwnRank.run(config, Programs.named(program, classPath), arguments);
    }
}
