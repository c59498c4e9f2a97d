package dev.transom;

import dev.transom.codec.AccessDecoder;
import dev.transom.transport.Frame;
import java.lang.foreign.MemorySegment;

/**
 * Reads the words that a batch of small accesses is about to touch. Serving a record takes too many instructions for
 * the processor to overlap its cache miss with the next one's, which this short loop does. It only guesses where the
 * records are, and a wrong guess reads some other word of the same memory. Needs the engine's lock.
 */
final class Prefetch {
    private final Exposures exposures;

    @SuppressWarnings("UnusedVariable") // Keeps the JIT from removing the reads.
    private long sum;

    Prefetch(Exposures exposures) {
        this.exposures = exposures;
    }

    void onBatch(int templateId, Frame frame, int first, int recordBytes, int end) {
        if (templateId != AccessDecoder.TEMPLATE_ID || recordBytes < AccessRecord.BYTES) {
            return;
        }
        if (AccessRecord.action(AccessRecord.fields(frame.buffer, first)) == Action.PUT.code) {
            // Nothing waits for a store, so those overlap by themselves.
            return;
        }
        Exposure exposure = exposures.get(AccessRecord.exposure(frame.buffer, first));
        Exposure.Region region =
                exposure == null ? null : exposure.find(AccessRecord.displacement(frame.buffer, first), 1);
        if (region == null || !Blocks.isNative(region.memory().segment)) {
            return;
        }
        try {
            sum = touch(Blocks.asNative(region.memory().segment), region.start(), frame, first, recordBytes, end);
        } catch (IllegalStateException closedByItsOwner) {
            // The server finds that out too, and refuses the accesses.
        }
    }

    private static long touch(MemorySegment memory, long start, Frame frame, int first, int recordBytes, int end) {
        long last = memory.byteSize() - Long.BYTES;
        long sum = 0;
        for (int at = first; at <= end - AccessRecord.BYTES; at += recordBytes) {
            long offset = AccessRecord.displacement(frame.buffer, at) - start;
            if (offset >= 0 && offset <= last) {
                sum += Blocks.load(memory, offset, Long.BYTES);
            }
        }
        return sum;
    }
}
