package dev.transom.transport.aeron;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.NoRouteToHostException;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Seals the datagrams for one rank and writes them to its socket, singly or in a {@link Train}. Needs the engine's lock. */
final class Wire {
    private static final System.Logger LOG = System.getLogger("dev.transom");

    private final int rank;
    private final Sockets sockets;
    private final DatagramChannel channel;
    private final int fullBytes;
    private final Consumer<IOException> onError;
    private final Consumer<ByteBuffer> writer = this::write;
    private @Nullable Offload segmentation;

    /** Whether the system has said that nobody listens. */
    boolean refused;

    boolean muted;

    /** Over a connected {@code channel}. */
    Wire(int rank, Sockets sockets, DatagramChannel channel, int mtuBytes, Consumer<IOException> onError) {
        this.rank = rank;
        this.sockets = sockets;
        this.channel = channel;
        this.onError = onError;
        fullBytes = mtuBytes + sockets.seals.addedBytes();
        Offload offload = Train.suits(fullBytes) ? Offload.of(channel) : null;
        segmentation = offload != null && offload.cutWrites(fullBytes) ? offload : null;
    }

    /** Returns false if the socket has no room. */
    boolean send(ByteBuffer datagram) {
        if (muted) {
            return true;
        } else if (sockets.seals.prefersParts(datagram.remaining()) && !sockets.isTapped() && segmentation == null) {
            sockets.datagramsSent++;
            return write(sockets.seals.sealDataInParts(rank, datagram));
        }
        ByteBuffer sealed = sockets.seals.sealData(rank, datagram);
        return !sockets.passes(rank, sealed, writer)
                || (segmentation != null && sockets.train.add(writer, sealed, fullBytes))
                || write(sealed);
    }

    private boolean write(ByteBuffer datagram) {
        try {
            return muted || channel.write(datagram) > 0;
        } catch (IOException e) {
            onWriteError(e);
            return false;
        }
    }

    private boolean write(ByteBuffer[] parts) {
        try {
            return channel.write(parts) > 0;
        } catch (IOException e) {
            onWriteError(e);
            return false;
        }
    }

    private void onWriteError(IOException error) {
        if (error instanceof PortUnreachableException) {
            refused = true;
        } else if (segmentation != null && channel.isOpen() && !(error instanceof NoRouteToHostException)) {
            // A narrower path, a tunnel or a device without checksum offload refuses segments, and takes datagrams.
            LOG.log(Level.INFO, "The link to rank " + rank + " goes on without segmentation offload, after " + error);
            segmentation.cutWrites(0);
            segmentation = null;
        } else {
            onError.accept(error);
        }
    }
}
