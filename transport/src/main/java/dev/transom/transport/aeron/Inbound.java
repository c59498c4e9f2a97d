package dev.transom.transport.aeron;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Frame;
import dev.transom.transport.Network;
import io.aeron.Image;
import io.aeron.driver.CongestionControl;
import io.aeron.logbuffer.FragmentHandler;
import io.aeron.logbuffer.Header;
import io.aeron.logbuffer.LogBufferDescriptor;
import java.net.InetSocketAddress;
import org.agrona.DirectBuffer;
import org.jspecify.annotations.Nullable;

/** The stream from one rank: its image, and the window that this rank grants it. Needs the engine's lock. */
final class Inbound implements CongestionControl, FragmentHandler {
    private final int rank;
    private final int windowBytes;
    private final @Nullable Frame[] terms = new Frame[LogBufferDescriptor.PARTITION_COUNT];

    private Network.@Nullable Receiver receiver;
    private @Nullable Throwable receiverFailure;
    private boolean statusDue;

    @Nullable
    Image image;

    long datagramsReceived;

    /** When the rank stops being answered, once it has been disconnected. */
    long deafAtNs;

    Inbound(int rank, int windowBytes) {
        this.rank = rank;
        this.windowBytes = windowBytes;
    }

    /** The sender wants to know how far this rank has come. */
    void onProbe() {
        statusDue = true;
    }

    /** Passes on every frame that is complete and in order. */
    int poll(Network.Receiver to) {
        if (image == null) {
            return 0;
        }
        receiver = to;
        int frames = 0;
        long position;
        // One poll stops at the end of a term.
        do {
            position = image.position();
            frames += image.poll(this, Integer.MAX_VALUE);
        } while (image.position() != position);
        if (receiverFailure != null) {
            Throwable failure = receiverFailure;
            receiverFailure = null;
            throw new IllegalStateException("a frame from rank " + rank + " was not served: " + failure, failure);
        }
        return frames;
    }

    @Override
    public void onFragment(DirectBuffer term, int offset, int length, Header header) {
        int index = LogBufferDescriptor.indexByTerm(header.initialTermId(), header.termId());
        Frame frame = terms[index];
        if (frame == null) {
            frame = new Frame(term.byteBuffer());
            terms[index] = frame;
        }
        try {
            if (receiverFailure == null) {
                requireNonNull(receiver).onFrame(rank, frame, term.wrapAdjustment() + offset, length);
            }
        } catch (RuntimeException | Error e) {
            // Aeron would log it and move on, leaving a silent gap.
            receiverFailure = e;
        }
    }

    @Override
    public long onTrackRebuild(
            long nowNs,
            long consumed,
            long lastReported,
            long highWaterMark,
            long rebuiltBefore,
            long rebuiltAfter,
            boolean lossOccurred) {
        boolean force = statusDue;
        statusDue = false;
        return CongestionControl.packOutcome(windowBytes, force);
    }

    @Override
    public int initialWindowLength() {
        return windowBytes;
    }

    @Override
    public int maxWindowLength() {
        return windowBytes;
    }

    @Override
    public boolean shouldMeasureRtt(long nowNs) {
        return false;
    }

    @Override
    public void onRttMeasurementSent(long nowNs) {}

    @Override
    public void onRttMeasurement(long nowNs, long rttNs, InetSocketAddress source) {}

    @Override
    public void close() {}
}
