package dev.transom;

import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;

/** Keeps replies for confined destinations until their threads next call. Needs the engine's lock, except where stated. */
final class Stashes {
    private static final long MAX_SPARE_BYTES = 4 << 20;
    private static final int PARCEL_OVERHEAD_BYTES = 160;

    private static final class Parcel {
        final Awaited awaited = new Awaited();
        MemorySegment bytes = Operation.NONE;
        boolean hasReply;
    }

    private final IdentityHashMap<Thread, ArrayDeque<Parcel>> byOwner = new IdentityHashMap<>();
    private final ArrayDeque<Parcel> spareParcels = new ArrayDeque<>();
    private final ArrayDeque<ArrayDeque<Parcel>> spareQueues = new ArrayDeque<>();
    private final ShapeCursor cursor = new ShapeCursor();
    private long spareBytes;
    private volatile boolean any;

    /** Thread-safe. */
    boolean isEmpty() {
        return !any;
    }

    boolean holdsFor(Thread owner) {
        return any && byOwner.containsKey(owner);
    }

    /** Ends {@code awaited} with the reply, if there is one: now, or else when its owner next calls. */
    void deliver(Awaited awaited, @Nullable MemorySegment reply, long offset) {
        Thread owner = awaited.owner;
        if (owner != null) {
            if (!owner.equals(Thread.currentThread())) {
                keep(owner, awaited, reply, offset);
                return;
            }
            collect();
        }
        if (reply != null) {
            awaited.fill(reply, offset, cursor);
        }
        awaited.finish();
    }

    /** Delivers what was kept for this thread, and returns how much that was. */
    int collect() {
        ArrayDeque<Parcel> parcels = any ? byOwner.remove(Thread.currentThread()) : null;
        if (parcels == null) {
            return 0;
        }
        int count = parcels.size();
        for (Parcel parcel; (parcel = parcels.poll()) != null; ) {
            deliver(parcel.awaited, parcel.hasReply ? parcel.bytes : null, 0);
            if (spareBytes < MAX_SPARE_BYTES) {
                spareBytes += parcel.bytes.byteSize() + PARCEL_OVERHEAD_BYTES;
                spareParcels.add(parcel);
            }
        }
        spareQueues.add(parcels);
        any = !byOwner.isEmpty();
        return count;
    }

    /** Fails what was kept for threads that will not call again: those that have ended, or all. */
    void abandon(boolean all) {
        byOwner.entrySet().removeIf(entry -> {
            boolean abandoned = all || !entry.getKey().isAlive();
            for (Parcel parcel; abandoned && (parcel = entry.getValue().poll()) != null; ) {
                parcel.awaited.fail(Rejections.orphaned(entry.getKey()));
                parcel.awaited.finish();
            }
            return abandoned;
        });
        any = !byOwner.isEmpty();
    }

    private void keep(Thread owner, Awaited awaited, @Nullable MemorySegment reply, long offset) {
        Parcel parcel = spareParcels.pollLast();
        if (parcel == null) {
            parcel = new Parcel();
        } else {
            spareBytes -= parcel.bytes.byteSize() + PARCEL_OVERHEAD_BYTES;
        }
        parcel.hasReply = reply != null;
        if (reply != null) {
            if (parcel.bytes.byteSize() < awaited.replyBytes) {
                parcel.bytes = MemorySegment.ofArray(new byte[awaited.replyBytes]);
            }
            MemorySegment.copy(reply, offset, parcel.bytes, 0, awaited.replyBytes);
        }
        parcel.awaited.takeOver(awaited);
        ArrayDeque<Parcel> parcels = byOwner.get(owner);
        if (parcels == null) {
            parcels = spareQueues.isEmpty() ? new ArrayDeque<>() : spareQueues.removeLast();
            byOwner.put(owner, parcels);
        }
        parcels.add(parcel);
        any = true;
    }
}
