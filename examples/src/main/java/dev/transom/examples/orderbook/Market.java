package dev.transom.examples.orderbook;

import java.util.Arrays;

/**
 * The matching engine for one share. An order trades with the best price first, and there with the oldest order, at that
 * order's price. What is left rests in the book until its trader has sent {@link #ORDER_LIFE} more, which bounds the book.
 *
 * <p>The same orders always give the same state. It allocates nothing once built. Not thread-safe.
 */
final class Market {
    static final int LOWEST_PRICE = 84;
    static final int PRICES = 32;
    static final int ACCOUNTS_PER_TRADER = 4;
    static final int ORDER_LIFE = 64;

    /** A link in the circular queue of one price. */
    private static final class Resting {
        Resting previous = this;
        Resting next = this;
        int level;
        int account;

        /** Positive for a bid, negative for an offer, 0 once out of the book. */
        int quantity;
    }

    private final Resting[] queues = new Resting[PRICES];
    private final long[] depth = new long[PRICES];
    private final Resting[] resting;
    private final long[] ordersByTrader;
    private final long[] cash;
    private final long[] shares;
    private long sequence;
    private long trades;
    private long turnover;
    private int lastPrice = LOWEST_PRICE + PRICES / 2;

    Market(int traders) {
        resting = new Resting[traders * ORDER_LIFE];
        ordersByTrader = new long[traders];
        cash = new long[traders * ACCOUNTS_PER_TRADER];
        shares = new long[traders * ACCOUNTS_PER_TRADER];
        Arrays.setAll(queues, _ -> new Resting());
        Arrays.setAll(resting, _ -> new Resting());
    }

    void take(Order order) {
        sequence++;
        long number = ordersByTrader[order.trader()]++;
        if (order.kind() == Order.Kind.LOG_OUT) {
            return;
        }
        Resting entry = resting[order.trader() * ORDER_LIFE + (int) (number % ORDER_LIFE)];
        if (entry.quantity != 0) {
            reduce(entry, entry.quantity);
        }
        int sign = order.kind() == Order.Kind.BUY ? 1 : -1;
        int limit = order.price() - LOWEST_PRICE;
        int left = order.quantity();
        for (int level = sign > 0 ? 0 : PRICES - 1; left > 0 && level != limit + sign; level += sign) {
            while (left > 0 && depth[level] * sign < 0) {
                Resting oldest = queues[level].next;
                int quantity = Math.min(left, Math.abs(oldest.quantity));
                settle(order.account(), oldest.account, (long) sign * quantity, LOWEST_PRICE + level);
                reduce(oldest, -sign * quantity);
                left -= quantity;
            }
        }
        if (left > 0) {
            rest(entry, limit, order.account(), sign * left);
        }
        turnover += order.value();
    }

    void describe(int trader, Snapshot snapshot) {
        long[] words = snapshot.words;
        words[Snapshot.SEQUENCE] = sequence;
        words[Snapshot.ACKNOWLEDGED] = ordersByTrader[trader];
        words[Snapshot.LAST_PRICE] = lastPrice;
        System.arraycopy(cash, trader * ACCOUNTS_PER_TRADER, words, Snapshot.CASH, ACCOUNTS_PER_TRADER);
        System.arraycopy(shares, trader * ACCOUNTS_PER_TRADER, words, Snapshot.SHARES, ACCOUNTS_PER_TRADER);
        System.arraycopy(depth, 0, words, Snapshot.DEPTH, PRICES);
    }

    long sequence() {
        return sequence;
    }

    long ordersOf(int trader) {
        return ordersByTrader[trader];
    }

    long trades() {
        return trades;
    }

    /** The value of all orders so far. */
    long turnover() {
        return turnover;
    }

    /** Accounts start empty and may go short, so both totals stay 0. */
    boolean conservesCashAndShares() {
        return Arrays.stream(cash).sum() == 0 && Arrays.stream(shares).sum() == 0;
    }

    /** {@code bought} is negative if the taker sells. */
    private void settle(int taker, int maker, long bought, int price) {
        shares[taker] += bought;
        shares[maker] -= bought;
        cash[taker] -= bought * price;
        cash[maker] += bought * price;
        lastPrice = price;
        trades++;
    }

    private void rest(Resting entry, int level, int account, int quantity) {
        entry.level = level;
        entry.account = account;
        entry.quantity = quantity;
        entry.next = queues[level];
        entry.previous = queues[level].previous;
        entry.next.previous = entry;
        entry.previous.next = entry;
        depth[level] += quantity;
    }

    private void reduce(Resting entry, int quantity) {
        depth[entry.level] -= quantity;
        entry.quantity -= quantity;
        if (entry.quantity == 0) {
            entry.previous.next = entry.next;
            entry.next.previous = entry.previous;
        }
    }
}
