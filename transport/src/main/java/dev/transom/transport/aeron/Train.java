package dev.transom.transport.aeron;

import java.nio.ByteBuffer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Full datagrams for one socket that wait to leave in one write, which the kernel cuts up again by {@link Offload}. One
 * serves all of a rank's sockets in turn. Needs the engine's lock.
 */
final class Train {
    /** What one write can take, over IPv4 too. */
    private static final int MAX_BYTES = 65_507;

    /** The most that udp(7) allows in one write. */
    private static final int MAX_DATAGRAMS = 64;

    private final ByteBuffer bytes = ByteBuffer.allocateDirect(MAX_BYTES);
    private @Nullable Consumer<ByteBuffer> wire;

    /** Whether a train would hold enough of such datagrams to pay for copying them. */
    static boolean suits(int fullBytes) {
        return 3 * fullBytes <= MAX_BYTES;
    }

    /** Returns false for a short datagram with nothing to wait behind, which the caller then writes itself. */
    boolean add(Consumer<ByteBuffer> to, ByteBuffer datagram, int fullBytes) {
        boolean full = datagram.remaining() == fullBytes;
        if (!to.equals(wire)) {
            if (!full) {
                return false;
            }
            depart();
            wire = to;
        }
        bytes.put(datagram);
        // Only the last datagram of a write may be short.
        if (!full || bytes.remaining() < fullBytes || bytes.position() == MAX_DATAGRAMS * fullBytes) {
            depart();
        }
        return true;
    }

    /** What the socket does not take is lost, and recovered like any other loss. */
    void depart() {
        Consumer<ByteBuffer> to = wire;
        if (to != null) {
            wire = null;
            try {
                to.accept(bytes.flip());
            } finally {
                bytes.clear();
            }
        }
    }
}
