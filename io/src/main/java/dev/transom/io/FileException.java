package dev.transom.io;

import dev.transom.TransomException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** A call on a file failed. The message names the call, the path, the rank and the cause. */
public final class FileException extends TransomException {
    private static final long serialVersionUID = 1;

    private final int rank;
    private final String reason;

    FileException(FileCall call, Path path, int rank, String reason, @Nullable Throwable cause) {
        super(call.method + " of " + path + " failed on rank " + rank + ": " + reason, cause);
        this.rank = rank;
        this.reason = reason;
    }

    String reason() {
        return reason;
    }

    /** The lowest rank that met the error, in the file's communicator. There, {@link #getCause} is the original. */
    public int rank() {
        return rank;
    }
}
