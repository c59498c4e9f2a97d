package dev.transom.transport.host;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;

/**
 * Wakes a rank of this host that sleeps on its sockets, which a store to shared memory cannot. A ring is an empty
 * datagram on loopback, and means only "look again". Thread-safe.
 */
public final class Doorbell implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("dev.transom");

    private final DatagramChannel channel;
    private final ByteBuffer nothing = ByteBuffer.allocateDirect(0);

    Doorbell() throws IOException {
        channel = DatagramChannel.open();
        try {
            channel.bind(addressOf(0)).configureBlocking(false);
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    static InetSocketAddress addressOf(int port) {
        return new InetSocketAddress(InetAddress.getLoopbackAddress(), port);
    }

    public DatagramChannel channel() {
        return channel;
    }

    int port() throws IOException {
        return ((InetSocketAddress) channel.getLocalAddress()).getPort();
    }

    void ring(InetSocketAddress address) {
        try {
            channel.send(nothing, address);
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "A rank was not woken, and will notice at the end of its nap", e);
        }
    }

    /** Takes one ring off the socket. */
    public void answer() {
        try {
            channel.receive(nothing);
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "The doorbell could not be read", e);
        }
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
