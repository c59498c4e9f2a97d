package dev.transom.transport.aeron;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.ReceiveChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.SetupFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;
import org.jspecify.annotations.Nullable;

/** Aeron's endpoint on the {@link Listener}'s socket. Lets in one stream per rank of the job. Needs the engine's lock. */
final class ListeningEndpoint extends ReceiveChannelEndpoint {
    /** What the endpoint needs to know of the job. A stream's session id is its sender's rank. */
    interface Streams {
        @Nullable
        Inbound from(int streamId, int rank);

        /** Considers a new stream. {@code createImage} hands it to the driver. */
        void onSetup(SetupFlyweight setup, InetSocketAddress source, Runnable createImage);

        boolean isCutOff(int rank);
    }

    private static final long LISTEN_INTERVAL_NS = 200_000;

    private final Listener listener;
    private final Arrivals arrivals;
    private final Sockets sockets;
    private final Streams streams;

    private long listenAtNs;
    private volatile boolean knocked;

    /** False during cycles that are run only to send. */
    boolean reading;

    /** The stream that the last cycle added data to. */
    @Nullable
    Inbound arrived;

    ListeningEndpoint(
            Listener listener,
            Arrivals arrivals,
            Sockets sockets,
            Streams streams,
            UdpChannel channel,
            DataPacketDispatcher dispatcher,
            AtomicCounter status,
            MediaDriver.Context context) {
        super(channel, dispatcher, status, context);
        this.listener = listener;
        this.sockets = sockets;
        this.streams = streams;
        this.arrivals = arrivals;
        listenAtNs = sockets.nowNs;
    }

    @Override
    public void openDatagramChannel(AtomicCounter status) {
        sendDatagramChannel = listener.channel();
        receiveDatagramChannel = listener.channel();
        sockets.register(listener.channel(), () -> knocked = true);
    }

    @Override
    public @Nullable InetSocketAddress receive(ByteBuffer buffer) {
        InetSocketAddress source = reading ? read(buffer) : null;
        if (source == null || !sockets.seals.openData(buffer)) {
            return null;
        }
        return source;
    }

    /** Only new streams come to the listening socket itself, so it is seldom read. */
    private @Nullable InetSocketAddress read(ByteBuffer buffer) {
        if ((knocked || sockets.nowNs - listenAtNs >= 0) && !arrivals.holdsMore()) {
            knocked = false;
            InetSocketAddress stranger = super.receive(buffer);
            listenAtNs = sockets.nowNs + (stranger == null ? LISTEN_INTERVAL_NS : LISTEN_INTERVAL_NS / 20);
            if (stranger != null) {
                return stranger;
            }
        }
        try {
            return arrivals.receive(buffer);
        } catch (IOException e) {
            errorHandler.onError(e);
            return null;
        }
    }

    @Override
    public int onDataPacket(
            DataHeaderFlyweight header, UnsafeBuffer buffer, int length, InetSocketAddress source, int transport) {
        if (length < DataHeaderFlyweight.HEADER_LENGTH || length % FrameDescriptor.FRAME_ALIGNMENT != 0) {
            return 0;
        }
        Inbound inbound = streams.from(header.streamId(), header.sessionId());
        if (inbound == null) {
            return 0;
        }
        inbound.datagramsReceived++;
        // Aeron's own heartbeats are all that an idle rank gets, and need neither an answer nor further cycles.
        if (!DataHeaderFlyweight.isHeartbeat(buffer, length)) {
            arrived = inbound;
            sockets.onReceived();
        } else if (header.reservedValue() == Outbound.PROBE_MARK) {
            inbound.onProbe();
            sockets.onReceived();
        }
        return super.onDataPacket(header, buffer, length, source, transport);
    }

    @Override
    public void onSetupMessage(
            SetupFlyweight setup, UnsafeBuffer buffer, int length, InetSocketAddress source, int transport) {
        if (length < SetupFlyweight.HEADER_LENGTH) {
            return;
        }
        sockets.onReceived();
        Inbound inbound = streams.from(setup.streamId(), setup.sessionId());
        if (inbound != null) {
            inbound.onProbe();
        } else {
            streams.onSetup(setup, source, () -> super.onSetupMessage(setup, buffer, length, source, transport));
        }
    }

    @Override
    public int sendTo(ByteBuffer datagram, InetSocketAddress destination) {
        // Status messages and NAKs hold the session id at the same place.
        int rank = datagram.order(LITTLE_ENDIAN).getInt(datagram.position() + StatusMessageFlyweight.MIN_HEADER_LENGTH);
        if (streams.isCutOff(rank)) {
            return datagram.remaining();
        }
        Consumer<ByteBuffer> wire = sockets.isTapped() ? copy -> super.sendTo(copy, destination) : copy -> {};
        ByteBuffer sealed = sockets.seals.sealFeedback(rank, datagram);
        return !sockets.passes(rank, sealed, wire) || super.sendTo(sealed, destination) > 0 ? datagram.remaining() : 0;
    }
}
