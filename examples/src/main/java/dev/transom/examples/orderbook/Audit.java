package dev.transom.examples.orderbook;

import dev.transom.Communicator;
import dev.transom.Op;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** The checks after the close. Each trader replays the exchange's journal alone, and compares what it saw and sent. */
final class Audit {
    private Audit() {}

    /** Collective. Throws if anything is wrong, and else returns how many snapshots were compared. */
    static long run(
            Communicator survivors,
            Layout layout,
            @Nullable Exchange exchange,
            @Nullable Trader trader,
            long creditLine) {
        long bytes =
                survivors.allReduce(exchange == null ? 0 : exchange.journal().byteSize(), Op.MAX);
        MemorySegment journal = exchange == null ? Arena.ofAuto().allocate(bytes, Order.BYTES) : exchange.journal();
        survivors.broadcast(Layout.EXCHANGE, journal);
        if (exchange != null) {
            Market market = exchange.market();
            check(market.conservesCashAndShares(), "cash or shares were made or lost");
            check(
                    market.turnover() <= Math.min(creditLine, exchange.creditDrawn()),
                    "orders went beyond the credit that was reserved");
        }
        return survivors.allReduce(trader == null ? 0 : replay(journal, new Market(layout.traders()), trader), Op.SUM);
    }

    private static long replay(MemorySegment journal, Market market, Trader trader) {
        Mirror mirror = trader.mirror();
        mirror.refresh();
        Order order = new Order();
        Snapshot expected = new Snapshot();
        long ordersDigest = 0;
        long compared = 0;
        for (long offset = 0; offset < journal.byteSize(); offset += Order.BYTES) {
            market.take(order.read(journal, offset));
            if (order.trader() == trader.id()) {
                ordersDigest = order.digest(ordersDigest);
            }
            long seen = mirror.digestAt(market.sequence());
            if (seen != 0) {
                market.describe(trader.id(), expected);
                if (seen != expected.digest()) {
                    throw wrong("the snapshot after order " + market.sequence() + " is torn, or differs from a replay");
                }
                compared++;
            }
        }
        check(ordersDigest == trader.digest(), "the journal does not hold the orders that were sent");
        check(mirror.get(Snapshot.SEQUENCE) == market.sequence(), "the mirror does not show the final book");
        return compared;
    }

    private static void check(boolean holds, String complaint) {
        if (!holds) {
            throw wrong(complaint);
        }
    }

    private static IllegalStateException wrong(String complaint) {
        return new IllegalStateException("wrong result: " + complaint);
    }
}
