package dev.transom;

import dev.transom.codec.Refusal;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Memory of this rank that peers reach through messages: one region, or those attached. Needs the engine's lock. */
final class Exposure {
    /** Memory, and the window's offset at which it starts. */
    record Region(long start, WindowMemory memory) {
        long bytes() {
            return memory.segment.byteSize();
        }

        boolean covers(long offset, long extent) {
            return offset >= start && extent >= 0 && offset - start <= bytes() - extent;
        }
    }

    /** An empty operation needs no attached region. */
    private static final Region EMPTY = new Region(0, new WindowMemory(Operation.NONE, StripeLocks.BORROWED));

    private final boolean readOnly;
    private final @Nullable NavigableMap<Long, Region> attached;

    /** The only region, or the one last found. */
    private @Nullable Region recent;

    /** Set for a window's control memory. */
    @Nullable
    LockTable lockTable;

    /** With no memory, it is dynamic. */
    Exposure(@Nullable WindowMemory memory, boolean readOnly) {
        this.readOnly = readOnly;
        attached = memory == null ? new TreeMap<>() : null;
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
        Map.Entry<Long, Region> below = attached.floorEntry(offset);
        if (below == null || !below.getValue().covers(offset, extent)) {
            return extent == 0 ? EMPTY : null;
        }
        recent = below.getValue();
        return recent;
    }

    /** Why {@code action} must not touch what {@link #find} gave, or null if it may. */
    @Nullable
    Refusal refusal(@Nullable Region region, Action action) {
        if (region == null) {
            return attached == null ? Refusal.OUT_OF_RANGE : Refusal.NOT_ATTACHED;
        }
        return action.writes && (readOnly || region.memory.segment.isReadOnly()) ? Refusal.READ_ONLY : null;
    }

    void attach(long offset, MemorySegment memory) {
        NavigableMap<Long, Region> regions = regions();
        long bytes = memory.byteSize();
        if (offset < 0 || bytes == 0 || offset + bytes < 0) {
            throw new IllegalArgumentException("cannot attach " + bytes + " bytes at offset " + offset);
        }
        requireApart(offset, bytes, regions.floorEntry(offset));
        requireApart(offset, bytes, regions.higherEntry(offset));
        regions.put(offset, new Region(offset, new WindowMemory(memory, StripeLocks.BORROWED)));
    }

    void detach(long offset) {
        if (regions().remove(offset) == null) {
            throw new IllegalArgumentException("no region is attached at offset " + offset);
        }
        recent = null;
    }

    private NavigableMap<Long, Region> regions() {
        if (attached == null) {
            throw new IllegalStateException("only a window from createDynamicWindow can attach and detach memory");
        }
        return attached;
    }

    private static void requireApart(long offset, long bytes, Map.@Nullable Entry<Long, Region> neighbour) {
        Region other = neighbour == null ? null : neighbour.getValue();
        if (other != null && Ranges.overlap(new long[] {offset, other.start}, new long[] {bytes, other.bytes()})) {
            throw new IllegalArgumentException(bytes + " bytes at offset " + offset + " overlap the " + other.bytes()
                    + " bytes attached at " + other.start);
        }
    }
}
