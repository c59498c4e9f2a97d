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

    private record Source(DatagramChannel channel, InetSocketAddress address) {}

    private final Listener listener;
    private final Sockets sockets;
    private final Selector selector = Selector.open();
    private final ArrayList<Source> sources = new ArrayList<>();
    private final ArrayDeque<Source> ready = new ArrayDeque<>();
    private final Consumer<SelectionKey> onReady = this::onReady;
    private int next;

    Arrivals(Listener listener, Sockets sockets) throws IOException {
        this.listener = listener;
        this.sockets = sockets;
    }

    void accept(InetSocketAddress peer) {
        try {
            Source source = new Source(listener.accept(peer), peer);
            sources.add(source);
            source.channel.register(selector, SelectionKey.OP_READ, source);
            sockets.register(source.channel, () -> {});
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Reads one datagram, if there is one, and returns its sender. */
    @Nullable
    InetSocketAddress receive(ByteBuffer buffer) throws IOException {
        if (sources.size() > MOST_TRIED) {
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

    private static boolean read(Source source, ByteBuffer buffer) throws IOException {
        try {
            return source.channel.read(buffer.clear()) > 0;
        } catch (PortUnreachableException senderIsGone) {
            return false;
        }
    }
}
