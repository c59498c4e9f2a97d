package dev.transom.transport.aeron;

import static io.aeron.protocol.DataHeaderFlyweight.HEADER_LENGTH;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import io.aeron.driver.DriverConductorProxy;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.SendChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.NakFlyweight;
import io.aeron.protocol.SetupFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/**
 * The socket of the publication to one rank. Needs the engine's lock.
 *
 * <p>It adds two things to Aeron's endpoint. It reads status messages only when one matters, which saves a system call
 * per cycle. And it probes: Aeron notices a lost last datagram, set-up or status message only at its next heartbeat,
 * 100 ms later, so until the receiver has confirmed all that was sent, this sends that heartbeat early.
 */
final class Outbound extends SendChannelEndpoint {
    /** Tells a probe from one of Aeron's own heartbeats. */
    static final long PROBE_MARK = 1;

    private static final long READ_INTERVAL_NS = 100_000;
    private static final long EAGER_READ_INTERVAL_NS = 4_000;
    private static final long PROBE_DELAY_NS = 1_000_000;
    private static final long PROBE_DELAY_AFTER_LOSS_NS = 50_000;
    private static final long MAX_PROBE_DELAY_NS = 20_000_000;
    private static final long LOSS_MEMORY_NS = 1_000_000_000;

    final int rank;

    private final Sockets sockets;
    private final int termBytes;
    private final int mtuBytes;
    private final ByteBuffer setup = ByteBuffer.allocateDirect(SetupFlyweight.HEADER_LENGTH);
    private final ByteBuffer heartbeat = ByteBuffer.allocateDirect(HEADER_LENGTH);
    private final DataHeaderFlyweight heartbeatHeader = new DataHeaderFlyweight(heartbeat);

    /** Set when Aeron opens the socket, before any other use. */
    private @Nullable Wire wire;

    private long offeredPosition;
    private long sentPosition;
    private long confirmedPosition = -1;
    private long probeDelayNs = PROBE_DELAY_NS;
    private long probeAtNs;
    private long foundEmptyNs;
    private long lossForgottenAtNs;
    private boolean expectsAnswer = true;
    private volatile boolean readable;

    long datagramsReceived;

    /** Whether the rank sends to this one too, and so gets its status messages. */
    boolean hasReverseLink;

    Outbound(
            int rank,
            int termBytes,
            int mtuBytes,
            Sockets sockets,
            UdpChannel channel,
            AtomicCounter status,
            MediaDriver.Context context) {
        super(channel, status, context);
        this.rank = rank;
        this.termBytes = termBytes;
        this.mtuBytes = mtuBytes;
        this.sockets = sockets;
        foundEmptyNs = sockets.nowNs - READ_INTERVAL_NS;
        lossForgottenAtNs = sockets.nowNs;
        probeAtNs = sockets.nowNs + PROBE_DELAY_NS;
    }

    void onOffered(long position) {
        offeredPosition = position;
        // The last cycle may be long ago, and the probe timer must start now.
        sockets.nowNs = System.nanoTime();
    }

    /** The publication is full, and only a status message can change that. */
    void onBackPressure() {
        expectsAnswer = true;
    }

    boolean hasUnsent() {
        return sentPosition < offeredPosition && !wire().muted;
    }

    long sentPosition() {
        return sentPosition;
    }

    boolean isSettled() {
        return confirmedPosition >= offeredPosition || wire().refused || wire().muted;
    }

    boolean isRefused() {
        return wire().refused;
    }

    void mute() {
        wire().muted = true;
    }

    long quietNs(long nowNs) {
        return needsProbe() || hasUnsent() ? Math.max(1, probeAtNs - nowNs) : Long.MAX_VALUE;
    }

    void probeIfDue(long nowNs) {
        if (nowNs - probeAtNs < 0 || !needsProbe()) {
            return;
        }
        probeDelayNs = Math.min(probeDelayNs + probeDelayNs / 2, MAX_PROBE_DELAY_NS);
        probeAtNs = nowNs + probeDelayNs;
        expectsAnswer = true;
        if (confirmedPosition >= 0) {
            heartbeatHeader.termId((int) (sentPosition / termBytes)).termOffset((int) (sentPosition % termBytes));
            transmit(heartbeat.clear());
        } else if (setup.get(HeaderFlyweight.TYPE_FIELD_OFFSET) != 0) {
            transmit(setup.clear());
        }
    }

    @Override
    public void openDatagramChannel(AtomicCounter status) {
        super.openDatagramChannel(status);
        sockets.register(receiveDatagramChannel, () -> readable = true);
        wire = new Wire(
                rank,
                sockets,
                sendDatagramChannel,
                mtuBytes,
                error -> onSendError(error, connectAddress, errorHandler));
    }

