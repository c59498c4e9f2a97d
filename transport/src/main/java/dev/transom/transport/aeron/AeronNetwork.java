package dev.transom.transport.aeron;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Frame;
import dev.transom.transport.Network;
import dev.transom.transport.TransportException;
import dev.transom.transport.host.Doorbell;
import dev.transom.transport.host.Uninterrupted;
import dev.transom.transport.seal.Seals;
import io.aeron.ChannelUriStringBuilder;
import io.aeron.ExclusivePublication;
import io.aeron.Subscription;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.NetworkUtil;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.SetupFlyweight;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** One Aeron subscription per rank, and one exclusive publication to each peer in use. See {@link Network}. */
public final class AeronNetwork implements Network {
    /** A rank that has thrown waits until its goodbye is confirmed, so it is still heard for this long. */
    private static final long LAST_WORDS_NS = 100_000_000;

    /** A JVM sends nothing until it has loaded Aeron, which on a crowded machine outlasts a short timeout. */
    private static final long START_ALLOWANCE_NS = 10_000_000_000L;

    private final int self;
    private final int streamId;
    private final List<Address> addresses;
    private final Listener listener;
    private final Path directory;
    private final Sockets sockets;
    private final Arrivals arrivals;
    private final @Nullable Publisher[] publisherByRank;
    private final @Nullable Inbound[] inboundByRank;
    private final ArrayList<Outbound> outbounds = new ArrayList<>();
    private final BitSet cutOff = new BitSet();

    private @Nullable EmbeddedDriver driver;
    private @Nullable Subscription subscription;
    private @Nullable ListeningEndpoint endpoint;
    private @Nullable TransportException setupFailure;
    private int connecting;

    /** Takes over {@code listener}. The {@code streamId} is the job's own, so that other jobs' datagrams are ignored. */
    public AeronNetwork(
            int self,
            int streamId,
            List<Address> addresses,
            Listener listener,
            Seals seals,
            Doorbell doorbell,
            Path directory,
            @Nullable DatagramTap tap)
            throws IOException {
        this.self = self;
        this.streamId = streamId;
        this.addresses = addresses;
        this.listener = listener;
        this.directory = directory;
        publisherByRank = new Publisher[addresses.size()];
        inboundByRank = new Inbound[addresses.size()];
        sockets = new Sockets(seals, tap);
        try {
            arrivals = new Arrivals(listener, sockets);
        } catch (IOException e) {
            sockets.close();
            throw e;
        }
        sockets.register(doorbell.channel(), doorbell::answer);
    }

    @Override
    public void start() {
        if (subscription == null) {
            setUp("start Aeron", () -> {
                if (driver == null) {
                    driver = new EmbeddedDriver(directory, driverContext());
                }
                String channel = channelTo(self)
                        .rejoin(false)
                        .reliable(true)
                        .tether(true)
                        .sparse(false)
                        .build();
                subscription = driver.client.addSubscription(channel, streamId);
            });
        }
    }

    @Override
    public void connect(int rank) {
        if (publisherByRank[rank] != null || cutOff.get(rank)) {
            return;
        }
        start();
        setUp("open a link to rank " + rank, () -> {
            String channel = channelTo(rank)
                    .networkInterface(format(
                            new InetSocketAddress(listener.address().socket().getAddress(), 0)))
                    .sessionId(self)
                    .mtu(mtuBytes(rank))
                    .initialPosition(0, 0, termBytes(rank))
                    .socketSndbufLength(listener.bufferBytes())
                    .build();
            connecting = rank;
            ExclusivePublication publication = requireNonNull(driver).client.addExclusivePublication(channel, streamId);
            publisherByRank[rank] = new Publisher(publication, outbounds.getLast(), driver);
        });
    }

    @Override
    public void disconnect(int rank) {
        cutOff.set(rank);
        Inbound inbound = inboundByRank[rank];
        if (inbound != null) {
            inbound.deafAtNs = nanoTime() + LAST_WORDS_NS;
        }
        Outbound outbound = outboundTo(rank);
        if (outbound != null) {
            outbound.mute();
        }
    }

