package dev.transom;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the ranks' collective calls must have in common, and which rank made this one. Reusable; not thread-safe. */
final class Signature {
    static final int BYTES = 32;
    static final int NO_ROOT = -1;
    static final long VARYING = -1;

    private static final List<DataType> TYPES = List.of(DataType.values());
    private static final List<Op> OPS = List.of(Op.values());

    private static final int WHAT = 0;
    private static final int SIZE = 1;
    private static final int SIZES_DIGEST = 2;
    private static final int MEMBER = 3;

    private final long[] words = new long[BYTES / Long.BYTES];

    Signature set(Call call, int member, int root, long bytes) {
        words[WHAT] = (long) root << 32 | call.ordinal();
        words[SIZE] = bytes;
        words[SIZES_DIGEST] = 0;
        words[MEMBER] = member;
        return this;
    }

    void reducing(DataType type, Op op) {
        words[WHAT] |= (type.ordinal() + 1) << 8 | op.ordinal() << 16;
    }

    void varying(long @Nullable [] sizes) {
        for (int i = 0; sizes != null && i < sizes.length; i++) {
            words[SIZE] = VARYING;
            words[SIZES_DIGEST] = Long.rotateLeft((words[SIZES_DIGEST] + sizes[i] + 1) * 0x9E3779B97F4A7C15L, 29);
        }
    }

    void copyFrom(Signature other) {
        System.arraycopy(other.words, 0, words, 0, words.length);
    }

    void read(MemorySegment from, long offset) {
        for (int i = 0; i < words.length; i++) {
            words[i] = Blocks.load(from, offset + (long) i * Long.BYTES, Long.BYTES);
        }
    }

    void write(MemorySegment to, long offset) {
        for (int i = 0; i < words.length; i++) {
            Blocks.store(to, offset + (long) i * Long.BYTES, Long.BYTES, words[i]);
        }
    }

    /** Here and in {@link #matches}, the methods of {@code Arrays} would cost more than the few comparisons. */
    boolean precedes(Signature other) {
        int i = 0;
        while (i < MEMBER && words[i] == other.words[i]) {
            i++;
        }
        return words[i] < other.words[i];
    }

    boolean matches(Signature other) {
        return words[WHAT] == other.words[WHAT]
                && words[SIZE] == other.words[SIZE]
                && words[SIZES_DIGEST] == other.words[SIZES_DIGEST];
    }

    long member() {
        return words[MEMBER];
    }

    /** Such as "reduce of 64 bytes, SUM of LONG, root 2". */
    String call() {
        Call call = Call.ALL.get((byte) words[WHAT]);
        if (call == Call.BARRIER || call.creates()) {
            return call.method;
        }
        int type = (byte) (words[WHAT] >> 8);
        int root = (int) (words[WHAT] >> 32);
        String sizes = words[SIZES_DIGEST] == 0 ? "" : " with digest " + Long.toHexString(words[SIZES_DIGEST]);
        return call.method
                + (words[SIZE] == VARYING ? " of varying sizes" + sizes : " of " + words[SIZE] + " bytes")
                + (type == 0 ? "" : ", " + OPS.get((byte) (words[WHAT] >> 16)) + " of " + TYPES.get(type - 1))
                + (root == NO_ROOT ? "" : ", root " + root);
    }
}
