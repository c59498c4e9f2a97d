package dev.transom.examples.orderbook;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.Progress;
import dev.transom.RankMain;
import dev.transom.Window;
import dev.transom.examples.Examples;
import dev.transom.examples.ProgressLine;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.BusySpinIdleStrategy;
import org.agrona.concurrent.CompositeAgent;
import org.agrona.concurrent.IdleStrategy;
import org.agrona.concurrent.YieldingIdleStrategy;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * An {@link Exchange} on rank 0, and a {@link Trader} on every other rank. Orders go into rings in the exchange's window,
 * and snapshots of the book come back into the traders' windows, both by put-with-signal.
 *
 * <p>It needs {@link Progress#MANUAL}: each rank is one thread, whose duty cycle polls the library and so runs the
 * callbacks. Nothing in that cycle waits or allocates.
 */
@Command(name = "orderbook", description = "An exchange and its traders, with their latency.", showDefaultValues = true)
public final class OrderBook implements RankMain {
    /** Of all traders together. Every rank keeps 24 bytes for each, for the audit. */
    private static final long MAX_ORDERS = 100_000_000;

    @Option(names = "--rate", description = "Orders that each trader sends a second.")
    long rate = 20_000;

    @Option(names = "--orders", description = "Timed orders of each trader.")
    long measured = 40_000;

    @Option(names = "--warmup", description = "Orders of each trader before those, while the JIT compiles.")
    long warmup = 80_000;

    @Option(names = "--credit", description = "The value of orders that all traders together may send.")
    long creditLine = 10_000_000_000_000L;

    @Option(names = "--hgrm", paramLabel = "FILE", description = "Save the latency distribution, in microseconds.")
    @Nullable
    Path hgrm;

    public static void main(String[] args) {
        Examples.main(Config.builder().progress(Progress.MANUAL).build(), new OrderBook(), args);
    }

    @Override
    public void run(Communicator world) throws Exception {
        Layout layout = new Layout(world.size());
        checkOptions(world, layout);
        int rank = world.rank();
        long mostOrders = layout.traders() * (warmup + measured + 1);
        try (Window orders = world.allocateWindow(layout.exchangeBytes(rank));
                Window mirrors = world.allocateWindow(layout.mirrorBytes(rank))) {
            Trader.Plan plan = new Trader.Plan(rate, warmup, measured, creditLine);
            Exchange exchange = rank == Layout.EXCHANGE ? new Exchange(world, orders, mirrors, mostOrders) : null;
            Trader trader = layout.traderAt(rank) < 0
                    ? null
                    : new Trader(world, plan, orders, new Mirror(mirrors.memory(), mostOrders));
            world.barrier();
            long startNs = System.nanoTime();
            try (ProgressLine progress = new ProgressLine(world, "orders", mostOrders)) {
                trade(world, exchange, trader, progress);
            }
            double seconds = (System.nanoTime() - startNs) / 1e9;

            // The world's collectives would throw if a trader has died.
            try (Communicator survivors = world.shrink()) {
                long snapshots = Audit.run(survivors, layout, exchange, trader, creditLine);
                Histogram latencies = Latencies.merge(
                        survivors, trader == null ? Latencies.newHistogram() : trader.measuredLatencies());
                if (exchange != null) {
                    report(world, exchange.market(), world.size() - survivors.size(), snapshots, seconds, latencies);
                }
                Path file = hgrm;
                if (file != null) {
                    Examples.onRankZero(survivors, file, () -> Latencies.save(latencies, file));
                }
            }
        }
    }

    private static void trade(
            Communicator world, @Nullable Exchange exchange, @Nullable Trader trader, ProgressLine progress)
            throws Exception {
        Agent cycle = new CompositeAgent(Stream.of(world.transom().agent(), exchange, trader)
                .filter(Objects::nonNull)
                .toList());
        // A spinning rank needs a core to itself.
        IdleStrategy idle = world.size() <= Runtime.getRuntime().availableProcessors()
                ? BusySpinIdleStrategy.INSTANCE
                : YieldingIdleStrategy.INSTANCE;
        cycle.onStart();
        while ((exchange != null && !exchange.isDone()) || (trader != null && !trader.isDone())) {
            idle.idle(cycle.doWork());
            if (exchange != null) {
                progress.update(exchange.market().sequence());
            }
        }
    }

    private void checkOptions(Communicator world, Layout layout) {
        Examples.requireRange("--rate", rate, 1, 1_000_000_000);
        Examples.requireRange("--warmup", warmup, 0, MAX_ORDERS / layout.traders() - 1);
        Examples.requireRange("--orders", measured, 1, MAX_ORDERS / layout.traders() - warmup);
        Examples.requireRange("--credit", creditLine, 0, Long.MAX_VALUE);
        Path file = hgrm;
        if (file != null) {
            // Finds a bad path before the run, and leaves an earlier result as it is until there is a new one.
            Examples.onRankZero(world, file, () -> Files.write(file, new byte[0], CREATE, APPEND));
        }
    }

    private void report(
            Communicator world, Market market, int lost, long snapshots, double seconds, Histogram latencies) {
        int traders = new Layout(world.size()).traders();
        long timed = latencies.getTotalCount();
        Examples.report(
                world,
                """
                orderbook: %s at %,d orders/s each%s%s
                verified:  %s are whole and equal a serial replay; %s conserve cash and shares
                rate:      %,.0f orders/s
                latency:   of %s, from when each was due until its acknowledgement was read
                %s
                """,
                Examples.count(traders, "trader"),
                rate,
                lost == 0 ? "" : ", of which " + lost + " failed",
                timed < measured * (traders - lost) ? ", until the credit ran out" : "",
                Examples.count(snapshots, "snapshot"),
                Examples.count(market.trades(), "trade"),
                market.sequence() / seconds,
                Examples.count(timed, "order"),
                timed == 0 ? "" : Latencies.chart(latencies));
    }
}
