package dev.transom.transport.aeron;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.PortUnreachableException;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.function.Consumer;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The sockets of the incoming links, read in turn with as few system calls as it can. Needs the engine's lock. */
final class Arrivals implements AutoCloseable {
    /** Up to this many, trying each is quicker than asking the kernel which has data. */
    private static final int MOST_TRIED = 3;

    private record Source(DatagramChannel channel, InetSocketAddress address, boolean joinsReads) {}

    private final Listener listener;
    private final Sockets sockets;
    private final Selector selector = Selector.open();
    private final ArrayList<Source> sources = new ArrayList<>();
    private final ArrayDeque<Source> ready = new ArrayDeque<>();
    private final Consumer<SelectionKey> onReady = this::onReady;
    private final ArrivedTrain train = new ArrivedTrain();
    private @Nullable InetSocketAddress trainSender;
    private int next;

    Arrivals(Listener listener, Sockets sockets) throws IOException {
        this.listener = listener;
        this.sockets = sockets;
    }

    void accept(InetSocketAddress peer, int mtuBytes) {
        try {
            DatagramChannel channel = listener.accept(peer);
            Offload offload = Train.suits(mtuBytes + sockets.seals.addedBytes()) ? Offload.of(channel) : null;
            Source source = new Source(channel, peer, offload != null && offload.joinReads());
            sources.add(source);
            source.channel.register(selector, SelectionKey.OP_READ, source);
            sockets.register(source.channel, () -> {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether datagrams have left their socket, and wait here where they wake nobody. */
    boolean holdsMore() {
        return train.hasNext();
    }

    /** Reads one datagram, if there is one, and returns its sender. */
    @Nullable
    InetSocketAddress receive(ByteBuffer buffer) throws IOException {
        if (train.hasNext()) {
            train.next(buffer);
            return trainSender;
        } else if (sources.size() > MOST_TRIED) {
            if (ready.isEmpty()) {
                selector.selectNow(onReady);
            }
            Source source = ready.poll();
            return source != null && read(source, buffer) ? source.address : null;
        }
        for (int tried = 0; tried < sources.size(); tried++) {
            next = next + 1 < sources.size() ? next + 1 : 0;
            if (read(sources.get(next), buffer)) {
                return sources.get(next).address;
            }
        }
        return null;
    }

    @Override
    public void close() {
        CloseHelper.close(selector);
        sources.forEach(source -> CloseHelper.close(source.channel));
    }

    private void onReady(SelectionKey key) {
        ready.add((Source) key.attachment());
    }

    private boolean read(Source source, ByteBuffer buffer) throws IOException {
        try {
            if (!source.joinsReads) {
                return source.channel.read(buffer.clear()) > 0;
            } else if (!train.read(source.channel)) {
                return false;
            }
            trainSender = source.address;
            train.next(buffer);
            return true;
        } catch (PortUnreachableException senderIsGone) {
            return false;
        }
    }
}
