package dev.transom.transport;

import static dev.transom.transport.MalformedFrameException.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transom.codec.DepartureDecoder;
import dev.transom.codec.DepartureEncoder;
import dev.transom.transport.host.Departure;
import java.util.List;
import org.agrona.collections.Int2IntHashMap;

/**
 * Spreads departures between hosts over O(log n) links per rank. Needs the engine's lock.
 *
 * <p>A rank's neighbours are the first live ranks at distances 1, 2, 4... Distance 1 keeps the survivors in a ring,
 * however many die, and means that somebody watches every rank.
 */
final class Gossip {
    private final Seat seat;
    private final Links links;
    private final Membership membership;
    private final List<Departure> history;
    private final Int2IntHashMap toldByNeighbour = new Int2IntHashMap(-1);
    private final DepartureEncoder encoder = new DepartureEncoder();
    private final DepartureDecoder decoder = new DepartureDecoder();

    Gossip(Seat seat, Links links, Membership membership, List<Departure> history) {
        this.seat = seat;
        this.links = links;
        this.membership = membership;
        this.history = history;
    }

    /** Tells each neighbour what it has not been told. */
    void spread() {
        if (seat.directory().hosts() == 1) {
            return;
        }
        for (long distance = 1; distance < seat.ranks(); distance *= 2) {
            int neighbour = (int) ((seat.rank() + distance) % seat.ranks());
            while (neighbour != seat.rank() && membership.hasFailed(neighbour)) {
                neighbour = (neighbour + 1) % seat.ranks();
            }
            // A rank may have failed for want of what a new link needs.
            if (neighbour != seat.rank() && (links.isOpen(neighbour) || !membership.hasFailed(seat.rank()))) {
                Link link = links.to(neighbour);
                int told = Math.max(0, toldByNeighbour.put(neighbour, history.size()));
                history.subList(told, history.size()).forEach(departure -> tell(link, departure));
            }
        }
    }

    /** A rank that was only paused finds this in its socket when it resumes. */
    void tellVictim(Departure departure) {
        if (links.isOpen(departure.rank())) {
            tell(links.to(departure.rank()), departure);
        }
    }

    boolean isDelivered() {
        return toldByNeighbour.keySet().stream().allMatch(links::isSettled);
    }

    void onRecord(Frame frame, int offset, int length) {
        int reasonBytes = length - DepartureDecoder.BLOCK_LENGTH;
        require(reasonBytes >= 0 && reasonBytes <= Departure.MAX_REASON_BYTES, "a departure has a wrong length");
        decoder.wrap(frame.buffer, offset, DepartureDecoder.BLOCK_LENGTH, DepartureDecoder.SCHEMA_VERSION);
        require(isRank(decoder.rank()) && isRank(decoder.culprit()), "a departure names no rank of this job");
        String reason = frame.buffer.getStringWithoutLengthUtf8(offset + DepartureDecoder.BLOCK_LENGTH, reasonBytes);
        long nowNs = seat.network().nanoTime();
        membership.declare(new Departure(decoder.rank(), decoder.culprit(), decoder.failed() != 0, reason, nowNs));
    }

    private boolean isRank(int rank) {
        return rank >= 0 && rank < seat.ranks();
    }

    private void tell(Link link, Departure departure) {
        byte[] reason = departure.reason().getBytes(UTF_8);
        int room = link.maxBodyBytes() - DepartureEncoder.BLOCK_LENGTH;
        int reasonBytes = Math.min(reason.length, Math.min(Departure.MAX_REASON_BYTES, room));
        int at = link.append(DepartureEncoder.TEMPLATE_ID, DepartureEncoder.BLOCK_LENGTH + reasonBytes);
        encoder.wrap(link.frame().buffer, at)
                .rank(departure.rank())
                .culprit(departure.culprit())
                .failed((short) (departure.failed() ? 1 : 0));
        link.frame().buffer.putBytes(at + DepartureEncoder.BLOCK_LENGTH, reason, 0, reasonBytes);
    }
}
