package dev.transom.transport;

/** A peer broke the protocol. Nothing later on its link can be trusted, so the engine declares it failed. */
public final class MalformedFrameException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private MalformedFrameException(String problem) {
        super(problem);
    }

    /** Throws unless the frame is {@code wellFormed}. */
    public static void require(boolean wellFormed, String problem) {
        if (!wellFormed) {
            throw new MalformedFrameException(problem);
        }
    }
}
