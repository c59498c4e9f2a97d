package dev.transom;

import static dev.transom.transport.MalformedFrameException.require;

import dev.transom.codec.RunDecoder;
import dev.transom.transport.Frame;
import java.lang.foreign.MemorySegment;

/** Where the piece that a {@link Server} is reading lies in memory: its runs, or its list of blocks. Reused. */
final class Placement {
    private static final int RUN_BYTES = RunDecoder.ENCODED_LENGTH;

    private final RunDecoder run = new RunDecoder();
    private long[] starts = {};
    private int runsAt;
    private int count;

    /** Zero for runs. */
    private int listedBlockBytes;

    /** The length of the runs of an access that has those {@link AccessRecord#fields}. */
    static int bytes(long fields) {
        return AccessRecord.runs(fields) * (isListed(fields) ? Long.BYTES : RUN_BYTES);
    }

    /** Makes sure that the runs stay within the extent and hold the access's bytes, and returns their placement bits. */
    long read(Frame frame, int at, long fields, long extent) {
        runsAt = at;
        count = AccessRecord.runs(fields);
        int bytes = AccessRecord.bytes(fields);
        listedBlockBytes = isListed(fields) ? bytes / count : 0;
        return isListed(fields) ? readList(frame, extent, bytes) : readRuns(frame, extent, bytes);
    }

    /** Applies the piece last read. */
    void apply(
            WindowMemory memory, Action action, long start, Frame frame, int dataAt, MemorySegment reply, int replyAt) {
        if (listedBlockBytes > 0) {
            memory.applyListed(action, start, starts, count, listedBlockBytes, frame.segment, dataAt, reply, replyAt);
            return;
        }
        for (int i = 0, done = 0; i < count; i++) {
            run.wrap(frame.buffer, runsAt + i * RUN_BYTES);
            int blockBytes = run.blockBytes();
            memory.apply(
                    action,
                    start + run.start(),
                    run.stride(),
                    frame.segment,
                    (long) dataAt + done,
                    reply,
                    (long) replyAt + done,
                    blockBytes,
                    blockBytes,
                    run.blocks());
            done += blockBytes * run.blocks();
        }
    }

    private long readRuns(Frame frame, long extent, int bytes) {
        long placementBits = 0;
        long total = 0;
        for (int i = 0; i < count; i++) {
            run.wrap(frame.buffer, runsAt + i * RUN_BYTES);
            require(run.blockBytes() > 0 && run.blocks() > 0, "a run is empty");
            total += (long) run.blockBytes() * run.blocks();
            require(total <= bytes, "the runs hold more than their access");
            require(
                    (extent | run.start() | run.stride()) >= 0 && run.start() <= extent - run.blockBytes(),
                    "a run starts out of reach");
            long room = extent - run.blockBytes() - run.start();
            require(run.blocks() == 1 || run.stride() <= room / (run.blocks() - 1), "a run ends out of reach");
            placementBits |= run.start() | run.stride() | run.blockBytes();
        }
        require(total == bytes, "the runs hold less than their access");
        return placementBits;
    }

    private long readList(Frame frame, long extent, int bytes) {
        require(bytes > 0 && listedBlockBytes * count == bytes, "the blocks of a list differ in length");
        if (starts.length < count) {
            starts = new long[Math.max(count, 2 * starts.length)];
        }
        MemorySegment.copy(frame.segment, AccessRecord.LISTED_START, runsAt, starts, 0, count);
        long lastStart = extent - listedBlockBytes;
        long placementBits = listedBlockBytes;
        long spare = extent | lastStart;
        for (int i = 0; i < count; i++) {
            placementBits |= starts[i];
            spare |= lastStart - starts[i];
        }
        require((placementBits | spare) >= 0, "a listed block is out of reach");
        return placementBits;
    }

    private static boolean isListed(long fields) {
        return (AccessRecord.flags(fields) & AccessRecord.LISTED) != 0;
    }
}
