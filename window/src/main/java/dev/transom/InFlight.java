package dev.transom;

import static dev.transom.transport.MalformedFrameException.require;

import dev.transom.transport.Handles;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/**
 * The requests that one peer has yet to answer. Needs the engine's lock, except where stated.
 *
 * <p>The peer serves them in order, so a reply names none: it is for the oldest fetch, and acknowledges all before it.
 * The replies outstanding are limited by a credit, which bounds what the peer may have to hold for this rank.
 */
final class InFlight {
    private static final VarHandle ACKNOWLEDGED = Handles.field(MethodHandles.lookup(), "acknowledged", long.class);

    static final int CREDIT_BYTES = 1 << 20;
    private static final int CREDIT_PER_RECORD = 32;

    private final Stashes stashes;
    private Awaited[] ring = {new Awaited()};
    private int head;
    private int count;
    private int fetches;
    private int usedCredit;
    private boolean starved;

    /** The sequence number of the last request sent. */
    long sent;

    /** The highest sequence number that the peer will answer without being asked again. */
    long asked;

    private long acknowledged;

    InFlight(Stashes stashes, long firstSequence) {
        this.stashes = stashes;
        sent = firstSequence;
        asked = firstSequence;
        acknowledged = firstSequence;
    }

    /** Thread-safe. */
    boolean isAcknowledged(long sequence) {
        return (long) ACKNOWLEDGED.getAcquire(this) >= sequence;
    }

    boolean isEmpty() {
        return count == 0;
    }

    boolean hasFetches() {
        return fetches > 0;
    }

    /** Returns whether there is any. Once it has run out an eighth must return, or each request would travel alone. */
    boolean checkCredit() {
        starved = usedCredit >= (starved ? CREDIT_BYTES - CREDIT_BYTES / 8 : CREDIT_BYTES);
        return !starved;
    }

    /** Notes that the last request sent will be answered. The caller fills in the rest. */
    Awaited await(Route route, int replyBytes) {
        if (count == ring.length) {
            grow();
        }
        Awaited awaited = ring[(head + count++) & (ring.length - 1)];
        awaited.sequence = sent;
        awaited.replyBytes = replyBytes;
        awaited.trailing = false;
        if (awaited.route != route) {
            awaited.route = route;
        }
        asked = sent;
        usedCredit += CREDIT_PER_RECORD + replyBytes;
        fetches += Integer.signum(replyBytes);
        return awaited;
    }

    void onAcknowledgement(long sequence) {
        require(sequence <= sent, "it acknowledges a request that was not sent");
        while (count > 0 && ring[head].sequence <= sequence) {
            require(ring[head].replyBytes == 0, "it acknowledges a fetch without its data");
            stashes.deliver(removeOldest(), null, 0);
        }
        acknowledge(sequence);
    }

    void onReply(MemorySegment frame, int offset, int length) {
        require(fetches > 0, "it answers a fetch that was not sent");
        while (ring[head].replyBytes == 0) {
            stashes.deliver(removeOldest(), null, 0);
        }
        require(ring[head].replyBytes == length, "a reply has the wrong length");
        Awaited awaited = removeOldest();
        long sequence = awaited.sequence;
        stashes.deliver(awaited, frame, offset);
        acknowledge(sequence);
    }

    /** Fails a request, through its operation if it is awaited and else through {@code route}. */
    void onRejection(long sequence, @Nullable Route route, TransomException failure) {
        require(sequence > acknowledged && sequence <= sent, "it rejects a request that is not in flight");
        onAcknowledgement(sequence - 1);
        if (count > 0 && ring[head].sequence == sequence && !ring[head].trailing) {
            failOldest(failure);
        } else if (route != null) {
            route.onFailure(failure);
        }
        acknowledge(sequence);
    }

    void failAll(TransomException failure) {
        while (count > 0) {
            failOldest(failure);
        }
    }

    private void failOldest(TransomException failure) {
        Awaited awaited = removeOldest();
        awaited.fail(failure);
        stashes.deliver(awaited, null, 0);
    }

    private void acknowledge(long sequence) {
        if (sequence > acknowledged) {
            ACKNOWLEDGED.setRelease(this, sequence);
        }
    }

    private Awaited removeOldest() {
        Awaited awaited = ring[head];
        head = (head + 1) & (ring.length - 1);
        count--;
        usedCredit -= CREDIT_PER_RECORD + awaited.replyBytes;
        fetches -= Integer.signum(awaited.replyBytes);
        return awaited;
    }

    private void grow() {
        Awaited[] larger = new Awaited[2 * ring.length];
        for (int i = 0; i < larger.length; i++) {
            larger[i] = i < count ? ring[(head + i) & (ring.length - 1)] : new Awaited();
        }
        ring = larger;
        head = 0;
    }
}
