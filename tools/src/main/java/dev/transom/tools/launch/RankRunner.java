package dev.transom.tools.launch;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * The main class of a rank's process. It calls the program's main method, tells the launcher why that failed, and ends
 * the process if the launcher disappears. Every rank pays for what this class loads, so it loads little.
 */
final class RankRunner {
    private static final long WATCH_INTERVAL_MS = 250;

    private RankRunner() {}

    /** What follows the JVM's options on a rank's command line. */
    static List<String> command(Path report, String mainClass, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(RankRunner.class.getName());
        command.add(Long.toString(ProcessHandle.current().pid()));
        command.add(report.toString());
        command.add(mainClass);
        command.addAll(arguments);
        return command;
    }

    public static void main(String[] args) {
        new LauncherWatch(Long.parseLong(args[0])).start();
        try {
            MainMethod.call(args[2], Arrays.copyOfRange(args, 3, args.length));
        } catch (Throwable thrown) {
            report(thrown, Path.of(args[1]));
            killDescendants();
            // Threads that the program started must not keep a failed rank alive.
            System.exit(1);
        }
    }

    @SuppressWarnings("CatchAndPrintStackTrace") // The standard error stream is the way that is left.
    private static void report(Throwable thrown, Path file) {
        try {
            FailureReport.of(thrown).write(file);
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            thrown.printStackTrace();
        }
    }

    private static void killDescendants() {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    }

    /** A killed launcher cannot end its ranks, but they can see that they have a new parent. */
    private static final class LauncherWatch extends Thread {
        private final long launcherPid;

        LauncherWatch(long launcherPid) {
            super("transom-launcher-watch");
            this.launcherPid = launcherPid;
            setDaemon(true);
        }

        @Override
        public void run() {
            while (true) {
                try {
                    Thread.sleep(WATCH_INTERVAL_MS);
                    // No answer, as when descriptors have run out, is no proof of death.
                    Optional<ProcessHandle> parent = ProcessHandle.current().parent();
                    if (parent.isPresent() && parent.get().pid() != launcherPid) {
                        killDescendants();
                        Runtime.getRuntime().halt(1);
                    }
                } catch (InterruptedException | OutOfMemoryError e) {
                    // Both are the program's business, and the watch has to outlast them.
                }
            }
        }
    }
}
