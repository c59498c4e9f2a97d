package dev.transom.transport;

import org.jspecify.annotations.Nullable;

/**
 * Carries frames between ranks, in order and exactly once, and keeps the time. A simulation replaces it whole.
 *
 * <p>{@link #nanoTime}, {@link #sleep} and {@link #wake} are thread-safe. The rest needs the engine's lock, and throws
 * {@link TransportException} when this rank cannot go on.
 */
public interface Network extends AutoCloseable {
    /** Takes frames that have arrived. The memory is valid only during the call. */
    @FunctionalInterface
    interface Receiver {
        void onFrame(int rank, Frame frame, int offset, int length);
    }

    /** Counts since the start. {@code datagramsDropped} are those that simulated loss took. */
    record Counts(long datagramsSent, long datagramsDropped, long retransmits, long links, long datagramsRejected) {
        /** For a network that no stranger can reach. */
        public Counts(long datagramsSent, long datagramsDropped, long retransmits, long links) {
            this(datagramsSent, datagramsDropped, retransmits, links, 0);
        }
    }

    /** Gets ready to send and receive, unless it is. A job that only uses shared memory never pays for this. */
    void start();

    /** Opens the link to {@code rank}, unless it is open. */
    void connect(int rank);

    /** Stops all traffic with {@code rank} for good, after one attempt to send what has been offered. */
    void disconnect(int rank);

    int maxFrameBytes(int rank);

    /** Sends the first {@code length} bytes of {@code frame} on an open link, or returns false if it is full. */
    boolean offer(int rank, Frame frame, int length);

    /** Room for one frame in the network's own memory. It must be committed before the next offer or claim. */
    interface Claim {
        Frame frame();

        int offset();

        void commit();
    }

    /** Saves {@link #offer}'s copy, for a frame whose length is known. Null if there is no room now. */
    default @Nullable Claim claim(int rank, int length) {
        return null;
    }

    /** Sends any full frames that were held back to leave with those that follow. {@link #poll} does so too. */
    default void sendHeld() {}

    /** Runs one duty cycle, and returns how many frames it passed to {@code receiver}. */
    int poll(long nowNs, Receiver receiver);

    /** Sends the heartbeats that are due, and receives nothing. May be called from within {@link #poll}. */
    default void keepAlive() {}

    /** Whether all that was offered to {@code rank} has arrived, or never will because nobody listens there. */
    boolean isSettled(int rank);

    /** A number that changes whenever {@code rank} is heard from, or -1 if there is no link either way. */
    long signsOfLife(int rank);

    /** Whether the system says for certain that nobody listens at the address of {@code rank} any more. */
    default boolean hasHungUp(int rank) {
        return false;
    }

    /** How long after the ranks have met one may take to give its first sign of life, whatever the failure timeout. */
    default long startAllowanceNs() {
        return 0;
    }

    /** How long {@link #poll} can be left alone if no datagram arrives. */
    long quietNs(long nowNs);

    /** Blocks until a datagram arrives, {@link #wake} is called or about {@code timeoutNs} has passed. */
    void sleep(long timeoutNs);

    /** Ends the current {@link #sleep}, or else the next. */
    void wake();

    long nanoTime();

    Counts counts();

    /** One of the {@link #counts}, for a caller that must not allocate. */
    default long retransmits() {
        return counts().retransmits();
    }

    @Override
    void close();
}
