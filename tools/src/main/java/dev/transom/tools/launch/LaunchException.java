package dev.transom.tools.launch;

/** A job cannot start as it was asked for. The message is all that the user needs to see. */
public final class LaunchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public LaunchException(String message) {
        super(message);
    }

    public LaunchException(String message, Throwable cause) {
        super(message, cause);
    }
}
