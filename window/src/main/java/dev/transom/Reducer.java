package dev.transom;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The arithmetic of every accumulate and reduction. Thread-safe.
 *
 * <p>Operators are told apart by identity, because the JIT folds such tests for a constant operator and does not fold a
 * switch.
 */
final class Reducer {
    private static final int OPS = Op.values().length;
    private static final Reducer[] BY_TYPE_AND_OP = Arrays.stream(DataType.values())
            .flatMap(type -> Arrays.stream(Op.values()).map(op -> new Reducer(type, op)))
            .toArray(Reducer[]::new);

    /** The loops for one type and operator. They have no state. */
    interface Loops {
        void combine(
                MemorySegment target,
                long targetOffset,
                long targetStride,
                MemorySegment source,
                long sourceOffset,
                long sourceStride,
                int blockBytes,
                long blocks);

        void combineEach(MemorySegment target, long[] pairs, int first, int count);

        void combineListed(
                MemorySegment target,
                long offset,
                long[] starts,
                int first,
                int count,
                int blockBytes,
                MemorySegment source,
                long sourceOffset);
    }

    private final DataType type;
    private final Op op;

    /** Made on first use; a race only makes them twice. */
    private @Nullable Loops loops;

    private Reducer(DataType type, Op op) {
        this.type = type;
        this.op = op;
    }

    static Reducer of(DataType type, Op op) {
        return BY_TYPE_AND_OP[type.ordinal() * OPS + op.ordinal()];
    }

    /** Combines {@code bytes} of elements of {@code source} into those of {@code target}. */
    void combine(MemorySegment target, long targetOffset, MemorySegment source, long sourceOffset, int bytes) {
        combine(target, targetOffset, 0, source, sourceOffset, 0, bytes, 1);
    }

    /** Combines equal blocks that lie at a constant stride on either side. */
    void combine(
            MemorySegment target,
            long targetOffset,
            long targetStride,
            MemorySegment source,
            long sourceOffset,
            long sourceStride,
            int blockBytes,
            long blocks) {
        if (op == Op.REPLACE) {
            Blocks.copy(source, sourceOffset, sourceStride, target, targetOffset, targetStride, blockBytes, blocks);
        } else if (op != Op.NO_OP) {
            loops().combine(target, targetOffset, targetStride, source, sourceOffset, sourceStride, blockBytes, blocks);
        }
    }

    /** Combines {@code count} ints, longs or doubles into {@code target}, given as pairs of offset and bits. */
    void combineEach(MemorySegment target, long[] pairs, int first, int count) {
        if (op != Op.NO_OP) {
            loops().combineEach(target, pairs, first, count);
        }
    }

    /** As {@link Blocks#scatter}, but combines. */
    void combineListed(
            MemorySegment target,
            long offset,
            long[] starts,
            int first,
            int count,
            int blockBytes,
            MemorySegment source,
            long sourceOffset) {
        if (op == Op.REPLACE) {
            Blocks.scatter(target, offset, starts, first, count, blockBytes, source, sourceOffset);
        } else if (op != Op.NO_OP) {
            loops().combineListed(target, offset, starts, first, count, blockBytes, source, sourceOffset);
        }
    }

    static void requireSupported(DataType type, Op op) {
        if (!type.supports(op)) {
            throw new IllegalArgumentException(op + " cannot combine elements of type " + type);
        }
    }

    /** Combines two ints, longs, floats or doubles, given as their bits. */
    static long scalar(DataType type, Op op, long old, long given) {
        if (type == DataType.LONG || type == DataType.INT || op == Op.REPLACE || op == Op.NO_OP) {
            return integer(op, old, given);
        }
        int bytes = type == DataType.DOUBLE ? Double.BYTES : Float.BYTES;
        double result = floating(op, valueOf(old, bytes), valueOf(given, bytes));
        return type == DataType.DOUBLE ? Double.doubleToRawLongBits(result) : Float.floatToRawIntBits((float) result);
    }

    /** The float or double that has these bits. */
    static double valueOf(long bits, int bytes) {
        return bytes == Double.BYTES ? Double.longBitsToDouble(bits) : Float.intBitsToFloat((int) bits);
    }

    /** {@link #integer} for up to 32 bits. Widened to long, only a sum would be vectorised. */
    static int narrow(Op op, int old, int given) {
        if (op == Op.MIN || op == Op.MAX) {
            return op == Op.MIN ? Math.min(old, given) : Math.max(old, given);
        } else if (op == Op.BIT_OR || op == Op.BIT_XOR) {
            return op == Op.BIT_OR ? old | given : old ^ given;
        } else if (op == Op.BIT_AND || op == Op.PRODUCT) {
            return op == Op.BIT_AND ? old & given : old * given;
        }
        return (int) integer(op, old, given);
    }

    /** Right for narrower integers too, once the result is cut to their width. */
    @SuppressWarnings("IfChainToSwitch")
    static long integer(Op op, long old, long given) {
        if (op == Op.SUM) {
            return old + given;
        } else if (op == Op.REPLACE) {
            return given;
        } else if (op == Op.NO_OP) {
            return old;
        } else if (op == Op.PRODUCT) {
            return old * given;
        } else if (op == Op.MIN) {
            return Math.min(old, given);
        } else if (op == Op.MAX) {
            return Math.max(old, given);
        } else if (op == Op.BIT_AND) {
            return old & given;
        } else if (op == Op.BIT_OR) {
            return old | given;
        } else if (op == Op.BIT_XOR) {
            return old ^ given;
        }
        return integer(
                op == Op.LOGICAL_AND ? Op.BIT_AND : op == Op.LOGICAL_OR ? Op.BIT_OR : Op.BIT_XOR,
                truth(old),
                truth(given));
    }

    /** Right for floats too: a double has enough digits for its rounding never to change theirs. */
    static double floating(Op op, double old, double given) {
        if (op == Op.SUM) {
            return old + given;
        } else if (op == Op.PRODUCT) {
            return old * given;
        }
        return op == Op.MIN ? Math.min(old, given) : Math.max(old, given);
    }

    /** Negative if the given value beats the old one, zero if the indexes must decide. */
    static int rankValues(Op op, long old, long given) {
        return op == Op.MIN_LOC ? Long.compare(given, old) : Long.compare(old, given);
    }

    /** As for integers. NaN beats everything, as it does in {@link Math#min} and {@link Math#max}. */
    static int rankValues(Op op, double old, double given) {
        return op == Op.MIN_LOC ? Double.compare(-old, -given) : Double.compare(old, given);
    }

    private Loops loops() {
        Loops made = loops;
        if (made == null) {
            made = specialise();
            loops = made;
        }
        return made;
    }

    private static long truth(long value) {
        return (value | -value) >>> 63;
    }

    /**
     * Loads {@link ReducerLoops} once more, with its type and operator as constants. Each pair thus gets loops of its
     * own, which the JIT can vectorise, from source that is written once.
     */
    private Loops specialise() {
        try (InputStream template = requireNonNull(Reducer.class.getResourceAsStream("ReducerLoops.class"))) {
            return (Loops) MethodHandles.lookup()
                    .defineHiddenClassWithClassData(template.readAllBytes(), List.of(type, op), true)
                    .lookupClass()
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("the loops for " + op + " on " + type + " could not be loaded", e);
        }
    }
}
