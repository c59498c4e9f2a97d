package dev.transom;

/** A wait ended because its thread was interrupted. The thread keeps its flag. */
final class Interruption extends TransomException {
    private static final long serialVersionUID = 1;

    Interruption(String awaited) {
        super("interrupted while waiting for " + awaited, new InterruptedException());
    }
}
