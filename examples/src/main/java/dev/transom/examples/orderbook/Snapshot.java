package dev.transom.examples.orderbook;

import java.lang.foreign.MemorySegment;

/** What one trader is told: the whole book, its own accounts, and how many of its orders are in. Not thread-safe. */
final class Snapshot {
    /** How many orders of all traders the market has taken. */
    static final int SEQUENCE = 0;

    /** How many of them were this trader's. */
    static final int ACKNOWLEDGED = 1;

    static final int LAST_PRICE = 2;
    static final int CASH = 3;
    static final int SHARES = CASH + Market.ACCOUNTS_PER_TRADER;

    /** The quantity at each price from the lowest up: positive for bids, negative for offers. */
    static final int DEPTH = SHARES + Market.ACCOUNTS_PER_TRADER;

    static final int BYTES = (DEPTH + Market.PRICES) * Long.BYTES;

    final long[] words = new long[BYTES / Long.BYTES];
    final MemorySegment bytes = MemorySegment.ofArray(words);

    /** Never 0. */
    long digest() {
        long digest = 0;
        for (long word : words) {
            digest = (digest + word) * 0x9E3779B97F4A7C15L;
        }
        return digest == 0 ? 1 : digest;
    }
}
