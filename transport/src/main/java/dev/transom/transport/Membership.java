package dev.transom.transport;

import dev.transom.transport.host.Departure;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Which ranks have left or failed. Failure is final. Queries are thread-safe; changes need the engine's lock.
 *
 * <p>Ranks of one host read each other's pages, and {@link Gossip} carries the news between hosts.
 */
public final class Membership {
    private final Seat seat;
    private final Links links;
    private final Engine.Client client;
    private final Gossip gossip;
    private final AtomicReferenceArray<@Nullable Departure> byRank;
    private final List<Departure> history = new ArrayList<>();

    private volatile int version;
    private volatile int departed;

    Membership(Seat seat, Links links, Engine.Client client) {
        this.seat = seat;
        this.links = links;
        this.client = client;
        byRank = new AtomicReferenceArray<>(seat.ranks());
        gossip = new Gossip(seat, links, this, history);
    }

    /** Zero while every rank is present, and higher after each change. */
    public int version() {
        return version;
    }

    /** How {@code rank} ended, if it has. Once this rank has failed, that ends all the others for it. */
    public @Nullable Departure departureOf(int rank) {
        return byRank.get(rank);
    }

    public boolean hasFailed(int rank) {
        Departure departure = byRank.get(rank);
        return departure != null && departure.failed();
    }

    public boolean haveAllDeparted() {
        return departed == seat.ranks();
    }

    /** Tells the job that this rank will make no more calls. */
    public void leave() {
        declare(Departure.leaving(seat.rank(), seat.network().nanoTime()));
    }

    /** Tells the job, {@code rank} included, that it has failed. */
    public void declareFailed(int rank, String reason) {
        declare(new Departure(rank, rank, true, reason, seat.network().nanoTime()));
    }

    /** Takes in what the ranks of this host have published. */
    public void catchUp() {
        seat.host().departures().forEach(this::declare);
    }

    /** Records a departure and passes it on, unless it is old news. */
    public void declare(Departure departure) {
        int rank = departure.rank();
        boolean failed = departure.failed();
        Departure known = byRank.get(rank);
        if (known != null && (known.failed() || !failed)) {
            return;
        }
        history.add(departure);
        if (failed) {
            FlightEvents.onPeerFailure(seat.rank(), departure);
        }
        seat.host().publish(departure);
        record(rank, departure);
        if (failed && rank != seat.rank()) {
            gossip.tellVictim(departure);
            links.close(rank);
        }
        gossip.spread();
        if (failed && rank == seat.rank()) {
            for (int other = 0; other < seat.ranks(); other++) {
                if (!hasFailed(other)) {
                    record(other, departure);
                }
            }
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the engine's lock writes.
    private void record(int rank, Departure departure) {
        if (byRank.getAndSet(rank, departure) == null) {
            departed = departed + 1;
        }
        version = version + 1;
        client.onDeparture(rank, departure);
    }

    void onRecord(Frame frame, int offset, int length) {
        gossip.onRecord(frame, offset, length);
    }

    /** Opens the links over which this rank watches its neighbours. */
    void start() {
        gossip.spread();
    }

    /** Whether the neighbours have all the news that this rank has. */
    public boolean isNewsDelivered() {
        return gossip.isDelivered();
    }
}
