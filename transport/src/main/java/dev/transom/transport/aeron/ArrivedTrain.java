package dev.transom.transport.aeron;

import dev.transom.transport.seal.Seals;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ReadableByteChannel;

/**
 * The datagrams that one read of a socket with {@link Offload#joinReads} brought. The kernel joins only datagrams of one
 * length, but for a shorter last one. The JDK cannot ask it for that length, so it is taken from the seals. Needs the
 * engine's lock.
 */
final class ArrivedTrain {
    private static final int MAX_BYTES = 1 << 16;

    private final ByteBuffer bytes = ByteBuffer.allocateDirect(MAX_BYTES);
    private int start;
    private int end;
    private int fullBytes;

    /** Replaces what is here, and returns whether anything came. */
    boolean read(ReadableByteChannel channel) throws IOException {
        end = Math.max(0, channel.read(bytes.clear()));
        start = 0;
        int lastStart = end - Seals.claimedLength(bytes, end);
        int claimed = lastStart > 0 ? Seals.claimedLength(bytes, lastStart) : 0;
        // What makes no sense is passed on whole, to be rejected and counted.
        fullBytes = claimed > 0 && lastStart % claimed == 0 ? claimed : end;
        return hasNext();
    }

    boolean hasNext() {
        return start < end;
    }

    /** Leaves the next datagram in {@code buffer} as a read would, cut short if it does not fit. */
    void next(ByteBuffer buffer) {
        int length = Math.min(fullBytes, end - start);
        int copied = Math.min(length, buffer.capacity());
        buffer.clear().put(0, bytes, start, copied).position(copied);
        start += length;
    }
}