    @Override
    public int maxFrameBytes(int rank) {
        return mtuBytes(rank) - DataHeaderFlyweight.HEADER_LENGTH;
    }

    @Override
    public boolean offer(int rank, Frame frame, int length) {
        Publisher publisher = publisherByRank[rank];
        return publisher == null ? cutOff.get(rank) : publisher.offer(frame, length);
    }

    @Override
    public @Nullable Claim claim(int rank, int length) {
        Publisher publisher = publisherByRank[rank];
        return publisher != null && publisher.claim(length) ? publisher : null;
    }

    @Override
    public void sendHeld() {
        sockets.train.depart();
    }

    @Override
    public int poll(long nowNs, Receiver receiver) {
        int frames = cycle(nowNs, receiver);
        sendHeld();
        return frames;
    }

    private int cycle(long nowNs, Receiver receiver) {
        if (driver == null || endpoint == null) {
            return 0;
        }
        sockets.nowNs = nowNs;
        sockets.unsettledCycles = Math.max(0, sockets.unsettledCycles - 1);
        endpoint.reading = true;
        try {
            do {
                driver.cycle();
            } while (arrivals.holdsMore());
        } finally {
            endpoint.reading = false;
        }
        if (setupFailure != null) {
            TransportException failure = setupFailure;
            setupFailure = null;
            throw failure;
        }
        Inbound arrived = endpoint.arrived;
        if (arrived != null) {
            endpoint.arrived = null;
            int frames = arrived.poll(receiver);
            if (frames > 0) {
                return frames;
            }
        }
        for (int i = 0; i < outbounds.size(); i++) {
            Outbound outbound = outbounds.get(i);
            if (outbound.hasUnsent()) {
                requireNonNull(publisherByRank[outbound.rank]).transmit();
            }
            outbound.hasReverseLink = inboundByRank[outbound.rank] != null;
            outbound.probeIfDue(nowNs);
        }
        return 0;
    }

    @Override
    public void keepAlive() {
        if (driver != null) {
            sockets.nowNs = nanoTime();
            driver.cycle();
            sendHeld();
        }
    }

    @Override
    public boolean isSettled(int rank) {
        Outbound outbound = outboundTo(rank);
        return outbound == null || outbound.isSettled();
    }

    @Override
    public long signsOfLife(int rank) {
        Outbound outbound = outboundTo(rank);
        Inbound inbound = inboundByRank[rank];
        if (outbound == null && inbound == null) {
            return -1;
        }
        return (outbound == null ? 0 : outbound.datagramsReceived) + (inbound == null ? 0 : inbound.datagramsReceived);
    }

    /** From another host, anybody could send the refusal. */
    @Override
    public boolean hasHungUp(int rank) {
        Outbound outbound = outboundTo(rank);
        return outbound != null
                && outbound.isRefused()
                && addresses.get(rank).socket().getAddress().isLoopbackAddress();
    }

    @Override
    public long startAllowanceNs() {
        return START_ALLOWANCE_NS;
    }

    @Override
    public long quietNs(long nowNs) {
        long quietNs = sockets.unsettledCycles > 0 ? 0 : Long.MAX_VALUE;
        for (int i = 0; i < outbounds.size(); i++) {
            quietNs = Math.min(quietNs, outbounds.get(i).quietNs(nowNs));
        }
        return quietNs;
    }

    @Override
    public void sleep(long timeoutNs) {
        sockets.sleep(timeoutNs);
    }

    @Override
    public void wake() {
        sockets.wake();
    }

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public long retransmits() {
        return sockets.retransmits;
    }

    @Override
    public Counts counts() {
        return new Counts(
                sockets.datagramsSent,
                sockets.datagramsDropped,
                sockets.retransmits,
                outbounds.size(),
                sockets.seals.rejected());
    }

