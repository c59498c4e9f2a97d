package dev.transom.tools.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transom.PeerFailedException;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Optional;
import java.util.Set;

/**
 * What a rank's main method threw, passed to the launcher in a file.
 *
 * @param blamedRank the rank whose loss caused this failure, or {@link #NOBODY}
 * @param text the rest of a sentence that starts with "rank 3"
 */
record FailureReport(int blamedRank, String text) {
    static final int NOBODY = -1;

    static FailureReport of(Throwable thrown) {
        if (thrown instanceof LaunchException) {
            return new FailureReport(NOBODY, "could not start: " + thrown.getMessage());
        }
        int blamedRank = NOBODY;
        Set<Throwable> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Throwable cause = thrown; cause != null && seen.add(cause); cause = cause.getCause()) {
            if (cause instanceof PeerFailedException lost) {
                blamedRank = lost.rank();
            }
            hideRunner(cause);
        }
        StringWriter trace = new StringWriter();
        thrown.printStackTrace(new PrintWriter(trace));
        return new FailureReport(blamedRank, "threw " + trace.toString().stripTrailing());
    }

    /** Ends the stack at the program's main method, where it would end without the launcher. */
    private static void hideRunner(Throwable thrown) {
        StackTraceElement[] frames = thrown.getStackTrace();
        int length = frames.length;
        while (length > 0 && isRunner(frames[length - 1].getClassName())) {
            length--;
        }
        thrown.setStackTrace(Arrays.copyOf(frames, length));
    }

    private static boolean isRunner(String className) {
        return className.equals(RankRunner.class.getName())
                || className.equals(MainMethod.class.getName())
                || className.startsWith("java.lang.reflect.")
                || className.startsWith("jdk.internal.reflect.");
    }

    /** The file appears whole or not at all. */
    void write(Path file) throws IOException {
        Path draft = file.resolveSibling(file.getFileName() + ".draft");
        Files.write(draft, (blamedRank + "\n" + text).getBytes(UTF_8));
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** Nothing, if the rank left no report that can be read. Its exit status then has to do. */
    static Optional<FailureReport> read(Path file) {
        try {
            String[] parts = Files.readString(file).split("\n", 2);
            return Optional.of(new FailureReport(Integer.parseInt(parts[0]), parts[1]));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
