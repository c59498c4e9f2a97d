package dev.transom.examples.orderbook;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A limit order, or a trader's last word. Reusable; {@link #bytes} is what travels. Not thread-safe. */
final class Order {
    enum Kind {
        BUY,
        SELL,
        LOG_OUT
    }

    static final int BYTES = 4 * Integer.BYTES;

    private static final Kind[] KINDS = Kind.values();

    private final int[] fields = new int[BYTES / Integer.BYTES];

    final MemorySegment bytes = MemorySegment.ofArray(fields);

    Order set(Kind kind, int account, int price, int quantity) {
        fields[0] = kind.ordinal();
        fields[1] = account;
        fields[2] = price;
        fields[3] = quantity;
        return this;
    }

    Order read(MemorySegment from, long offset) {
        MemorySegment.copy(from, offset, bytes, 0, BYTES);
        return this;
    }

    void write(MemorySegment to, long offset) {
        MemorySegment.copy(bytes, 0, to, offset, BYTES);
    }

    Kind kind() {
        return KINDS[fields[0]];
    }

    int account() {
        return fields[1];
    }

    int price() {
        return fields[2];
    }

    int quantity() {
        return fields[3];
    }

    int trader() {
        return account() / Market.ACCOUNTS_PER_TRADER;
    }

    /** The credit that it uses up. */
    long value() {
        return (long) price() * quantity();
    }

    /** The digest of a series of orders that ends with this one. */
    long digest(long earlier) {
        return earlier * 1_000_003 + Arrays.hashCode(fields);
    }

    @Override
    public String toString() {
        return kind() + " " + quantity() + " at " + price() + " for account " + account();
    }
}
