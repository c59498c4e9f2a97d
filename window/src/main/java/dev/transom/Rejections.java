package dev.transom;

import dev.transom.codec.Refusal;

/** Words for operations that are refused or fail. */
final class Rejections {
    private Rejections() {}

    /** Why an operation's range or alignment does not suit its target. */
    static RuntimeException atCall(
            Route route, Action action, long offset, long extent, long bytes, long placementBits) {
        long size = route.size();
        if (!Route.fits(offset, extent, size)) {
            return new IndexOutOfBoundsException(extent + " bytes at offset " + offset + " do not fit the window of "
                    + route + (size == Long.MAX_VALUE ? "" : ", which has " + size + " bytes"));
        } else if (action.writes && route.isReadOnly()) {
            return new IllegalArgumentException("the window of " + route + " is read-only");
        }
        Checks.requireWholeElements(placementBits, bytes, action.type);
        return new IllegalArgumentException("offset " + offset + " is not a multiple of " + action.type.byteSize()
                + ", as an atomic operation on type " + action.type + " needs");
    }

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

    static TransomException closedWindow() {
        return new TransomException("the window was closed");
    }

    static TransomException closedBuffer(RuntimeException cause) {
        return new TransomException(
                "the memory of an operation was closed before the operation was done. Flush before you close its arena",
                cause);
    }
}