    @Override
    public int send(ByteBuffer datagram) {
        int start = datagram.position();
        int length = datagram.remaining();
        int type = datagram.order(LITTLE_ENDIAN).getShort(start + HeaderFlyweight.TYPE_FIELD_OFFSET);
        if (type == HeaderFlyweight.HDR_TYPE_SETUP) {
            setup.clear().put(0, datagram, start, length);
        }
        boolean isHeartbeat = type == HeaderFlyweight.HDR_TYPE_DATA && datagram.getInt(start) == 0;
        if (isHeartbeat && hasReverseLink) {
            // Status messages show that this rank lives, and probes find loss. A heartbeat would only wake the peer.
            return length;
        }
        int sent = transmit(datagram);
        boolean isData = type == HeaderFlyweight.HDR_TYPE_DATA || type == HeaderFlyweight.HDR_TYPE_PAD;
        if (sent == length && isData && !isHeartbeat) {
            long termId = Integer.toUnsignedLong(datagram.getInt(start + DataHeaderFlyweight.TERM_ID_FIELD_OFFSET));
            int termOffset = datagram.getInt(start + DataHeaderFlyweight.TERM_OFFSET_FIELD_OFFSET);
            sentPosition = Math.max(sentPosition, termId * termBytes + termOffset + length);
            restartProbes();
        }
        return sent;
    }

    @Override
    public @Nullable InetSocketAddress receive(ByteBuffer buffer) {
        if (sockets.nowNs - foundEmptyNs < readIntervalNs() && !readable) {
            return null;
        }
        readable = false;
        try {
            if (receiveDatagramChannel.read(buffer.clear()) > 0 && sockets.seals.openFeedback(rank, buffer)) {
                datagramsReceived++;
                if (confirmedPosition < offeredPosition) {
                    sockets.onReceived();
                }
                expectsAnswer = false;
                return wire().muted ? null : connectAddress;
            }
        } catch (PortUnreachableException e) {
            wire().refused = true;
        } catch (IOException e) {
            errorHandler.onError(e);
        }
        foundEmptyNs = sockets.nowNs;
        return null;
    }

    @Override
    public void onStatusMessage(
            StatusMessageFlyweight message,
            UnsafeBuffer buffer,
            int length,
            InetSocketAddress source,
            DriverConductorProxy conductor) {
        if ((message.flags() & StatusMessageFlyweight.SEND_SETUP_FLAG) == 0) {
            if (confirmedPosition < 0) {
                heartbeatHeader
                        .sessionId(message.sessionId())
                        .streamId(message.streamId())
                        .reservedValue(PROBE_MARK)
                        .version(HeaderFlyweight.CURRENT_VERSION)
                        .flags(DataHeaderFlyweight.BEGIN_AND_END_FLAGS)
                        .headerType(HeaderFlyweight.HDR_TYPE_DATA);
            }
            long termId = Integer.toUnsignedLong(message.consumptionTermId());
            confirmedPosition = Math.max(confirmedPosition, termId * termBytes + message.consumptionTermOffset());
        }
        super.onStatusMessage(message, buffer, length, source, conductor);
    }

    @Override
    public void onNakMessage(NakFlyweight message, UnsafeBuffer buffer, int length, InetSocketAddress source) {
        lossForgottenAtNs = sockets.nowNs + LOSS_MEMORY_NS;
        super.onNakMessage(message, buffer, length, source);
    }

    @Override
    public void resendHook(int sessionId, int streamId, int termId, int termOffset, int length) {
        sockets.retransmits++;
    }

    private long readIntervalNs() {
        return expectsAnswer ? EAGER_READ_INTERVAL_NS : isLossy() ? PROBE_DELAY_AFTER_LOSS_NS / 4 : READ_INTERVAL_NS;
    }

    private boolean needsProbe() {
        return confirmedPosition < sentPosition && !wire().muted;
    }

    private boolean isLossy() {
        return sockets.nowNs - lossForgottenAtNs < 0;
    }

    /** On a clean link, a probe only disturbs a peer that is busy or descheduled, so it comes late. */
    private void restartProbes() {
        probeDelayNs = isLossy() ? PROBE_DELAY_AFTER_LOSS_NS : PROBE_DELAY_NS;
        probeAtNs = sockets.nowNs + probeDelayNs;
    }

    private int transmit(ByteBuffer datagram) {
        int length = datagram.remaining();
        return wire().send(datagram) ? length : 0;
    }

    private Wire wire() {
        return requireNonNull(wire);
    }
}
