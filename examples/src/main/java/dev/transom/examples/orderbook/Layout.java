package dev.transom.examples.orderbook;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** Who has which rank, and where things lie in the two windows. */
record Layout(int ranks) {
    static final int EXCHANGE = 0;

    /** How many of a trader's orders can be unacknowledged. */
    static final int RING_ORDERS = 4096;

    /** In the exchange's window: how much credit the traders have asked for. */
    static final long CREDIT_DRAWN = 0;

    /** In a trader's window: how many snapshots it has been sent. */
    static final long SNAPSHOTS_SENT = 0;

    private static final long CACHE_LINE = 64;
    private static final long RING_BYTES = CACHE_LINE + (long) RING_ORDERS * Order.BYTES;
    private static final long SNAPSHOT_BYTES = Math.ceilDiv(Snapshot.BYTES, CACHE_LINE) * CACHE_LINE;
    private static final VarHandle WORD = JAVA_LONG.varHandle();

    /** A job of one has its trader on the exchange's rank. */
    int traders() {
        return Math.max(1, ranks - 1);
    }

    int rankOf(int trader) {
        return ranks - traders() + trader;
    }

    /** Negative for a rank that has no trader. */
    int traderAt(int rank) {
        return rank - rankOf(0);
    }

    long exchangeBytes(int rank) {
        return rank == EXCHANGE ? CACHE_LINE + traders() * RING_BYTES : 0;
    }

    long mirrorBytes(int rank) {
        return traderAt(rank) < 0 ? 0 : CACHE_LINE + 2 * SNAPSHOT_BYTES;
    }

    /** In the exchange's window: the slot of a trader's order. */
    static long order(int trader, long number) {
        return CACHE_LINE + trader * RING_BYTES + number % RING_ORDERS * Order.BYTES;
    }

    /** In the exchange's window, behind each ring: how many orders that trader has put into it. */
    static long ordersSent(int trader) {
        return (trader + 1) * RING_BYTES;
    }

    /** In a trader's window: snapshots take turns in two slots. */
    static long snapshot(long number) {
        return CACHE_LINE + number % 2 * SNAPSHOT_BYTES;
    }

    /** Reads a signal in this rank's own memory, without waiting. What was put before it can then be read. */
    static long signalAt(MemorySegment memory, long offset) {
        return (long) WORD.getAcquire(memory, offset);
    }
}