    @Override
    public void close() {
        Uninterrupted.run(() -> CloseHelper.closeAll(sockets, arrivals, driver, listener));
    }

    private MediaDriver.Context driverContext() {
        return new MediaDriver.Context()
                .nanoClock(() -> sockets.nowNs)
                .receiveChannelEndpointSupplier((channel, dispatcher, status, context) -> {
                    endpoint = new ListeningEndpoint(
                            listener, arrivals, sockets, new JobStreams(), channel, dispatcher, status, context);
                    return endpoint;
                })
                .sendChannelEndpointSupplier((channel, status, context) -> {
                    outbounds.add(new Outbound(
                            connecting,
                            termBytes(connecting),
                            mtuBytes(connecting),
                            sockets,
                            channel,
                            status,
                            context));
                    return outbounds.getLast();
                })
                .congestControlSupplier(
                        (id, channel, stream, rank, term, mtu, control, source, clock, context, counters) ->
                                requireNonNull(inboundByRank[rank]));
    }

    private void setUp(String what, Runnable work) {
        sockets.nowNs = nanoTime();
        try {
            Uninterrupted.run(work);
        } catch (RuntimeException e) {
            throw new TransportException(
                    "rank " + self + " could not " + what + ": " + EmbeddedDriver.explain(e, directory), e);
        }
    }

    private @Nullable Outbound outboundTo(int rank) {
        Publisher publisher = publisherByRank[rank];
        return publisher == null ? null : publisher.outbound;
    }

    private int mtuBytes(int rank) {
        return Math.min(listener.address().mtuBytes(), addresses.get(rank).mtuBytes());
    }

    private int termBytes(int rank) {
        return Math.min(listener.address().termBytes(), addresses.get(rank).termBytes());
    }

    private ChannelUriStringBuilder channelTo(int rank) {
        return new ChannelUriStringBuilder()
                .media("udp")
                .endpoint(format(addresses.get(rank).socket()));
    }

    private static String format(InetSocketAddress address) {
        return NetworkUtil.formatAddressAndPort(address.getAddress(), address.getPort());
    }

    private final class JobStreams implements ListeningEndpoint.Streams {
        @Override
        public @Nullable Inbound from(int stream, int rank) {
            return isPeer(stream, rank) ? inboundByRank[rank] : null;
        }

        @Override
        public void onSetup(SetupFlyweight setup, InetSocketAddress source, Runnable createImage) {
            int rank = setup.sessionId();
            // A stream that does not start at the beginning would have a gap.
            if (!isPeer(setup.streamId(), rank)
                    || setup.termLength() != termBytes(rank)
                    || setup.mtuLength() != mtuBytes(rank)
                    || (setup.initialTermId() | setup.activeTermId() | setup.termOffset()) != 0) {
                return;
            }
            // The kernel charges more than a datagram holds, so a window as large as the buffer would overflow it.
            Inbound inbound = new Inbound(rank, Math.min(termBytes(rank), listener.bufferBytes()) / 2);
            inboundByRank[rank] = inbound;
            try {
                setUp("accept a link from rank " + rank, () -> {
                    arrivals.accept(source, mtuBytes(rank));
                    createImage.run();
                    requireNonNull(driver).serveClient();
                    inbound.image = requireNonNull(subscription).imageBySessionId(rank);
                    if (inbound.image == null) {
                        throw new TransportException(String.valueOf(driver.lastError()), driver.lastError());
                    }
                });
            } catch (TransportException e) {
                // Thrown from here, the driver would swallow it.
                setupFailure = e;
            }
        }

        @Override
        public boolean isCutOff(int rank) {
            if (rank < 0 || !cutOff.get(rank)) {
                return false;
            }
            Inbound inbound = inboundByRank[rank];
            return inbound == null || sockets.nowNs - inbound.deafAtNs > 0;
        }

        private boolean isPeer(int stream, int rank) {
            return stream == streamId && rank >= 0 && rank < inboundByRank.length && rank != self && !isCutOff(rank);
        }
    }
}
