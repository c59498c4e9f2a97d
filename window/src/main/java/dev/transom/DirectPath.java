package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.codec.Refusal;
import dev.transom.transport.Mutex;
import dev.transom.transport.host.Departure;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Carries out an {@link Operation} on memory that is mapped here, on the caller's thread. */
final class DirectPath {
    private DirectPath() {}

    static void apply(Operation operation) {
        Route route = operation.route();
        Departure failed = route.failedTarget();
        try {
            if (failed != null) {
                operation.fail(Rank.peerFailed(failed));
            } else if (route.memory != null) {
                transfer(operation, route.memory, operation.offset);
                signal(operation, route.memory, operation.signalOffset);
            } else {
                applyToOwnAttachments(operation, route);
            }
        } catch (IllegalStateException e) {
            operation.fail(Rejections.closedBuffer(e));
        } catch (PeerFailedException e) {
            operation.fail(e);
        }
        if (operation.followed) {
            // Done means that a rank that is told afterwards sees the data.
            VarHandle.releaseFence();
        }
        operation.finish();
    }

    /** The engine's lock keeps a region from being detached meanwhile. */
    private static void applyToOwnAttachments(Operation operation, Route route) {
        Mutex lock = route.rank.engine.lock;
        lock.lock();
        try {
            Exposure exposure = route.rank.exposures.get(route.exposure);
            boolean signals = operation.signalOffset != Operation.NO_SIGNAL;
            if (operation.bytes > 0 || !signals) {
                Exposure.Region data =
                        admit(operation, exposure, operation.action, operation.offset, operation.extent());
                if (data == null) {
                    return;
                }
                transfer(operation, data.memory(), operation.offset - data.start());
            }
            if (signals) {
                Exposure.Region word =
                        admit(operation, exposure, operation.signalAction, operation.signalOffset, Long.BYTES);
                if (word != null) {
                    signal(operation, word.memory(), operation.signalOffset - word.start());
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** Returns the region that {@code action} may touch, or else fails the operation. */
    private static Exposure.@Nullable Region admit(
            Operation operation, @Nullable Exposure exposure, Action action, long offset, long extent) {
        Exposure.Region region = exposure == null ? null : exposure.find(offset, extent);
        Refusal refusal = exposure == null ? Refusal.CLOSED : exposure.refusal(region, action);
        if (refusal == null) {
            return region;
        }
        operation.fail(Rejections.of(operation.route().toString(), refusal, offset, extent));
        return null;
    }

    private static void transfer(Operation operation, WindowMemory memory, long offset) {
        if (operation.bytes == 0) {
            return;
        } else if (operation.scalar) {
            operation.fetched = applyScalar(operation, memory, offset);
        } else if (operation.targetShape == null) {
            memory.apply(operation.action, offset, operation.source, 0, operation.destination, 0, operation.bytes);
        } else if (!applyPacked(operation, memory, offset)) {
            applyShaped(operation, memory, offset);
        }
    }

    private static long applyScalar(Operation operation, WindowMemory memory, long offset) {
        Action action = operation.action;
        int bytes = (int) operation.bytes;
        if (action == Action.PUT) {
            memory.store(offset, bytes, operation.operand);
            return 0;
        } else if (action == Action.GET) {
            return memory.load(offset, bytes);
        } else if (action.kind == Action.Kind.COMPARE_EXCHANGE) {
            return memory.compareAndExchange(offset, bytes, operation.expected, operation.operand);
        }
        return memory.accumulate(offset, operation.operand, action.type, bytes, action.op);
    }

    /** Serves the usual cases in which one side is a single block. For the others it returns false. */
    private static boolean applyPacked(Operation operation, WindowMemory memory, long offset) {
        Shape target = requireNonNull(operation.targetShape);
        Shape local = requireNonNull(operation.localShape);
        Action action = operation.action;
        boolean copies = action == Action.PUT || action == Action.GET;
        MemorySegment buffer = action.writes ? operation.source : operation.destination;
        if (target.list != null && local.isOneBlock()) {
            long[] starts = target.list.starts;
            long at = local.runs[Shape.START];
            memory.applyListed(
                    action,
                    offset,
                    starts,
                    starts.length,
                    target.list.blockBytes,
                    operation.source,
                    at,
                    operation.destination,
                    at);
        } else if (copies && target.isOneBlock()) {
            long at = offset + target.runs[Shape.START];
            ShapeCursor cursor = Caller.current().localCursor;
            cursor.copy(local, 0, buffer, 0, memory.segment, at, operation.bytes, action.writes);
        } else if (copies && local.isOneBlock()) {
            long at = local.runs[Shape.START];
            ShapeCursor cursor = Caller.current().targetCursor;
            cursor.copy(target, 0, memory.segment, offset, buffer, at, operation.bytes, !action.writes);
        } else {
            return false;
        }
        return true;
    }

    /** Walks both shapes together, in the longest steps that they have in common. */
    private static void applyShaped(Operation operation, WindowMemory memory, long offset) {
        Caller caller = Caller.current();
        ShapeCursor target = caller.targetCursor.seek(operation.targetShape, 0);
        ShapeCursor local = caller.localCursor.seek(operation.localShape, 0);
        for (long left = operation.bytes; left > 0; ) {
            long blockBytes = local.blockBytes(target.blockBytes(left));
            long blocks = target.blocks(blockBytes, left);
            blocks = local.blocks(blockBytes, blocks * blockBytes);
            memory.apply(
                    operation.action,
                    offset + target.offset(),
                    target.stride(blockBytes),
                    operation.source,
                    local.offset(),
                    operation.destination,
                    local.offset(),
                    local.stride(blockBytes),
                    blockBytes,
                    blocks);
            target.advance(blockBytes, blocks);
            local.advance(blockBytes, blocks);
            left -= blockBytes * blocks;
        }
    }

    private static void signal(Operation operation, WindowMemory memory, long offset) {
        if (operation.signalOffset != Operation.NO_SIGNAL) {
            signal(operation.route(), memory, offset, operation.signal, operation.signalAction.op);
        }
    }

    /** Taking the stripe lock orders all earlier stores before the signal. */
    static void signal(Route route, WindowMemory memory, long offset, long value, Op op) {
        memory.accumulate(offset, value, DataType.LONG, Long.BYTES, op);
        wake(route);
    }

    static void wake(Route route) {
        // The sleeper arms its bell and then reads the word; without this fence both could miss the other.
        VarHandle.fullFence();
        route.rank.engine.ring(route.worldRank);
    }
}
