package dev.transom.transport.aeron;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Frame;
import dev.transom.transport.Network;
import dev.transom.transport.TransportException;
import io.aeron.ExclusivePublication;
import io.aeron.Publication;
import io.aeron.logbuffer.BufferClaim;
import io.aeron.logbuffer.LogBufferDescriptor;
import org.jspecify.annotations.Nullable;

/** Puts frames into the publication to one rank, and has the driver send them at once. Needs the engine's lock. */
final class Publisher implements Network.Claim {
    final Outbound outbound;

    private final ExclusivePublication publication;
    private final EmbeddedDriver driver;
    private final BufferClaim claim = new BufferClaim();
    private final @Nullable Frame[] terms = new Frame[LogBufferDescriptor.PARTITION_COUNT];

    Publisher(ExclusivePublication publication, Outbound outbound, EmbeddedDriver driver) {
        this.publication = publication;
        this.outbound = outbound;
        this.driver = driver;
    }

    boolean offer(Frame frame, int length) {
        long result;
        do {
            result = publication.offer(frame.buffer, 0, length);
        } while (result == Publication.ADMIN_ACTION);
        if (!isAccepted(result)) {
            return false;
        }
        onAppended();
        return true;
    }

    boolean claim(int length) {
        long result;
        do {
            result = publication.tryClaim(length, claim);
        } while (result == Publication.ADMIN_ACTION);
        return isAccepted(result);
    }

    @Override
    public Frame frame() {
        int index = LogBufferDescriptor.indexByTerm(publication.initialTermId(), publication.termId());
        if (terms[index] == null) {
            terms[index] = new Frame(claim.buffer().byteBuffer());
        }
        return requireNonNull(terms[index]);
    }

    @Override
    public int offset() {
        return claim.buffer().wrapAdjustment() + claim.offset();
    }

    @Override
    public void commit() {
        // A closed publication's memory is unmapped.
        if (!publication.isClosed()) {
            claim.commit();
            onAppended();
        }
    }

    /** Runs the driver, without reading data, until the publication is empty or its window full. */
    void transmit() {
        long sent;
        do {
            sent = outbound.sentPosition();
            driver.cycle();
        } while (outbound.hasUnsent() && outbound.sentPosition() != sent);
        if (outbound.hasUnsent()) {
            outbound.onBackPressure();
        }
    }

    private void onAppended() {
        outbound.onOffered(publication.position());
        transmit();
    }

    private boolean isAccepted(long result) {
        if (result == Publication.CLOSED || result == Publication.MAX_POSITION_EXCEEDED) {
            throw new TransportException(
                    "the link to rank " + outbound.rank + " ended: " + Publication.errorString(result));
        } else if (result < 0) {
            outbound.onBackPressure();
        }
        return result >= 0;
    }
}
