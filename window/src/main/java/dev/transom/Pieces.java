package dev.transom;

import static org.agrona.BitUtil.CACHE_LINE_LENGTH;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** How a buffer is cut into one piece per member, end to end. Immutable. */
final class Pieces {
    /** Whether no sizes were given, so that every rank knows all pieces to be alike. */
    final boolean equal;

    private final long[] starts;

    /** Of the given {@code sizes}, or else of {@code equalBytes} each. */
    Pieces(int members, long equalBytes, long @Nullable [] sizes) {
        if (sizes != null && sizes.length != members) {
            throw new IllegalArgumentException(sizes.length + " sizes were given for " + members + " ranks");
        }
        equal = sizes == null;
        starts = new long[members + 1];
        for (int member = 0; member < members; member++) {
            long bytes = sizes == null ? equalBytes : sizes[member];
            starts[member + 1] = starts[member] + bytes;
            if ((bytes | starts[member + 1]) < 0) {
                throw new IllegalArgumentException("the sizes are negative or too large: " + Arrays.toString(sizes));
            }
        }
    }

    /** Pieces of about the same size, which cut no element of any type. */
    static Pieces dividing(long bytes, int members) {
        long most = Math.ceilDiv(bytes, (long) members * CACHE_LINE_LENGTH) * CACHE_LINE_LENGTH;
        long[] sizes = new long[members];
        Arrays.setAll(sizes, member -> Math.clamp(bytes - member * most, 0, most));
        return new Pieces(members, 0, sizes);
    }

    long start(int member) {
        return starts[member];
    }

    long bytes(int member) {
        return starts[member + 1] - starts[member];
    }

    long totalBytes() {
        return starts[starts.length - 1];
    }

    MemorySegment slice(MemorySegment whole, int member) {
        return whole.asSlice(start(member), bytes(member));
    }
}
