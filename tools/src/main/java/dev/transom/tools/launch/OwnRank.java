package dev.transom.tools.launch;

import dev.transom.Config;
import dev.transom.Job;
import dev.transom.PeerFailedException;
import dev.transom.Transom;
import dev.transom.TransomException;
import java.io.File;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.List;
import java.util.Optional;

/** Runs a program in this JVM, so that the process that a scheduler watches, binds and signals is the rank itself. */
public final class OwnRank {
    private OwnRank() {}

    /** Returns the exit status, once the program and the threads that it started have ended. */
    public static int run(Config config, Program program, List<String> arguments) throws InterruptedException {
        // The job is only for its directory, which goes when the JVM does.
        Program.Compiled compiled = program instanceof Program.Compiled ready
                ? ready
                : program.compile(Job.create(1, config).directory());
        URL[] classPath = compiled.classPath().stream().map(OwnRank::url).toArray(URL[]::new);
        Thread.currentThread().setContextClassLoader(new URLClassLoader(classPath));
        try {
            MainMethod.call(compiled.mainClass(), arguments.toArray(String[]::new));
        } catch (LaunchException e) {
            throw e;
        } catch (Throwable thrown) {
            System.err.println("transom: "
                    + (speaksForItself(thrown)
                            ? thrown.getMessage()
                            : "the program " + FailureReport.of(thrown).text()));
            return 1;
        }
        for (Optional<Thread> thread = anotherUserThread(); thread.isPresent(); thread = anotherUserThread()) {
            thread.get().join();
        }
        return 0;
    }

    /** Every rank reports these, and a stack from each would bury the cause. */
    private static boolean speaksForItself(Throwable thrown) {
        StackTraceElement[] frames = thrown.getStackTrace();
        return thrown instanceof PeerFailedException
                || (thrown instanceof TransomException
                        && frames.length > 0
                        && frames[0].getClassName().equals(Transom.class.getName())
                        && frames[0].getMethodName().equals("join"));
    }

    private static Optional<Thread> anotherUserThread() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !thread.isDaemon() && !thread.equals(Thread.currentThread()))
                .findAny();
    }

    private static URL url(String entry) {
        try {
            return new File(entry).toURI().toURL();
        } catch (MalformedURLException e) {
            throw new LaunchException("'" + entry + "' cannot be on a class path", e);
        }
    }
}
