package dev.transom;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.transom.codec.AccessEncoder;
import java.lang.foreign.ValueLayout;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * The fields of an Access record, at the offsets that SBE generates. Its flyweights store five fields for each record,
 * which fills the processor's store buffer, and so keeps the cache misses of scattered puts from overlapping.
 */
final class AccessRecord {
    static final int BYTES = AccessEncoder.BLOCK_LENGTH;

    /** Asks for an acknowledgement. */
    static final int ACKNOWLEDGE = 1;

    /** Refuses it if the request before was refused. */
    static final int CHAINED = 2;

    /** Marks a piece before an operation's last. If it is refused, so is the next. */
    static final int UNFINISHED = 4;

    /** Each run is only its start, and holds one block; the blocks are of one length. */
    static final int LISTED = 8;

    static final ValueLayout.OfLong LISTED_START = ValueLayout.JAVA_LONG_UNALIGNED.withOrder(LITTLE_ENDIAN);

    private AccessRecord() {}

    static void write(UnsafeBuffer frame, int at, int exposure, long displacement, int bytes, int runs, int action) {
        frame.putInt(at + AccessEncoder.exposureEncodingOffset(), exposure, LITTLE_ENDIAN);
        frame.putLong(at + AccessEncoder.displacementEncodingOffset(), displacement, LITTLE_ENDIAN);
        // The four 16-bit fields, with no flags, in one store.
        long fields = bytes
                | (long) runs << shift(AccessEncoder.runsEncodingOffset())
                | (long) action << shift(AccessEncoder.actionEncodingOffset());
        frame.putLong(at + AccessEncoder.bytesEncodingOffset(), fields, LITTLE_ENDIAN);
    }

    static void addFlag(UnsafeBuffer frame, int at, int flag) {
        int flags = flags(fields(frame, at)) | flag;
        frame.putShort(at + AccessEncoder.flagsEncodingOffset(), (short) flags, LITTLE_ENDIAN);
    }

    static int exposure(UnsafeBuffer frame, int at) {
        return frame.getInt(at + AccessEncoder.exposureEncodingOffset(), LITTLE_ENDIAN);
    }

    static long displacement(UnsafeBuffer frame, int at) {
        return frame.getLong(at + AccessEncoder.displacementEncodingOffset(), LITTLE_ENDIAN);
    }

    /** The four 16-bit fields, for the methods below. */
    static long fields(UnsafeBuffer frame, int at) {
        return frame.getLong(at + AccessEncoder.bytesEncodingOffset(), LITTLE_ENDIAN);
    }

    static int bytes(long fields) {
        return (char) fields;
    }

    static int runs(long fields) {
        return (char) (fields >>> shift(AccessEncoder.runsEncodingOffset()));
    }

    static int action(long fields) {
        return (char) (fields >>> shift(AccessEncoder.actionEncodingOffset()));
    }

    static int flags(long fields) {
        return (char) (fields >>> shift(AccessEncoder.flagsEncodingOffset()));
    }

    private static int shift(int fieldOffset) {
        return (fieldOffset - AccessEncoder.bytesEncodingOffset()) * Byte.SIZE;
    }
}
