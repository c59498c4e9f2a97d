package dev.transom.examples;

import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.Op;
import dev.transom.RankMain;
import dev.transom.Transom;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import picocli.CommandLine;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** What all examples share. Every rank reads the options, and rank 0 alone talks about them and about the result. */
public final class Examples {
    private Examples() {}

    /** Sets the picocli options of {@code example} from {@code args}, and runs it as this process's rank. */
    public static void main(RankMain example, String[] args) {
        main(Config.defaults(), example, args);
    }

    /** As {@link #main(RankMain, String[])}, with settings of the example's own. */
    public static void main(Config config, RankMain example, String[] args) {
        AtomicInteger status = new AtomicInteger();
        Transom.run(config, world -> status.set(run(example, args, world)));
        if (status.get() != ExitCode.OK) {
            System.exit(status.get());
        }
    }

    /** Refuses options that make no sense. Every rank must come to the same verdict. */
    public static void require(boolean holds, String complaint) {
        if (!holds) {
            throw new BadOptions(complaint);
        }
    }

    /** Refuses an option outside its range. */
    public static void requireRange(String option, long value, long least, long most) {
        require(value >= least && value <= most, option + " must be from " + least + " to " + most + ", not " + value);
    }

    /** Work on a file that the user named. */
    public interface FileWork {
        void run() throws IOException;
    }

    /** Collective. Rank 0 does {@code work}. If that fails, every rank refuses the options. */
    public static void onRankZero(Communicator world, Path file, FileWork work) {
        String complaint = "";
        if (world.rank() == 0) {
            try {
                work.run();
            } catch (NoSuchFileException e) {
                complaint = file + ": no such file or directory";
            } catch (AccessDeniedException e) {
                complaint = file + ": permission denied";
            } catch (IOException e) {
                complaint = file + ": " + (e instanceof FileSystemException f ? f.getReason() : e.getMessage());
            }
        }
        require(world.allReduce(complaint.length(), Op.MAX) == 0, complaint);
    }

    /** Runs {@code warmup} passes, and returns the seconds that {@code iterations} more take. */
    public static double timePasses(Communicator world, int warmup, int iterations, Runnable pass) {
        long passes = (long) warmup + iterations;
        long startNs = 0;
        try (ProgressLine progress = new ProgressLine(world, "passes", passes)) {
            for (long done = 0; done < passes; done++) {
                startNs = done == warmup ? System.nanoTime() : startNs;
                progress.update(done);
                pass.run();
            }
        }
        return (System.nanoTime() - startNs) / 1e9;
    }

    /** Collective. Throws unless the ranks together have found all {@code total} things to be right. */
    public static void verify(Communicator world, long rightHere, long total, String whatIsWrong) {
        long right = world.allReduce(rightHere, Op.SUM);
        if (right != total) {
            throw new IllegalStateException("wrong result: " + (total - right) + " of " + total + " " + whatIsWrong);
        }
    }

    /** Prints on rank 0, the same in every locale. */
    @SuppressWarnings("AnnotateFormatMethod")
    public static void report(Communicator world, String format, Object... values) {
        if (world.rank() == 0) {
            System.out.printf(Locale.ROOT, format, values);
        }
    }

    /** "1 rank", "2 ranks" and so on. */
    public static String count(long number, String noun) {
        return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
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
