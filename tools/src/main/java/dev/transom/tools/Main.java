package dev.transom.tools;

import dev.transom.TransomException;
import dev.transom.tools.launch.LaunchException;
import java.util.List;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code transom} command. */
@Command(
        name = "transom",
        description = "Runs and measures programs that use Transom, one-sided communication for the JVM.",
        versionProvider = Main.Version.class,
        subcommands = {DemoCommand.class, RunCommand.class, ExecCommand.class, BenchCommand.class, StatCommand.class})
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            order = Integer.MAX_VALUE,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    private Main() {}

    /** Runs a subcommand, and exits with its status. */
    public static void main(String[] args) {
        System.exit(commandLine().execute(args.length == 0 ? new String[] {"--help"} : args));
    }

    static CommandLine commandLine() {
        CommandLine command = new CommandLine(new Main())
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((mistake, arguments) -> explainMistake(mistake))
                .setExecutionExceptionHandler(Main::explainFailure);
        // What follows the program is the program's own, and a JVM option may look like one of ours.
        for (String name : List.of("run", "exec")) {
            Objects.requireNonNull(command.getSubcommands().get(name))
                    .setStopAtPositional(true)
                    .setAllowOptionsAsOptionParameters(true);
        }
        return command;
    }

    private static int explainMistake(ParameterException mistake) {
        CommandLine command = mistake.getCommandLine();
        command.getErr().println("transom: " + mistake.getMessage());
        UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static int explainFailure(Exception failure, CommandLine command, ParseResult parsed) throws Exception {
        if (!(failure instanceof LaunchException || failure instanceof TransomException)) {
            throw failure;
        }
        command.getErr().println("transom: " + failure.getMessage());
        return failure instanceof LaunchException ? ExitCode.USAGE : ExitCode.SOFTWARE;
    }

    static final class Version implements IVersionProvider {
        @Override
        public String[] getVersion() {
            String version = Main.class.getPackage().getImplementationVersion();
            return new String[] {
                "Transom " + Objects.requireNonNullElse(version, "(not packaged)") + " on Java " + Runtime.version()
            };
        }
    }
}
