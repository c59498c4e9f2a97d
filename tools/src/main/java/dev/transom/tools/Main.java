package dev.transom.tools;

import dev.transom.TransomException;
import dev.transom.tools.launch.LaunchException;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.IVersionProvider;
import picocli.CommandLine.Model.CommandSpec;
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
        subcommands = {
            DemoCommand.class,
            RunCommand.class,
            ExecCommand.class,
            BenchCommand.class,
            StatCommand.class,
        },
        footer = "%nTry 'transom demo' first. 'transom --print-jdk' shows the JDK that it uses.")
public final class Main {
    private static final Pattern JVM_OPTION = Pattern.compile("-[XD]|-ea|--add-|--enable-");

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
        command.getErr().println("transom: " + inUsersTerms(mistake));
        UnmatchedArgumentException.printSuggestions(mistake, command.getErr());
        command.getErr().println("See '" + command.getCommandSpec().qualifiedName() + " --help'.");
        return ExitCode.USAGE;
    }

    private static String inUsersTerms(ParameterException mistake) {
        if (mistake instanceof UnmatchedArgumentException unmatched) {
            String word = unmatched.getUnmatched().getFirst();
            CommandSpec command = mistake.getCommandLine().getCommandSpec();
            if (!command.subcommands().isEmpty()) {
                return "'" + word + "' is not a command ("
                        + String.join(", ", command.subcommands().keySet())
                        + "). To start a program, use 'transom run [OPTION...] PROGRAM'";
            }
            if (JVM_OPTION.matcher(word).lookingAt() && command.findOption("--jvm-option") != null) {
                return "'" + word + "' looks like an option for the JVM. Use --jvm-option " + word;
            }
        }
        return String.valueOf(mistake.getMessage());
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
