package dev.transom.examples.orderbook;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;

/** A trader's view of the market, read from its own window. It notes what it saw, for the audit. Not thread-safe. */
final class Mirror {
    private final MemorySegment memory;

    /** The digest of each snapshot that was read, by its sequence. */
    private final MemorySegment digests;

    private Snapshot current = new Snapshot();
    private Snapshot spare = new Snapshot();
    private long number;

    Mirror(MemorySegment memory, long mostOrders) {
        this.memory = memory;
        digests = Arena.ofAuto().allocate(JAVA_LONG, mostOrders + 1);
        new Market(1).describe(0, current);
    }

    /** Takes the latest snapshot, and returns whether there was a new one that could be read whole. */
    boolean refresh() {
        long latest = Layout.signalAt(memory, Layout.SNAPSHOTS_SENT);
        if (latest == number) {
            return false;
        }
        MemorySegment.copy(memory, Layout.snapshot(latest), spare.bytes, 0, Snapshot.BYTES);
        VarHandle.acquireFence();
        // The exchange writes this slot again only after it has signalled the other one.
        if (Layout.signalAt(memory, Layout.SNAPSHOTS_SENT) != latest) {
            return false;
        }
        if (spare.words[Snapshot.SEQUENCE] <= get(Snapshot.SEQUENCE)) {
            throw new IllegalStateException("wrong result: the signal of snapshot " + latest + " came before its data");
        }
        Snapshot whole = spare;
        spare = current;
        current = whole;
        number = latest;
        digests.setAtIndex(JAVA_LONG, get(Snapshot.SEQUENCE), current.digest());
        return true;
    }

    /** A word of the current {@link Snapshot}. */
    long get(int word) {
        return current.words[word];
    }

    /** The digest of the snapshot that was read at {@code sequence}, or 0 if none was. */
    long digestAt(long sequence) {
        return digests.getAtIndex(JAVA_LONG, sequence);
    }
}
