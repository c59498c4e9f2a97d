package dev.transom.examples;

import dev.transom.Communicator;
import dev.transom.RankMain;
import dev.transom.Transom;
import java.util.concurrent.atomic.AtomicInteger;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** The command line that all examples share. Every rank reads the options, and rank 0 alone talks about them. */
final class Examples {
    private Examples() {}

    /** Sets the picocli options of {@code example} from {@code args}, and runs it as this process's rank. */
    static void main(RankMain example, String[] args) {
        AtomicInteger status = new AtomicInteger();
        Transom.run(world -> status.set(run(example, args, world)));
        if (status.get() != ExitCode.OK) {
            System.exit(status.get());
        }
    }

    /** Refuses options that make no sense. Every rank must come to the same verdict. */
    static void require(boolean holds, String complaint) {
        if (!holds) {
            throw new BadOptions(complaint);
        }
    }

    private static int run(RankMain example, String[] args, Communicator world) throws Exception {
        CommandLine command = new CommandLine(example).setCaseInsensitiveEnumValuesAllowed(true);
        command.getCommandSpec()
                .addOption(OptionSpec.builder("-h", "--help")
                        .usageHelp(true)
                        .description("Show this help.")
                        .build());
        try {
            if (!command.parseArgs(args).isUsageHelpRequested()) {
                example.run(world);
            } else if (world.rank() == 0) {
                command.usage(System.out);
            }
        } catch (ParameterException | BadOptions mistake) {
            if (world.rank() == 0) {
                System.err.println(command.getCommandName() + ": " + mistake.getMessage());
                return ExitCode.USAGE;
            }
        }
        return ExitCode.OK;
    }

    private static final class BadOptions extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        BadOptions(String complaint) {
            super(complaint);
        }
    }
}
