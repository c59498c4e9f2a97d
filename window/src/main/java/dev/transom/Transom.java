package dev.transom;

import dev.transom.transport.Network;
import dev.transom.transport.Seat;
import dev.transom.transport.TransportException;
import dev.transom.transport.host.RankPage;
import dev.transom.transport.join.Identity;
import dev.transom.transport.join.Joining;
import java.lang.System.Logger.Level;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.agrona.BitUtil;
import org.agrona.concurrent.Agent;

/**
 * This process's place in a job: one rank. Thread-safe.
 *
 * <pre>{@code
 * Transom.run(world -> {
 *     try (Window window = world.allocateWindow(8)) {
 *         window.putLong((world.rank() + 1) % world.size(), 0, world.rank());
 *         window.fence();
 *     }
 * });
 * }</pre>
 */
public final class Transom implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("dev.transom");
    private static final Scope UNOBSERVED = () -> {};

    private final Rank rank;
    private final Communicator world;
    private final AtomicBoolean ended = new AtomicBoolean();

    Transom(Seat seat) {
        this(seat, List.of());
    }

    private Transom(Seat seat, List<CallListener> listeners) {
        rank = new Rank(seat, listeners);
        RankCommunicator bare = rank.locked(() -> new RankCommunicator(this, worldTerritory(seat)));
        world = rank.observer == null ? bare : new ObservedCommunicator(bare, rank.observer, Subject::world);
        try {
            rank.engine.start();
        } catch (TransportException e) {
            fail(e);
            throw new TransomException(String.valueOf(e.getMessage()), e);
        }
        try {
            // Until every rank has mapped the pages of its host, none may delete its own.
            observe(CallEvent.Kind.JOIN, "join", bare::barrier);
        } catch (PeerFailedException | Interruption e) {
            LOG.log(Level.DEBUG, "The program will meet this failure in its first call that it affects", e);
        }
    }

    /** As {@link #run(Config, RankMain)}, with {@link Config#defaults}. */
    public static void run(RankMain main) {
        run(Config.defaults(), main);
    }

    /**
     * Joins the job that the environment names, runs {@code main} and leaves. Started alone, the process is a job of one.
     * What {@code main} throws fails the rank and is thrown on, a checked exception inside a {@link TransomException}.
     */
    public static void run(Config config, RankMain main) {
        join(config).runAndEnd(main);
    }

    /**
     * Runs a job whose ranks are threads of this JVM, and waits for all of them. They use the same paths as processes.
     * In a test, {@link TestJob} adds a deadline and kills.
     *
     * @throws TransomException if a rank threw. It names the rank that failed first, and has that failure as its cause.
     */
    public static void runLocal(int ranks, Config config, RankMain main) {
        LocalRun.runAll(ranks, config, main);
    }

    /** Joins the job that the environment names, and waits until all its ranks have. The caller must {@link #close}. */
    public static Transom join(Config config) {
        try {
            return join(Identity.from(System.getenv()), config);
        } catch (TransportException e) {
            throw new TransomException(String.valueOf(e.getMessage()), e);
        }
    }

    static Transom join(Identity identity, Config config) {
        requireJvmFlag();
        if (identity.rank() == 0) {
            UnknownSettings.warn();
        }
        List<CallListener> listeners = config.loadListeners();
        try {
            return new Transom(
                    Joining.join(
                            identity, config.joinSettings(identity, RankCommunicator.controlBytes(identity.size()))),
                    listeners);
        } catch (TransportException e) {
            throw new TransomException(String.valueOf(e.getMessage()), e.getCause());
        }
    }

    /** All the ranks of the job. */
    public Communicator world() {
        return world;
    }

    /** Sends, receives and runs callbacks, without waiting. Returns 0 if there was nothing to do. */
    public int poll() {
        return rank.engine.poll();
    }

    /** An agent whose duty cycle is {@link #poll}. Closing it does not close this rank. */
    public Agent agent() {
        return new Agent() {
            @Override
            public int doWork() {
                return poll();
            }

            @Override
            public String roleName() {
                return "transom-rank-" + rank.worldRank();
            }
        };
    }

    /**
     * Opens a scope on this thread, so that listeners attribute the calls in it to one call of a layer, named {@code
     * name}. Without a listener it does nothing and allocates nothing.
     */
    public Scope scope(String name) {
        Objects.requireNonNull(name, "name");
        return rank.observer == null ? UNOBSERVED : rank.observer.scope(name);
    }

    /**
     * Accepts {@code request} for work that the caller does itself, so that a layer built on Transom can offer calls that
     * take requests. The request is pending until the returned completer ends it.
     *
     * @param stop run if this rank leaves the job first, while its windows and communicators are still open. It should
     *     return once the work no longer touches its buffers. The request then fails, unless it has been ended.
     * @throws IllegalStateException if the request is pending, or this rank is leaving
     */
    public Completer begin(Request<?> request, Runnable stop) {
        Objects.requireNonNull(stop, "stop");
        return rank.locked(() -> {
            if (ended.get()) {
                throw new IllegalStateException("this rank has left the job");
            }
            return new Completer(rank, request, stop);
        });
    }

    /** The traffic so far. */
    public Statistics statistics() {
        Network.Counts counts = rank.locked(rank.engine.seat().network()::counts);
        return new Statistics(
                counts.datagramsSent(),
                counts.datagramsDropped(),
                counts.retransmits(),
                counts.links(),
                counts.datagramsRejected());
    }

    /**
     * Closes this rank's windows and communicators, and leaves the job. It goes on serving until every other rank has
     * left or failed, and throws if an operation failed that nothing has reported yet.
     */
    @Override
    public void close() {
        rank.callbacks.requireOutside("close");
        if (!ended.getAndSet(true)) {
            observe(CallEvent.Kind.LEAVE, "leave", new Leaving(rank)::leave);
        }
    }

    void runAndEnd(RankMain main) {
        try {
            main.run(world);
        } catch (RuntimeException | Error e) {
            fail(e);
            throw e;
        } catch (Exception e) {
            fail(e);
            if (e instanceof InterruptedException) {
                Thread.currentThread().interrupt();
            }
            throw new TransomException("rank " + rank.worldRank() + " threw " + e, e);
        }
        close();
    }

    /** Makes every wait of this rank end, from any thread. */
    void expel(String reason) {
        declareFailed(rank.worldRank(), reason);
    }

    /** Ends this rank with no goodbye, from any thread. The {@code witnesses} know before it can close its sockets. */
    void kill(String reason, Collection<Transom> witnesses) {
        rank.runLocked(() -> {
            IntStream.range(0, world.size()).forEach(rank.engine.seat().network()::disconnect);
            expel(reason);
            witnesses.forEach(witness -> witness.declareFailed(rank.worldRank(), reason));
        });
    }

    private void declareFailed(int failed, String reason) {
        rank.runLocked(() -> {
            if (!rank.engine.isClosed()) {
                rank.engine.membership().declareFailed(failed, reason);
                rank.engine.waiting().wakeAll();
                rank.callbacks.handOver();
            }
        });
    }

    private void observe(CallEvent.Kind kind, String name, Runnable wait) {
        if (rank.observer == null) {
            wait.run();
        } else {
            rank.observer.run(CallEvent.waitOf(kind, name), wait);
        }
    }

    private void fail(Throwable cause) {
        if (!ended.getAndSet(true)) {
            try {
                new Leaving(rank).fail(cause);
            } catch (RuntimeException e) {
                cause.addSuppressed(e);
            }
        }
    }

    /** The first communicator cannot be made by a collective, so its control memory comes with the ranks' pages. */
    @SuppressWarnings("MustBeClosedChecker") // The territory owns the arena.
    private Territory worldTerritory(Seat seat) {
        Group group = new Group(rank, IntStream.range(0, seat.ranks()).toArray());
        Route[] routes = new Route[group.size];
        Arrays.setAll(routes, member -> {
            RankPage page = seat.host().pageOf(member);
            return Route.toControl(
                    group, member, Exposures.WORLD_ID, page == null ? null : Control.memoryOver(page.annex(), rank));
        });
        Control control = new Control(group, routes);
        rank.exposures.put(Exposures.WORLD_ID, new Exposure(control.own, false));
        return new Territory(Exposures.WORLD_ID, new Mappings(), control, new Route[0], false);
    }

    private static void requireJvmFlag() {
        Module agrona = BitUtil.class.getModule();
        if (!Object.class.getModule().isExported("jdk.internal.misc", agrona)) {
            throw new TransomException("Transom needs the JVM option --add-opens java.base/jdk.internal.misc="
                    + (agrona.isNamed() ? agrona.getName() : "ALL-UNNAMED"));
        }
    }
}
