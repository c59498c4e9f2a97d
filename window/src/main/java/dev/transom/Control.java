package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Mutex;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;

/**
 * The control memory that each member of a window or communicator exposes. Fences, locks and collectives are built on
 * puts and signals into it, so that one algorithm serves both paths. None of its calls waits. Thread-safe.
 */
final class Control {
    /** Comes first in the memory, on cache lines of its own: the lock that makes signals atomic. */
    static final int LOCK_BYTES = 128;

    final Group group;
    final WindowMemory own;

    /** Whether all members share memory with this one, and have a core each. */
    final boolean isPrompt;

    private final Route[] routes;
    private final Mutex lock;

    Control(Group group, Route[] routes) {
        this.group = group;
        this.routes = routes;
        own = requireNonNull(routes[group.self].memory);
        lock = group.rank.engine.lock;
        isPrompt = !group.rank.engine.seat().crowded() && Arrays.stream(routes).allMatch(route -> route.memory != null);
    }

    static WindowMemory memoryOver(MemorySegment segment, Rank rank) {
        StripeLocks locks =
                new StripeLocks(segment.asSlice(0, StripeLocks.LOCK_BYTES), rank.worldRank(), rank.controlWatch);
        return new WindowMemory(segment.asSlice(LOCK_BYTES), locks);
    }

    Route route(int member) {
        return routes[member];
    }

    /** Reads a word of this rank's own. */
    long read(long offset) {
        return own.load(offset, Long.BYTES);
    }

    /** The bytes arrive before the next signal to that member. */
    void put(int member, long offset, MemorySegment source, long sourceOffset, long bytes) {
        Route route = routes[member];
        if (route.memory != null) {
            route.memory.put(offset, source, sourceOffset, bytes);
            return;
        }
        lock.lock();
        try {
            requireNonNull(route.peer).putControl(route, offset, source, sourceOffset, bytes);
        } finally {
            lock.unlock();
        }
    }

    /** Sets a word that only this rank writes, and so needs no lock; and wakes the member. */
    void publish(int member, long offset, long value) {
        Route route = routes[member];
        if (route.memory == null) {
            send(route, offset, value, Op.REPLACE);
        } else {
            VarHandle.releaseFence();
            route.memory.store(offset, Long.BYTES, value);
            DirectPath.wake(route);
        }
    }

    /** As {@link #publish}, to every member, at the price of a link to each. */
    void publishToAll(long offset, long value) {
        for (int member = 0; member < group.size; member++) {
            publish(member, offset, value);
        }
    }

    /** Adds one to a word, and wakes the member. */
    void increment(int member, long offset) {
        Route route = routes[member];
        if (route.memory == null) {
            send(route, offset, 1, Op.SUM);
        } else {
            DirectPath.signal(route, route.memory, offset, 1, Op.SUM);
        }
    }

    private void send(Route route, long offset, long value, Op op) {
        lock.lock();
        try {
            requireNonNull(route.peer).signalControl(route, offset, value, op);
        } finally {
            lock.unlock();
        }
    }
}
