package dev.transom;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.transom.transport.aeron.DatagramTap;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;

/** The network between the ranks of a test, which drops the datagrams that the current rule picks. Thread-safe. */
final class Wires {
    interface Rule {
        boolean drops(int from, int to, ByteBuffer datagram);
    }

    private static final Rule NOTHING = (from, to, datagram) -> false;
    private static final int AERON_TYPE_OFFSET = 6;
    private static final int AERON_DATA = 1;

    private final AtomicLong dropped = new AtomicLong();
    private volatile Rule rule = NOTHING;

    /** Whether it holds a frame of Transom's, and is not one of Aeron's heartbeats or control messages. */
    static boolean carriesData(ByteBuffer datagram) {
        ByteBuffer header = datagram.slice().order(LITTLE_ENDIAN);
        return header.getShort(AERON_TYPE_OFFSET) == AERON_DATA && header.getInt(0) != 0;
    }

    static boolean contains(ByteBuffer datagram, String text) {
        return ISO_8859_1.decode(datagram.duplicate()).toString().contains(text);
    }

    static ByteBuffer copyOf(ByteBuffer datagram) {
        return ByteBuffer.allocate(datagram.remaining())
                .put(datagram.duplicate())
                .flip();
    }

    Config.Builder between(Topology topology) {
        return topology.config().tap(this::tapOf);
    }

    void drop(Rule picked) {
        rule = picked;
    }

    /** Drops the next datagram with data that goes this way, and no other. */
    void dropNext(int sender, int receiver) {
        long before = dropped();
        drop((from, to, datagram) -> from == sender && to == receiver && carriesData(datagram) && dropped() == before);
    }

    /** Holds up the data that goes this way, while both ends go on hearing each other's heartbeats. */
    void stall(int sender, int receiver) {
        drop((from, to, datagram) -> from == sender && to == receiver && carriesData(datagram));
    }

    void cut(int one, int other) {
        drop((from, to, datagram) -> (from == one && to == other) || (from == other && to == one));
    }

    void isolate(int rank) {
        drop((from, to, datagram) -> from == rank || to == rank);
    }

    void restore() {
        drop(NOTHING);
    }

    long dropped() {
        return dropped.get();
    }

    private DatagramTap tapOf(int from) {
        return (to, datagram, wire) -> {
            boolean drops = rule.drops(from, to, datagram);
            dropped.addAndGet(drops ? 1 : 0);
            return !drops;
        };
    }
}
