package dev.transom.transport;

import org.jspecify.annotations.Nullable;

/** This rank cannot join its job or use the network. The message names the cause. */
public final class TransportException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public TransportException(String message) {
        super(message);
    }

    public TransportException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
