package dev.transom;

import dev.transom.codec.Refusal;

/** Words for operations that fail after their call has returned. */
final class Rejections {
    private Rejections() {}

    static TransomException of(String target, Refusal refusal, long offset, long bytes) {
        String reason = switch (refusal) {
            case CLOSED -> "it has closed the window, or the memory behind it";
            case NOT_ATTACHED -> "they do not lie within one attached region";
            case READ_ONLY -> "the memory is read-only";
            case MISALIGNED -> "they are not aligned";
            case STALLED -> "a failed rank is stopped in the middle of an atomic operation there";
            case OUT_OF_RANGE, NULL_VAL -> "they lie outside the window";
        };
        return new TransomException(target + " refused " + bytes + " bytes at offset " + offset + ": " + reason);
    }

    static TransomException orphaned(Thread owner) {
        return new TransomException("a lent buffer is confined to " + owner + ", which made no further call");
    }

    static TransomException closedBuffer(RuntimeException cause) {
        return new TransomException("the memory of an operation was closed before the operation was done", cause);
    }
}
