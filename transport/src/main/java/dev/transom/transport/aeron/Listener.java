package dev.transom.transport.aeron;

import static java.net.StandardSocketOptions.SO_RCVBUF;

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
 * The one socket on which a rank receives, with buffers sized to what the machine grants. It is bound before the ranks
 * meet and handed to Aeron later, so that the driver can start on demand and no early datagram is lost.
 *
 * @param bufferBytes the receive buffer that the kernel granted, which all incoming links share
 */
public record Listener(DatagramChannel channel, Address address, int bufferBytes) implements AutoCloseable {
    /** The driver's counters and command buffers, at the smallest size that Aeron allows. */
    static final long DRIVER_BYTES = 12 << 20;

    static final int MIN_MTU_BYTES = 1408;
    static final int MAX_TERM_BYTES = Integer.getInteger("term", 1 << 20);

    private static final int IP_AND_UDP_HEADER_BYTES = 48;
    private static final int TERMS_PER_PEER = 6;

    /** Binds to {@code local}, for a job of {@code ranks} whose files have {@code freeBytes} to share. */
    public static Listener bind(InetSocketAddress local, int wantedBufferBytes, int ranks, long freeBytes)
            throws IOException {
        DatagramChannel channel = DatagramChannel.open(
                local.getAddress() instanceof Inet4Address
                        ? StandardProtocolFamily.INET
                        : StandardProtocolFamily.INET6);
        try {
            channel.setOption(SO_RCVBUF, wantedBufferBytes).bind(local).configureBlocking(false);
            int bufferBytes = channel.getOption(SO_RCVBUF);
            int peers = Math.max(1, ranks - 1);
            // Every link needs a window of two datagrams, and the windows together should fit the buffer.
            int mtuBytes = Math.min(interfaceMtu(local), Math.max(MIN_MTU_BYTES, bufferBytes / (2 * peers)));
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

    private static int interfaceMtu(InetSocketAddress local) throws IOException {
        if (local.getAddress().isLoopbackAddress()) {
            return Configuration.MAX_UDP_PAYLOAD_LENGTH;
        }
        NetworkInterface route = NetworkInterface.getByInetAddress(local.getAddress());
        return route == null
                ? MIN_MTU_BYTES
                : Math.min(route.getMTU() - IP_AND_UDP_HEADER_BYTES, Configuration.MAX_UDP_PAYLOAD_LENGTH);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
