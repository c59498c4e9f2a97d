package dev.transom.transport.aeron;

import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** Stands between a rank and its sockets, to simulate a faulty network. Called with the rank's lock. */
@FunctionalInterface
public interface DatagramTap {
    /**
     * Decides whether the remaining bytes of {@code datagram}, on their way to {@code rank}, are sent now. To repeat or
     * delay them, give a copy to {@code wire}, from any thread.
     */
    boolean passes(int rank, ByteBuffer datagram, Consumer<ByteBuffer> wire);

    /** Drops the given share of all datagrams, Aeron's own included. */
    static DatagramTap lossy(double share, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return (rank, datagram, wire) -> random.nextDouble() >= share;
    }
}
