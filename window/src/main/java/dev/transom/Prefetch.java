package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.agrona.BitUtil.CACHE_LINE_LENGTH;

import dev.transom.codec.AccessDecoder;
import dev.transom.codec.ReachDecoder;
import dev.transom.codec.RunDecoder;
import dev.transom.transport.Frame;
import dev.transom.transport.Link;
import java.lang.foreign.MemorySegment;

/**
 * Reads the memory that a batch of short records is about to touch. Serving a record takes too many instructions for
 * the processor to overlap its cache miss with the next one's, which this short loop does. It only guesses where the
 * records are, and a wrong guess reads some other word of the same memory. Needs the engine's lock.
 */
final class Prefetch {
    /** A request for one run of a large get. */
    private static final int PIECE_BYTES =
            Link.RECORD_HEADER_BYTES + AccessRecord.BYTES + ReachDecoder.ENCODED_LENGTH + RunDecoder.ENCODED_LENGTH;

    /** As many lines as the nearest cache keeps. */
    private static final int MAX_READS = 512;

    private final Exposures exposures;
    private final RunDecoder run = new RunDecoder();
    private final long[] offsets = new long[MAX_READS];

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
        int records = (end - AccessRecord.BYTES - first) / recordBytes + 1;
        boolean arePieces =
                recordBytes == PIECE_BYTES && AccessRecord.runs(AccessRecord.fields(frame.buffer, first)) == 1;
        int count = arePieces
                ? listLines(frame, first, records, region)
                : listWords(frame, first, recordBytes, records, region);
        try {
            sum = touch(region.memory().segment, count);
        } catch (IllegalStateException closedByItsOwner) {
            // The server finds that out too, and refuses the accesses.
        }
    }

    private int listWords(Frame frame, int first, int recordBytes, int records, Exposure.Region region) {
        int count = Math.min(records, offsets.length);
        for (int i = 0; i < count; i++) {
            offsets[i] = within(region, AccessRecord.displacement(frame.buffer, first + i * recordBytes));
        }
        return count;
    }

    /** At a small MTU a large get comes as many requests, for pieces that follow each other. */
    private int listLines(Frame frame, int first, int records, Exposure.Region region) {
        run.wrap(frame.buffer, first + AccessRecord.BYTES + ReachDecoder.ENCODED_LENGTH);
        long start = AccessRecord.displacement(frame.buffer, first) + run.start();
        int count = run.blocks() == 1
                ? Math.clamp((long) records * run.blockBytes() / CACHE_LINE_LENGTH, 0, offsets.length)
                : 0;
        for (int i = 0; i < count; i++) {
            offsets[i] = within(region, start + (long) i * CACHE_LINE_LENGTH);
        }
        return count;
    }

    private static long within(Exposure.Region region, long displacement) {
        long offset = displacement - region.start();
        return offset >= 0 && offset < region.bytes() ? offset : 0;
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
