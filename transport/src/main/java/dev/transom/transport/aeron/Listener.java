package dev.transom.transport.aeron;

import static java.net.StandardSocketOptions.SO_RCVBUF;
import static java.net.StandardSocketOptions.SO_REUSEPORT;
import static java.net.StandardSocketOptions.SO_SNDBUF;

import dev.transom.transport.seal.Seals;
import io.aeron.driver.Configuration;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.logbuffer.LogBufferDescriptor;
import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.StandardProtocolFamily;
import java.nio.channels.DatagramChannel;

/**
 * The port on which a rank receives, with buffers sized to what the machine grants. It is bound before the ranks
 * meet and handed to Aeron later, so that the driver can start on demand and no early datagram is lost.
 *
 * @param bufferBytes twice what may be in flight on a link, which the buffers of its sockets must hold
 */
public record Listener(DatagramChannel channel, Address address, int bufferBytes) implements AutoCloseable {
    /** The driver's counters and command buffers, at the smallest size that Aeron allows. */
    static final long DRIVER_BYTES = 12 << 20;

    static final int MIN_MTU_BYTES = 1408;
    static final int MAX_TERM_BYTES = 1 << 20;

    private static final int IPV4_AND_UDP_HEADER_BYTES = 28;
    private static final int IPV6_AND_UDP_HEADER_BYTES = 48;

    /** With fewer than two, a full frame after a small one would wait for a status message that is never due. */
    private static final int DATAGRAMS_PER_WINDOW = 4;

    private static final int TERMS_PER_PEER = 6;

    /** Binds to {@code local}, for a job of {@code ranks} whose files have {@code freeBytes} to share. */
    public static Listener bind(InetSocketAddress local, int wantedBufferBytes, int ranks, long freeBytes)
            throws IOException {
        DatagramChannel channel = openFor(local);
        try {
            channel.setOption(SO_RCVBUF, wantedBufferBytes).bind(local).configureBlocking(false);
            // Only now, or the kernel could have picked a port that another rank already has.
            channel.setOption(SO_REUSEPORT, true);
            int bufferBytes = channel.getOption(SO_RCVBUF);
            if (!local.getAddress().isLoopbackAddress()) {
                // What waits for a network card stays in the send buffer, and a train that finds it full is lost.
                int sendBytes = channel.setOption(SO_SNDBUF, wantedBufferBytes).getOption(SO_SNDBUF);
                bufferBytes = (int) Math.min(bufferBytes, 2L * sendBytes);
            }
            int peers = Math.max(1, ranks - 1);
            int mtuBytes = Math.min(interfaceMtu(local) - Seals.MAX_BYTES, bufferBytes / DATAGRAMS_PER_WINDOW);
            // Half of what the drivers leave, if every rank were here and talked to every other.
            long termShare = (freeBytes / ranks - DRIVER_BYTES) / (2L * TERMS_PER_PEER * peers);
            int termBytes =
                    Integer.highestOneBit(Math.clamp(termShare, LogBufferDescriptor.TERM_MIN_LENGTH, MAX_TERM_BYTES));
            Address address = new Address(
                    (InetSocketAddress) channel.getLocalAddress(),
                    Math.min(mtuBytes, termBytes / 8) & -FrameDescriptor.FRAME_ALIGNMENT,
                    termBytes);
            return new Listener(channel, address, bufferBytes);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /**
     * Opens a second socket on this port, to which the kernel gives all that comes from {@code peer}. So each link has a
     * buffer of its own, and reading allocates nothing: the JDK makes an address whenever a socket's sender changes.
     */
    DatagramChannel accept(InetSocketAddress peer) throws IOException {
        DatagramChannel accepted = openFor(address.socket());
        try {
            accepted.setOption(SO_RCVBUF, bufferBytes)
                    .setOption(SO_REUSEPORT, true)
                    .configureBlocking(false);
            return accepted.bind(address.socket()).connect(peer);
        } catch (IOException e) {
            accepted.close();
            throw e;
        }
    }

    private static DatagramChannel openFor(InetSocketAddress local) throws IOException {
        return DatagramChannel.open(
                local.getAddress() instanceof Inet4Address
                        ? StandardProtocolFamily.INET
                        : StandardProtocolFamily.INET6);
    }

    private static int interfaceMtu(InetSocketAddress local) throws IOException {
        if (local.getAddress().isLoopbackAddress()) {
            return Configuration.MAX_UDP_PAYLOAD_LENGTH;
        }
        NetworkInterface route = NetworkInterface.getByInetAddress(local.getAddress());
        int headerBytes =
                local.getAddress() instanceof Inet4Address ? IPV4_AND_UDP_HEADER_BYTES : IPV6_AND_UDP_HEADER_BYTES;
        return route == null
                ? MIN_MTU_BYTES
                : Math.min(route.getMTU() - headerBytes, Configuration.MAX_UDP_PAYLOAD_LENGTH);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
