package dev.transom.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transom.TransomException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Holds a rank's own failure back until the other ranks can be told, and puts it into words. */
final class Failures {
    interface Work {
        void run() throws IOException;
    }

    static final int REASON_BYTES = 2048;

    private Failures() {}

    /** What {@code work} throws, or null. */
    static @Nullable Throwable of(Work work) {
        try {
            work.run();
            return null;
        } catch (IOException | RuntimeException | VirtualMachineError e) {
            return e;
        }
    }

    /** Does {@code work} on the way out with {@code thrown}, which its own failure must not hide. */
    static void cleanUp(Throwable thrown, Work work) {
        Throwable failure = of(work);
        if (failure != null) {
            thrown.addSuppressed(failure);
        }
    }

    /** The reason in {@link #REASON_BYTES}, for other ranks. All zeros if there is no failure. */
    static byte[] encode(@Nullable Throwable failure) {
        return Arrays.copyOf((failure == null ? "" : reason(failure)).getBytes(UTF_8), REASON_BYTES);
    }

    static String decode(byte[] reason) {
        return new String(reason, UTF_8).trim();
    }

    static String reason(Throwable failure) {
        return switch (failure) {
            case FileException named -> named.reason();
            case NoSuchFileException missing -> "No such file or directory (" + missing.getFile() + ")";
            case AccessDeniedException denied -> "Permission denied (" + denied.getFile() + ")";
            case FileSystemException other when other.getReason() == null -> other.toString();
            case IOException other when other.getMessage() != null -> other.getMessage();
            case TransomException other when other.getMessage() != null -> other.getMessage();
            default -> failure.toString();
        };
    }
}
