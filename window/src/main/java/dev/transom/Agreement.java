package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The opening of every collective, in which the ranks compare their calls. Needs the engine's lock.
 *
 * <p>It is a dissemination barrier that spreads the least and the greatest {@link Signature}, so all ranks reach the
 * same verdict before any buffer changes, and the streams stay in step even after a mismatch. Small data rides along,
 * which makes it an all-gather, and then the collective needs no further step.
 */
final class Agreement {
    /** For all members together. */
    static final int MAX_INLINE_BYTES = 16_384;

    private static final long PAYLOAD_BYTES = 2L * Signature.BYTES;
    private static final long HEADER_BYTES = PAYLOAD_BYTES + Long.BYTES;

    private final Group group;
    private final MemorySegment outgoing;
    private final MemorySegment incoming;

    /** Slot j holds the data of the member j places back. After a mismatch, the second half takes what comes. */
    final MemorySegment slots;

    private final Signature least = new Signature();
    private final Signature greatest = new Signature();
    private final Signature heard = new Signature();
    private long slotBytes;

    Agreement(Group group) {
        this.group = group;
        MemorySegment memory = Arena.ofAuto().allocate(2 * HEADER_BYTES + 2 * MAX_INLINE_BYTES, Long.BYTES);
        outgoing = memory.asSlice(0, HEADER_BYTES);
        incoming = memory.asSlice(HEADER_BYTES, HEADER_BYTES);
        slots = memory.asSlice(2 * HEADER_BYTES);
    }

    /** The caller puts its own {@code slotBytes} at the start of {@link #slots}. */
    void begin(Signature own, long slotBytes) {
        this.slotBytes = slotBytes;
        least.copyFrom(own);
        greatest.copyFrom(own);
    }

    long slotOf(int member) {
        return Math.floorMod(group.self - member, group.size) * slotBytes;
    }

    /** Fills each member's piece of {@code result} from that member's slot, from {@code offset} on. */
    void collect(long offset, Pieces pieces, MemorySegment result) {
        for (int member = 0; member < group.size; member++) {
            Blocks.copy(slots, slotOf(member) + offset, result, pieces.start(member), pieces.bytes(member));
        }
    }

    /** Plans the next exchange, or returns false after the last. Each round is two: headers, then the data. */
    boolean plan(int step, Exchange exchange) {
        int round = step / 2;
        if (round == group.rounds) {
            return false;
        }
        exchange.on(round);
        if (step % 2 == 0) {
            long bytes = Math.min(1 << round, group.size - (1 << round)) * slotBytes;
            least.write(outgoing, 0);
            greatest.write(outgoing, Signature.BYTES);
            outgoing.set(JAVA_LONG, PAYLOAD_BYTES, bytes);
            exchange.send(outgoing, 0, HEADER_BYTES);
            exchange.send(slots, 0, bytes);
            exchange.receive(incoming, 0, HEADER_BYTES);
        } else {
            heard.read(incoming, 0);
            if (heard.precedes(least)) {
                least.copyFrom(heard);
            }
            heard.read(incoming, Signature.BYTES);
            if (greatest.precedes(heard)) {
                greatest.copyFrom(heard);
            }
            long offset = least.matches(greatest) ? slotBytes << round : MAX_INLINE_BYTES;
            exchange.receive(slots, offset, incoming.get(JAVA_LONG, PAYLOAD_BYTES));
        }
        return true;
    }

    @Nullable
    TransomException mismatch() {
        return least.matches(greatest)
                ? null
                : new TransomException("mismatched collective calls: rank " + least.member() + " called " + least.call()
                        + ", but rank " + greatest.member() + " called " + greatest.call());
    }
}
