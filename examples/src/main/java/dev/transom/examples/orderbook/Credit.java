package dev.transom.examples.orderbook;

import dev.transom.Op;
import dev.transom.Request;
import dev.transom.Window;

/**
 * A trader's part of the credit line that all traders share. It reserves a block at a time with a fetch-and-add in the
 * exchange's window, early enough that no order waits for the answer. Runs on one thread, callbacks included.
 */
final class Credit {
    private static final long BLOCK = 10_000_000;

    private final Window orders;
    private final long line;
    private final Request<Credit> request = Request.of(this, (done, credit) -> credit.onReserved(done));
    private long available;
    private boolean reserving;
    private boolean exhausted;

    Credit(Window orders, long line) {
        this.orders = orders;
        this.line = line;
    }

    void topUp() {
        if (available < BLOCK / 2 && !reserving && !exhausted) {
            reserving = true;
            orders.getAndAccumulateLong(Layout.EXCHANGE, Layout.CREDIT_DRAWN, BLOCK, Op.SUM, request);
        }
    }

    boolean covers(long amount) {
        return available >= amount;
    }

    void spend(long amount) {
        available -= amount;
    }

    /** Whether the line has no more to give. */
    boolean isExhausted() {
        return exhausted;
    }

    private void onReserved(Request<Credit> done) {
        long granted = done.failure() == null ? Math.clamp(line - done.longValue(), 0, BLOCK) : 0;
        available += granted;
        exhausted = granted < BLOCK;
        reserving = false;
    }
}
