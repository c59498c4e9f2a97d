package dev.transom.transport.aeron;

import dev.transom.transport.seal.Seals;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedSelectorException;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a rank's endpoints share: a selector to sleep on, the seals, the time of the current cycle, and the counts. */
final class Sockets implements AutoCloseable {
    /** Aeron needs this many cycles to turn a gap into a NAK, and reports no work in between. */
    private static final int CYCLES_TO_SETTLE = 3;

    private final Selector selector = Selector.open();
    private final @Nullable DatagramTap tap;

    final Seals seals;
    final Train train = new Train();

    long nowNs;
    long datagramsSent;
    long datagramsDropped;
    long retransmits;
    int unsettledCycles;

    Sockets(Seals seals, @Nullable DatagramTap tap) throws IOException {
        this.seals = seals;
        this.tap = tap;
    }

    /** {@code onReadable} runs on the sleeping thread, without the engine's lock. */
    void register(DatagramChannel channel, Runnable onReadable) {
        try {
            channel.register(selector, SelectionKey.OP_READ, onReadable);
            // A registration takes effect at the next selection.
            selector.wakeup();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void onReceived() {
        unsettledCycles = CYCLES_TO_SETTLE;
    }

    boolean isTapped() {
        return tap != null;
    }

    /** Counts a datagram, and returns whether it is to be sent. */
    boolean passes(int rank, ByteBuffer datagram, Consumer<ByteBuffer> wire) {
        datagramsSent++;
        if (tap == null || tap.passes(rank, datagram, wire)) {
            return true;
        }
        datagramsDropped++;
        return false;
    }

    void sleep(long timeoutNs) {
        try {
            selector.select(key -> ((Runnable) key.attachment()).run(), Math.ceilDiv(timeoutNs, 1_000_000));
        } catch (ClosedSelectorException e) {
            // The rank has closed under a waiting thread, which finds that out next.
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void wake() {
        selector.wakeup();
    }

    @Override
    public void close() throws IOException {
        selector.close();
    }
}
