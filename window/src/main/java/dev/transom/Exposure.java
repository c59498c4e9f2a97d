package dev.transom;

import dev.transom.codec.Refusal;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Memory of this rank that peers reach through messages: one region, or those attached. Needs the engine's lock. */
final class Exposure {
    /** Memory, and the window's offset at which it starts. */
    record Region(long start, long bytes, boolean readOnly, WindowMemory memory) {
        Region(long start, WindowMemory memory) {
            this(start, memory.segment.byteSize(), memory.segment.isReadOnly(), memory);
        }

        boolean covers(long offset, long extent) {
            return offset >= start && extent >= 0 && offset - start <= bytes() - extent;
        }
    }

    /** An empty operation needs no attached region. */
    private static final Region EMPTY = new Region(0, new WindowMemory(Operation.NONE, StripeLocks.BORROWED));

    private final boolean readOnly;

    /** In order of their starts. A sorted map would allocate in every look-up. */
    private final @Nullable List<Region> attached;

    /** The only region, or the one last found. */
    private @Nullable Region recent;

    /** Set for a window's control memory. */
    @Nullable
    LockTable lockTable;

    /** With no memory, it is dynamic. */
    Exposure(@Nullable WindowMemory memory, boolean readOnly) {
        this.readOnly = readOnly;
        attached = memory == null ? new ArrayList<>() : null;
        recent = memory == null ? null : new Region(0, memory);
    }

    /** The region that holds the whole range, if any. */
    @Nullable
    Region find(long offset, long extent) {
        Region region = recent;
        if (region != null && region.covers(offset, extent)) {
            return region;
        } else if (attached == null) {
            return null;
        }
        int below = lastAtOrBelow(attached, offset);
        if (below < 0 || !attached.get(below).covers(offset, extent)) {
            return extent == 0 ? EMPTY : null;
        }
        recent = attached.get(below);
        return recent;
    }

    /** Why {@code action} must not touch what {@link #find} gave, or null if it may. */
    @Nullable
    Refusal refusal(@Nullable Region region, Action action) {
        if (region == null) {
            return attached == null ? Refusal.OUT_OF_RANGE : Refusal.NOT_ATTACHED;
        }
        return action.writes && (readOnly || region.readOnly) ? Refusal.READ_ONLY : null;
    }

    void attach(long offset, MemorySegment memory) {
        List<Region> regions = regions();
        long bytes = memory.byteSize();
        if (offset < 0 || bytes == 0 || offset + bytes < 0) {
            throw new IllegalArgumentException("cannot attach " + bytes + " bytes at offset " + offset);
        }
        int place = lastAtOrBelow(regions, offset) + 1;
        for (Region neighbour : regions.subList(Math.max(0, place - 1), Math.min(regions.size(), place + 1))) {
            requireApart(offset, bytes, neighbour);
        }
        regions.add(place, new Region(offset, new WindowMemory(memory, StripeLocks.BORROWED)));
    }

    void detach(long offset) {
        List<Region> regions = regions();
        int index = lastAtOrBelow(regions, offset);
        if (index < 0 || regions.get(index).start != offset) {
            throw new IllegalArgumentException("no region is attached at offset " + offset);
        }
        regions.remove(index);
        recent = null;
    }

    private List<Region> regions() {
        if (attached == null) {
            throw new IllegalStateException("only a window from createDynamicWindow can attach and detach memory");
        }
        return attached;
    }

    /** The index of the last region that starts no later than {@code offset}, or -1. */
    private static int lastAtOrBelow(List<Region> regions, long offset) {
        int low = 0;
        for (int high = regions.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            if (regions.get(middle).start <= offset) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low - 1;
    }

    private static void requireApart(long offset, long bytes, Region other) {
        if (Ranges.overlap(new long[] {offset, other.start}, new long[] {bytes, other.bytes()})) {
            throw new IllegalArgumentException(bytes + " bytes at offset " + offset + " overlap the " + other.bytes()
                    + " bytes attached at " + other.start);
        }
    }
}
