package dev.transom;

import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.agrona.collections.IntHashSet;
import org.jspecify.annotations.Nullable;

/**
 * This rank's exposures by id. Needs the engine's lock.
 *
 * <p>Each rank numbers its own and tells its peers, so threads that create windows at once have nothing to agree on.
 * An id is for control memory, and the one after it for the window's data. Ids come round again only after 2^30 more.
 */
final class Exposures {
    static final int WORLD_ID = 0;

    /** Linux allows a process 65,530 mappings by default. */
    static final int MAX_LIVE = 16_384;

    private final Int2ObjectHashMap<Exposure> byId = new Int2ObjectHashMap<>();
    private final IntHashSet reserved = new IntHashSet();
    private int lastId = WORLD_ID;
    private int recentId = -1;
    private @Nullable Exposure recent;

    int reserve() {
        if (reserved.size() >= MAX_LIVE) {
            throw new TransomException("a rank can have " + MAX_LIVE + " windows and communicators. Close some");
        }
        do {
            lastId = (lastId + 2) & Integer.MAX_VALUE;
        } while (lastId == WORLD_ID || !reserved.add(lastId));
        return lastId;
    }

    void put(int id, Exposure exposure) {
        byId.put(id, exposure);
        recentId = -1;
    }

    @Nullable
    Exposure get(int id) {
        if (id != recentId || id < 0) {
            recent = byId.get(id);
            recentId = id;
        }
        return recent;
    }

    /** Tells every lock table, those of closed windows included. */
    void onFailure() {
        for (Exposure exposure : List.copyOf(byId.values())) {
            if (exposure.lockTable != null) {
                exposure.lockTable.onFailure();
            }
        }
    }

    void withdraw(int id) {
        byId.remove(id);
        recent = null;
        recentId = -1;
    }

    void release(int id) {
        withdraw(id);
        withdraw(id + 1);
        reserved.remove(id);
    }
}
