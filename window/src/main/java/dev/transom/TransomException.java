package dev.transom;

import org.jspecify.annotations.Nullable;

/** A call or an operation failed, for a reason other than its arguments. */
public class TransomException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** Whether {@link Unheeded} counts it, and needs that one's lock. */
    transient boolean unheeded;

    /** A failure that {@code message} explains. */
    public TransomException(String message) {
        super(message);
    }

    /** A failure that {@code message} explains and {@code cause} led to. */
    public TransomException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
