package dev.transom.examples.orderbook;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** The audit replays with the same engine, so the engine itself is compared with the rules, written the slow way. */
class MarketTest {
    private static final int TRADERS = 3;
    private static final int ACCOUNTS = TRADERS * Market.ACCOUNTS_PER_TRADER;

    /** One share of an order. */
    private record Lot(int trader, long number, int account, int sign, int price) {}

    private final List<Lot> book = new ArrayList<>();
    private final long[] sent = new long[TRADERS];
    private final long[] cash = new long[ACCOUNTS];
    private final long[] shares = new long[ACCOUNTS];

    @Test
    void ordersMatchByPriceThenTimeAndExpire() {
        Market market = new Market(TRADERS);
        SplittableRandom random = new SplittableRandom(1);
        Snapshot snapshot = new Snapshot();
        for (int i = 0; i < 5000; i++) {
            Order order = new Order()
                    .set(
                            random.nextBoolean() ? Order.Kind.BUY : Order.Kind.SELL,
                            random.nextInt(ACCOUNTS),
                            Market.LOWEST_PRICE + random.nextInt(Market.PRICES),
                            random.nextInt(1, 6));
            market.take(order);
            takeSlowly(order);

            market.describe(order.trader(), snapshot);
            long[] depth = new long[Market.PRICES];
            book.forEach(lot -> depth[lot.price - Market.LOWEST_PRICE] += lot.sign);
            assertThat(snapshot.words).endsWith(depth);
            for (int k = 0; k < Market.ACCOUNTS_PER_TRADER; k++) {
                int account = order.trader() * Market.ACCOUNTS_PER_TRADER + k;
                assertThat(snapshot.words[Snapshot.CASH + k]).isEqualTo(cash[account]);
                assertThat(snapshot.words[Snapshot.SHARES + k]).isEqualTo(shares[account]);
            }
        }
        assertThat(market.trades()).isGreaterThan(1000);
    }

    private void takeSlowly(Order order) {
        long number = sent[order.trader()]++;
        book.removeIf(lot -> lot.trader == order.trader() && lot.number == number - Market.ORDER_LIFE);
        int sign = order.kind() == Order.Kind.BUY ? 1 : -1;
        for (int i = 0; i < order.quantity(); i++) {
            // The list is in order of arrival, and the sort is stable.
            Optional<Lot> best = book.stream()
                    .filter(lot -> lot.sign != sign && sign * lot.price <= sign * order.price())
                    .sorted(Comparator.comparingInt(lot -> sign * lot.price))
                    .findFirst();
            if (best.isEmpty()) {
                book.add(new Lot(order.trader(), number, order.account(), sign, order.price()));
            } else {
                Lot lot = best.get();
                book.remove(lot);
                shares[order.account()] += sign;
                shares[lot.account] += lot.sign;
                cash[order.account()] -= (long) sign * lot.price;
                cash[lot.account] -= (long) lot.sign * lot.price;
            }
        }
    }
}
