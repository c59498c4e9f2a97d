package dev.transom.transport;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import org.agrona.concurrent.UnsafeBuffer;

/** Memory that holds frames, in two views with the same indexes: one for SBE, one for copies to and from windows. */
public final class Frame {
    /** Aeron's largest datagram, less its header. */
    public static final int MAX_BYTES = 65_472;

    public final UnsafeBuffer buffer;
    public final MemorySegment segment;

    /** The bytes in use, for a frame that waits to be sent. */
    int length;

    public Frame(ByteBuffer memory) {
        buffer = new UnsafeBuffer(memory);
        segment = MemorySegment.ofBuffer(memory.duplicate().clear());
    }
}
