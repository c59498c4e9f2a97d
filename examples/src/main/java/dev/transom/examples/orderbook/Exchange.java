package dev.transom.examples.orderbook;

import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.PeerFailedException;
import dev.transom.Request;
import dev.transom.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.agrona.concurrent.Agent;
import org.jspecify.annotations.Nullable;

/**
 * Takes orders from the traders' rings, matches them, and puts the new state into each trader's window.
 *
 * <p>It never waits for a trader. Each has at most one snapshot on its way, so one that is slow or stalled just misses
 * some, and gets the latest when it is back. Runs on one thread, callbacks included.
 */
final class Exchange implements Agent {
    /** Orders from one ring before the next has its turn. */
    private static final int BATCH = 16;

    private final Layout layout;
    private final MemorySegment rings;
    private final Window mirrors;
    private final Market market;
    private final MemorySegment journal;
    private final Session[] sessions;
    private final Order order = new Order();

    /** Set if the others have given this rank up. */
    private @Nullable PeerFailedException failure;

    /** What the exchange keeps for one trader. */
    private static final class Session {
        final int trader;
        final Snapshot snapshot = new Snapshot();
        final Request<Session> request = Request.of(this, (_, session) -> session.sending = false);
        long snapshotsSent;
        boolean sending;
        boolean loggedOut;
        boolean lost;

        Session(int trader) {
            this.trader = trader;
        }

        boolean isUpToDate(Market market) {
            return snapshot.words[Snapshot.SEQUENCE] == market.sequence();
        }
    }

    Exchange(Communicator world, Window orders, Window mirrors, long mostOrders) {
        this.mirrors = mirrors;
        layout = new Layout(world.size());
        rings = orders.memory();
        market = new Market(layout.traders());
        journal = Arena.ofAuto().allocate(mostOrders * Order.BYTES, Order.BYTES);
        sessions = new Session[layout.traders()];
        Arrays.setAll(sessions, Session::new);
        world.onFailure(gone -> {
            if (gone.rank() == Layout.EXCHANGE) {
                failure = gone;
            } else {
                sessions[layout.traderAt(gone.rank())].lost = true;
            }
        });
    }

    @Override
    public int doWork() {
        if (failure != null) {
            throw failure;
        }
        int work = 0;
        for (Session session : sessions) {
            work += takeOrders(session) + publish(session);
        }
        return work;
    }

    @Override
    public String roleName() {
        return "exchange";
    }

    /** Whether every trader that lives has logged out, and has the final state in its window. */
    boolean isDone() {
        for (Session session : sessions) {
            if (!session.lost && (!session.loggedOut || session.sending || !session.isUpToDate(market))) {
                return false;
            }
        }
        return true;
    }

    Market market() {
        return market;
    }

    /** Every order so far, as the market took them. */
    MemorySegment journal() {
        return journal.asSlice(0, market.sequence() * Order.BYTES);
    }

    long creditDrawn() {
        return Layout.signalAt(rings, Layout.CREDIT_DRAWN);
    }

    private int takeOrders(Session session) {
        long taken = market.ordersOf(session.trader);
        long waiting = session.lost ? 0 : Layout.signalAt(rings, Layout.ordersSent(session.trader)) - taken;
        int count = (int) Math.min(waiting, BATCH);
        for (int i = 0; i < count; i++) {
            order.read(rings, Layout.order(session.trader, taken + i));
            order.write(journal, market.sequence() * Order.BYTES);
            market.take(order);
            session.loggedOut = order.kind() == Order.Kind.LOG_OUT;
        }
        return count;
    }

    private int publish(Session session) {
        if (session.sending || session.lost || session.isUpToDate(market)) {
            return 0;
        }
        market.describe(session.trader, session.snapshot);
        long number = ++session.snapshotsSent;
        session.sending = true;
        mirrors.putAndSignal(
                layout.rankOf(session.trader),
                Layout.snapshot(number),
                session.snapshot.bytes,
                Layout.SNAPSHOTS_SENT,
                number,
                Op.REPLACE,
                session.request);
        return 1;
    }
}
