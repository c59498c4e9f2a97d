package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.transom.codec.AccessDecoder;
import dev.transom.transport.Frame;
import dev.transom.transport.Link;
import java.lang.foreign.MemorySegment;

/**
 * Reads the words that a batch of small accesses is about to touch. Serving a record takes too many instructions for
 * the processor to overlap its cache miss with the next one's, which this short loop does. It only guesses where the
 * records are, and a wrong guess reads some other word of the same memory. Needs the engine's lock.
 */
final class Prefetch {
    private final Exposures exposures;
    private final long[] offsets = new long[Link.MAX_BATCH_RECORDS];

    @SuppressWarnings("UnusedVariable") // Keeps the JIT from removing the reads.
    private long sum;

    Prefetch(Exposures exposures) {
        this.exposures = exposures;
    }

    void onBatch(int templateId, Frame frame, int first, int recordBytes, int end) {
        if (templateId != AccessDecoder.TEMPLATE_ID || recordBytes < AccessRecord.BYTES) {
            return;
        }
        Exposure exposure = exposures.get(AccessRecord.exposure(frame.buffer, first));
        Exposure.Region region =
                exposure == null ? null : exposure.find(AccessRecord.displacement(frame.buffer, first), 1);
        if (region == null || !Blocks.isNative(region.memory().segment)) {
            return;
        }
        int count = Math.min((end - AccessRecord.BYTES - first) / recordBytes + 1, offsets.length);
        long last = region.bytes() - Long.BYTES;
        for (int i = 0; i < count; i++) {
            long offset = AccessRecord.displacement(frame.buffer, first + i * recordBytes) - region.start();
            offsets[i] = offset >= 0 && offset <= last ? offset : 0;
        }
        try {
            sum = touch(region.memory().segment, count);
        } catch (IllegalStateException closedByItsOwner) {
            // The server finds that out too, and refuses the accesses.
        }
    }

    private long touch(MemorySegment anyMemory, int count) {
        MemorySegment memory = Blocks.asNative(anyMemory);
        long total = 0;
        for (int i = 0; i < count; i++) {
            total += memory.get(JAVA_BYTE, offsets[i]);
        }
        return total;
    }
}
