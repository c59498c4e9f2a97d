package dev.transom.examples.orderbook;

import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.Request;
import dev.transom.TransomException;
import dev.transom.Window;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.HdrHistogram.Histogram;
import org.agrona.concurrent.Agent;
import org.jspecify.annotations.Nullable;

/**
 * Sends orders on a fixed schedule, priced from its mirror, and times each until a snapshot acknowledges it.
 *
 * <p>The clock starts when an order was due, not when it left, so a stall counts against every order that it delays. Runs
 * on one thread, callbacks included.
 */
final class Trader implements Agent {
    private static final int MAX_QUANTITY = 100;
    private static final int HIGHEST_PRICE = Market.LOWEST_PRICE + Market.PRICES - 1;
    private static final long MAX_ORDER_VALUE = (long) MAX_QUANTITY * HIGHEST_PRICE;

    /** What a trader is to do: {@code warmup} orders and then {@code measured} ones, {@code rate} a second. */
    record Plan(long rate, long warmup, long measured, long creditLine) {}

    /** An order with the request that sends it. Its bytes are lent to the library until the callback. */
    private static final class Ticket {
        final Order order = new Order();
        final Request<Ticket> request;
        boolean lent;

        Ticket(Trader trader) {
            request = Request.of(this, trader::onDelivered);
        }
    }

    private final int id;
    private final Plan plan;
    private final Window orders;
    private final Mirror mirror;
    private final Credit credit;
    private final SplittableRandom random;
    private final Ticket[] tickets = new Ticket[Layout.RING_ORDERS];

    /** Of the warm-up, and of the measured orders. */
    private final Histogram[] latencies = {Latencies.newHistogram(), Latencies.newHistogram()};

    private long startNs;
    private long sent;
    private long acknowledged;
    private long digest;
    private long logOutNumber = Long.MAX_VALUE;
    private @Nullable TransomException failure;

    Trader(Communicator world, Plan plan, Window orders, Mirror mirror) {
        this.plan = plan;
        this.orders = orders;
        this.mirror = mirror;
        id = new Layout(world.size()).traderAt(world.rank());
        credit = new Credit(orders, plan.creditLine());
        random = new SplittableRandom(id);
        Arrays.setAll(tickets, _ -> new Ticket(this));
        world.onFailure(gone -> {
            if (gone.rank() == Layout.EXCHANGE || gone.rank() == world.rank()) {
                failure = gone;
            }
        });
    }

    @Override
    public void onStart() {
        startNs = System.nanoTime();
    }

    @Override
    public int doWork() {
        if (failure != null) {
            throw failure;
        }
        int work = readAcknowledgements() + sendIfDue();
        credit.topUp();
        return work;
    }

    @Override
    public String roleName() {
        return "trader-" + id;
    }

    boolean isDone() {
        return acknowledged > logOutNumber;
    }

    int id() {
        return id;
    }

    Mirror mirror() {
        return mirror;
    }

    /** Of every order sent. */
    long digest() {
        return digest;
    }

    Histogram measuredLatencies() {
        return latencies[1];
    }

    private int sendIfDue() {
        Ticket ticket = tickets[(int) (sent % tickets.length)];
        if (System.nanoTime() - dueNs(sent) < 0
                || sent > logOutNumber
                || sent - acknowledged == Layout.RING_ORDERS
                || ticket.lent) {
            return 0;
        }
        boolean affordable = credit.covers(MAX_ORDER_VALUE);
        if (sent == plan.warmup() + plan.measured() || (!affordable && credit.isExhausted())) {
            ticket.order.set(Order.Kind.LOG_OUT, id * Market.ACCOUNTS_PER_TRADER, 0, 0);
            logOutNumber = sent;
        } else if (affordable) {
            decide(ticket.order);
        } else {
            return 0;
        }
        ticket.lent = true;
        orders.putAndSignal(
                Layout.EXCHANGE,
                Layout.order(id, sent),
                ticket.order.bytes,
                Layout.ordersSent(id),
                ++sent,
                Op.REPLACE,
                ticket.request);
        credit.spend(ticket.order.value());
        digest = ticket.order.digest(digest);
        return 1;
    }

    /** Mostly a little short of the last price, and sometimes through it. */
    private void decide(Order order) {
        boolean buys = random.nextBoolean();
        long price = mirror.get(Snapshot.LAST_PRICE) + (buys ? 1 : -1) * random.nextLong(-5, 3);
        order.set(
                buys ? Order.Kind.BUY : Order.Kind.SELL,
                id * Market.ACCOUNTS_PER_TRADER + random.nextInt(Market.ACCOUNTS_PER_TRADER),
                Math.clamp(price, Market.LOWEST_PRICE, HIGHEST_PRICE),
                1 + random.nextInt(MAX_QUANTITY));
    }

    private void onDelivered(Request<Ticket> request, Ticket ticket) {
        ticket.lent = false;
        if (request.failure() != null && failure == null) {
            failure = request.failure();
            System.err.println(roleName() + " cannot tell whether the exchange got " + ticket.order);
        }
    }

    private int readAcknowledgements() {
        if (!mirror.refresh()) {
            return 0;
        }
        long nowNs = System.nanoTime();
        long upTo = mirror.get(Snapshot.ACKNOWLEDGED);
        for (long number = acknowledged; number < Math.min(upTo, logOutNumber); number++) {
            // A branch that is first taken when the warm-up ends would throw the compiled code away just then.
            int phase = (int) ((plan.warmup() - 1 - number) >>> 63);
            latencies[phase].recordValue(nowNs - dueNs(number));
        }
        acknowledged = upTo;
        return 1;
    }

    private long dueNs(long number) {
        return startNs + number * 1_000_000_000L / plan.rate();
    }
}
