package dev.transom;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Checks the arguments of an operation that needs an {@link Operation}, and submits it. Each returns its request. */
final class Transfers {
    private Transfers() {}

    static <R extends @Nullable Request<?>> R contiguous(
            Route route, Action action, long offset, MemorySegment source, MemorySegment destination, R request) {
        long bytes = (action.fetches ? destination : source).byteSize();
        if (action.fetches && action.writes) {
            Checks.requireSize(source, bytes, "source");
            Checks.requireApart(source, destination);
        }
        if (request == null) {
            route.transfer(action, offset, source, destination, bytes);
        } else {
            route.check(action, offset, source, destination, bytes);
            route.submit(route.start(request, action, offset, bytes).buffers(source, destination));
        }
        return request;
    }

    static <R extends @Nullable Request<?>> R shaped(
            Route route,
            Action action,
            long offset,
            Shape targetShape,
            MemorySegment source,
            MemorySegment destination,
            Shape localShape,
            R request) {
        long bytes = targetShape.byteSize();
        if (localShape.byteSize() != bytes) {
            throw new IllegalArgumentException(
                    "the target's shape selects " + bytes + " bytes, and the local one " + localShape.byteSize());
        } else if (targetShape.overlaps() || (action.fetches && localShape.overlaps())) {
            throw new IllegalArgumentException(
                    "the blocks of the " + (targetShape.overlaps() ? "target" : "destination") + "'s shape overlap");
        }
        route.checkTarget(action, offset, targetShape.extent(), bytes, targetShape.placementBits);
        Checks.requireBuffers(action, source, destination);
        Checks.requireWholeElements(localShape.lengthBits, bytes, action.type);
        if (action.writes) {
            requireHolds(source, localShape, "source");
        }
        if (action.fetches) {
            requireHolds(destination, localShape, "destination");
        }
        if (action.fetches && action.writes) {
            Checks.requireApart(source, destination);
        }
        route.submit(route.start(request, action, offset, bytes)
                .buffers(source, destination)
                .shapes(targetShape, localShape));
        return request;
    }

    static <R extends Request<?>> R scalar(
            Route route, Action action, long offset, int bytes, long operand, long expected, R request) {
        route.checkTarget(action, offset, bytes, bytes, 0);
        route.submit(route.start(request, action, offset, bytes).scalar(operand, expected));
        return request;
    }

    static <R extends @Nullable Request<?>> R putAndSignal(
            Route route, long offset, MemorySegment source, long signalOffset, long signal, Op op, R request) {
        Action signalAction = Action.of(Action.Kind.ACCUMULATE, DataType.LONG, op);
        long bytes = source.byteSize();
        route.check(Action.PUT, offset, source, Operation.NONE, bytes);
        route.checkTarget(signalAction, signalOffset, Long.BYTES, Long.BYTES, 0);
        WindowMemory direct = route.openMemory();
        if (direct != null && request == null) {
            direct.put(offset, source, 0, bytes);
            DirectPath.signal(route, direct, signalOffset, signal, op);
        } else {
            route.submit(route.start(request, Action.PUT, offset, bytes)
                    .buffers(source, Operation.NONE)
                    .thenSignal(signalOffset, signal, signalAction));
        }
        return request;
    }

    private static void requireHolds(MemorySegment buffer, Shape shape, String name) {
        if (shape.extent() > buffer.byteSize()) {
            throw new IndexOutOfBoundsException(
                    "the " + name + " has " + buffer.byteSize() + " bytes, and its shape reaches to " + shape.extent());
        }
    }
}
