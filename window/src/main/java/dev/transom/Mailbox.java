package dev.transom;

import java.lang.foreign.MemorySegment;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * A communicator's byte streams, in rings in its {@link Control} memory. Needs the engine's lock.
 *
 * <p>Channel k leads to the member 2^k places on, and comes from the one 2^k places back. Every collective is built
 * from these, so a rank has O(log n) partners and bounded buffers, whatever the size of the data.
 */
final class Mailbox {
    /** Every item starts on a multiple of this, so that no element of any type is cut by the end of the ring. */
    private static final int ALIGNMENT = 16;

    private static final int RING_BYTES = 1 << 18;

    /** The reader can start on one piece while the writer copies the next. */
    private static final int PIECE_BYTES = 60 << 10;

    private static final long WRITTEN = 0;
    private static final long DESERTER = 8;
    private static final long CONSUMED = 128;
    private static final long RING = 256;
    private static final long CHANNEL_BYTES = RING + RING_BYTES;

    private final Control control;
    private final Group group;
    private final long[] written;
    private final long[] published;
    private final long[] consumed;
    private final long[] reported;

    Mailbox(Control control) {
        this.control = control;
        group = control.group;
        written = new long[group.rounds];
        published = new long[group.rounds];
        consumed = new long[group.rounds];
        reported = new long[group.rounds];
    }

    static long bytes(int members) {
        return Group.rounds(members) * CHANNEL_BYTES;
    }

    /** Writes as much as there is room for, and returns how much that was. */
    long write(int channel, MemorySegment source, long offset, long bytes) {
        long base = channel * CHANNEL_BYTES;
        long position = written[channel] % RING_BYTES;
        long room = RING_BYTES - (written[channel] - control.read(base + CONSUMED));
        long piece = Math.min(Math.min(bytes, PIECE_BYTES), Math.min(room, RING_BYTES - position));
        if (piece > 0) {
            control.put(group.at(1 << channel), base + RING + position, source, offset, piece);
            written[channel] += BitUtil.align(piece, ALIGNMENT);
            if (written[channel] - published[channel] >= PIECE_BYTES) {
                publish(channel);
            }
        }
        return piece;
    }

    /** Lets the reader see what has been written. */
    void publish(int channel) {
        if (published[channel] != written[channel]) {
            published[channel] = written[channel];
            control.publish(group.at(1 << channel), channel * CHANNEL_BYTES + WRITTEN, written[channel]);
        }
    }

    /** Copies or combines as much as has come, and returns how much that was. */
    long read(int channel, MemorySegment destination, long offset, long bytes, @Nullable Reducer reducer) {
        long base = channel * CHANNEL_BYTES;
        long position = consumed[channel] % RING_BYTES;
        long available = control.read(base + WRITTEN) - consumed[channel];
        int piece = (int) Math.min(Math.min(bytes, PIECE_BYTES), Math.min(available, RING_BYTES - position));
        if (piece <= 0) {
            return 0;
        } else if (reducer == null) {
            control.own.get(base + RING + position, destination, offset, piece);
        } else {
            reducer.combine(destination, offset, control.own.segment, base + RING + position, piece);
        }
        consumed[channel] += BitUtil.align(piece, ALIGNMENT);
        if (consumed[channel] - reported[channel] >= RING_BYTES / 4) {
            reported[channel] = consumed[channel];
            control.publish(group.at(-(1 << channel)), base + CONSUMED, consumed[channel]);
        }
        return piece;
    }

    /** Why nothing more will come on {@code channel}, if that is so. */
    @Nullable
    PeerFailedException readHindrance(int channel) {
        long base = channel * CHANNEL_BYTES;
        long deserter = control.read(base + DESERTER);
        if (control.read(base + WRITTEN) != consumed[channel]) {
            return null;
        }
        return deserter != 0
                ? group.desertion((int) deserter - 1, "communicator")
                : group.hindrance(group.at(-(1 << channel)));
    }

    /** Why {@code channel} will never have room again, if that is so. */
    @Nullable
    PeerFailedException writeHindrance(int channel) {
        long deserter = control.read(channel * CHANNEL_BYTES + CONSUMED + DESERTER);
        return deserter != 0
                ? group.desertion((int) deserter - 1, "communicator")
                : group.hindrance(group.at(1 << channel));
    }

    /** Tells the readers that nothing more will come, because of {@code worldRank}; and the writers, if they matter. */
    void desert(int worldRank, boolean inMidCollective) {
        for (int channel = 0; channel < group.rounds; channel++) {
            long base = channel * CHANNEL_BYTES;
            control.publish(group.at(1 << channel), base + DESERTER, worldRank + 1L);
            if (inMidCollective) {
                control.publish(group.at(-(1 << channel)), base + CONSUMED + DESERTER, worldRank + 1L);
            }
        }
    }
}
