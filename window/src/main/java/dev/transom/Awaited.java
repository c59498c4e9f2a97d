package dev.transom;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One record whose answer matters: where its reply goes, and whom to tell. Reused; needs the engine's lock. */
final class Awaited {
    long sequence;

    /** The length of the reply, or 0 if an acknowledgement is enough. */
    int replyBytes;

    /** How many of the operation's bytes come before these. */
    long position;

    /** Null if the reply is a scalar for the operation, or there is none. */
    @Nullable
    MemorySegment destination;

    @Nullable
    Shape shape;

    /** The thread that the destination is confined to. */
    @Nullable
    Thread owner;

    @Nullable
    Route route;

    /** Null if the caller gave no request. */
    @Nullable
    Operation operation;

    /** Whether the operation ends with this record. */
    boolean last;

    /** Whether it stands for no record, and only ends its operation once those before it are answered. */
    boolean trailing;

    /** Copies a reply to where it belongs. */
    void fill(MemorySegment reply, long offset, ShapeCursor cursor) {
        try {
            if (destination == null) {
                requireNonNull(operation).fetched = Blocks.load(reply, offset, replyBytes);
            } else if (shape == null) {
                Blocks.copy(reply, offset, destination, position, replyBytes);
            } else {
                cursor.copy(shape, position, destination, 0, reply, offset, replyBytes, false);
            }
        } catch (IllegalStateException e) {
            fail(Rejections.closedBuffer(e));
        }
    }

    void fail(TransomException failure) {
        if (operation != null) {
            operation.fail(failure);
        } else {
            requireNonNull(route).onFailure(failure);
        }
    }

    /** Ends the operation if this was its last record, and lets go of the caller's objects. */
    void finish() {
        if (operation != null && last) {
            operation.finish();
        }
        clear();
    }

    /** Takes over from {@code other}, which is then free for reuse. */
    void takeOver(Awaited other) {
        replyBytes = other.replyBytes;
        position = other.position;
        destination = other.destination;
        shape = other.shape;
        route = other.route;
        operation = other.operation;
        last = other.last;
        other.clear();
    }

    private void clear() {
        destination = null;
        shape = null;
        owner = null;
        operation = null;
    }
}
