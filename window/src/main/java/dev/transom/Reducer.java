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
        void combine(MemorySegment target, long targetOffset, MemorySegment source, long sourceOffset, int bytes);
    }

    private final DataType type;
    private final Op op;

    /** For any memory, and for native memory alone. Made on first use; a race only makes one twice. */
    private final @Nullable Loops[] loops = new Loops[2];

    private Reducer(DataType type, Op op) {
        this.type = type;
        this.op = op;
    }

    static Reducer of(DataType type, Op op) {
        return BY_TYPE_AND_OP[type.ordinal() * OPS + op.ordinal()];
    }

    /** Combines {@code bytes} of elements of {@code source} into those of {@code target}. */
    void combine(MemorySegment target, long targetOffset, MemorySegment source, long sourceOffset, int bytes) {
        if (op == Op.REPLACE) {
            Blocks.copy(source, sourceOffset, target, targetOffset, bytes);
        } else if (op != Op.NO_OP) {
            int variant = Blocks.isNative(target) && Blocks.isNative(source) ? 1 : 0;
            Loops chosen = loops[variant];
            if (chosen == null) {
                chosen = specialise(variant == 1);
                loops[variant] = chosen;
            }
            chosen.combine(target, targetOffset, source, sourceOffset, bytes);
        }
    }

    static void requireSupported(DataType type, Op op) {
        if (!type.supports(op)) {
            throw new IllegalArgumentException(op + " cannot combine elements of type " + type);
        }
    }

    /** Combines two ints, longs or doubles, given as their bits. */
    static long scalar(DataType type, Op op, long old, long given) {
        if (type != DataType.DOUBLE || op == Op.REPLACE || op == Op.NO_OP) {
            return integer(op, old, given);
        }
        return Double.doubleToRawLongBits(floating(op, Double.longBitsToDouble(old), Double.longBitsToDouble(given)));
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

    private static long truth(long value) {
        return (value | -value) >>> 63;
    }

    /**
     * Loads {@link ReducerLoops} once more, with its type and operator as constants. Each pair thus gets loops of its
     * own, which the JIT can vectorise, from source that is written once.
     */
    private Loops specialise(boolean nativeOnly) {
        try (InputStream template = requireNonNull(Reducer.class.getResourceAsStream("ReducerLoops.class"))) {
            return (Loops) MethodHandles.lookup()
                    .defineHiddenClassWithClassData(template.readAllBytes(), List.of(type, op, nativeOnly), true)
                    .lookupClass()
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("the loops for " + op + " on " + type + " could not be loaded", e);
        }
    }
}
