package dev.transom.tools.observe.profile;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.DataFormatException;
import org.HdrHistogram.Histogram;

/** The sums of one row of a profile. Not thread-safe. */
final class Tally {
    private static final int DIGITS = 2;

    private final Histogram latenciesNs = new Histogram(DIGITS);
    long calls;
    long bytes;
    long ownNs;
    long longestNs;

    void recordLatency(long ns) {
        latenciesNs.recordValue(ns);
        longestNs = Math.max(longestNs, ns);
    }

    /** Up to 1% too high. */
    long percentileNs(double percent) {
        return Math.min(latenciesNs.getValueAtPercentile(percent), longestNs);
    }

    void add(Tally other) {
        calls += other.calls;
        latenciesNs.add(other.latenciesNs);
        longestNs = Math.max(longestNs, other.longestNs);
        charge(other);
    }

    /** Takes on the cost of calls that these caused, without counting them. */
    void charge(Tally inner) {
        bytes += inner.bytes;
        ownNs += inner.ownNs;
    }

    void write(DataOutput out) throws IOException {
        out.writeLong(calls);
        out.writeLong(bytes);
        out.writeLong(ownNs);
        out.writeLong(longestNs);
        ByteBuffer encoded = ByteBuffer.allocate(latenciesNs.getNeededByteBufferCapacity());
        int length = latenciesNs.encodeIntoCompressedByteBuffer(encoded);
        out.writeInt(length);
        out.write(encoded.array(), 0, length);
    }

    static Tally read(DataInput in) throws IOException {
        Tally tally = new Tally();
        tally.calls = in.readLong();
        tally.bytes = in.readLong();
        tally.ownNs = in.readLong();
        tally.longestNs = in.readLong();
        byte[] encoded = new byte[in.readInt()];
        in.readFully(encoded);
        try {
            tally.latenciesNs.add(Histogram.decodeFromCompressedByteBuffer(ByteBuffer.wrap(encoded), 0));
        } catch (DataFormatException e) {
            throw new IOException("a rank's profile is damaged", e);
        }
        return tally;
    }
}
