package dev.transom;

import dev.transom.transport.Seat;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/** Real ranks on a simulated network and clock. */
final class SimulatedJob {
    static final Duration FAILURE_TIMEOUT = Duration.ofMillis(300);

    /** What the simulation throws on purpose. The library may log nothing else. */
    static final class Sabotage extends RuntimeException {
        private static final long serialVersionUID = 1;

        Sabotage(String what) {
            super(what, null, true, false);
        }
    }

    /**
     * How the network behaves.
     *
     * @param linkFrames how many frames a link holds before it pushes back
     * @param erratic whether delays vary, from link to link and from frame to frame
     */
    record Conditions(int frameBytes, int linkFrames, long latencyNs, boolean erratic, long firstSequence) {
        static final Conditions STEADY = new Conditions(1376, Integer.MAX_VALUE, 10_000, false, 0);
    }

    final SimulatedClock clock = new SimulatedClock();
    final List<SimulatedNetwork> networks = new ArrayList<>();
    final Conditions conditions;
    final SplittableRandom random;

    /** Of every frame and its time of arrival. */
    final CRC32C digest = new CRC32C();

    final SimulatedHosts hosts;

    /** Each rank is on a host of its own. */
    SimulatedJob(int ranks, Conditions conditions, SplittableRandom random) {
        this(ranks, ranks, conditions, random);
    }

    SimulatedJob(int ranks, int hosts, Conditions conditions, SplittableRandom random) {
        this.conditions = conditions;
        this.random = random;
        this.hosts = new SimulatedHosts(ranks, hosts);
        for (int rank = 0; rank < ranks; rank++) {
            networks.add(new SimulatedNetwork(this, rank));
        }
    }

    /** Called by the rank's own task. */
    Transom join(int rank) {
        return new Transom(new Seat(
                rank,
                hosts.directory,
                networks.get(rank).drivenBy(clock.running()),
                hosts.of(rank),
                false,
                false,
                FAILURE_TIMEOUT,
                conditions.firstSequence));
    }

    /** Runs {@code main} as a task for each rank, and throws {@link AssertionError} if one hangs or throws. */
    void run(long realDeadlineSeconds, IntConsumer main) {
        Logger log = Logger.getLogger("dev.transom");
        Handler strict = new StrictHandler();
        boolean printed = log.getUseParentHandlers();
        log.setUseParentHandlers(false);
        log.addHandler(strict);
        try (hosts) {
            networks.forEach(network -> clock.spawn("rank " + network.rank, () -> main.accept(network.rank)));
            clock.run(realDeadlineSeconds);
        } finally {
            log.removeHandler(strict);
            log.setUseParentHandlers(printed);
        }
    }

    /** The direct buffers of this JVM, which is where frames are kept. */
    static long directBytes() {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals("direct"))
                .mapToLong(BufferPoolMXBean::getTotalCapacity)
                .sum();
    }

    /** From 1 to {@code limit}, each order of magnitude being as likely as any other. */
    long skewed(long limit) {
        return (long) Math.pow(limit + 1.0, random.nextDouble());
    }

    private final class StrictHandler extends Handler {
        @Override
        public void publish(LogRecord entry) {
            if (Thread.currentThread().isVirtual() && !isSabotage(entry.getThrown())) {
                clock.halt(new AssertionError("the library logged: " + entry.getMessage(), entry.getThrown()));
            }
        }

        private static boolean isSabotage(@Nullable Throwable thrown) {
            return thrown != null && (thrown instanceof Sabotage || isSabotage(thrown.getCause()));
        }

        @Override
        public void flush() {}

        @Override
        public void close() {}
    }
}
