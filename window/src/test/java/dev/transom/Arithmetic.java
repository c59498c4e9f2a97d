package dev.transom;

import static dev.transom.Segments.zeros;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemorySegment;
import java.util.function.IntUnaryOperator;

/** What each operator should give, in plain Java and with no code of the library's. */
final class Arithmetic {
    private static final long[] INTEGERS = {
        0,
        1,
        -1,
        2,
        100,
        256,
        1L << 32,
        Byte.MIN_VALUE,
        Byte.MAX_VALUE,
        Short.MIN_VALUE,
        Short.MAX_VALUE,
        Integer.MIN_VALUE,
        Integer.MAX_VALUE,
        Long.MIN_VALUE,
        Long.MAX_VALUE
    };
    private static final double[] REALS = {
        0.0,
        -0.0,
        1,
        -1,
        0.1,
        1.0 / 3,
        1e-8,
        Double.NaN,
        Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY,
        Double.MAX_VALUE,
        Double.MIN_VALUE,
        Float.MAX_VALUE,
        Float.MIN_VALUE,
        16_777_217
    };

    /** How many awkward values each type has. */
    static final int SAMPLES = INTEGERS.length;

    private Arithmetic() {}

    static boolean isLegal(DataType type, Op op) {
        return switch (op) {
            case REPLACE, NO_OP -> true;
            case MIN_LOC, MAX_LOC -> isPair(type);
            case SUM, PRODUCT, MIN, MAX -> !isPair(type);
            default -> !isPair(type) && !isReal(type);
        };
    }

    /** Elements that hold the given samples. A pair's index comes from {@code indexes}. */
    static MemorySegment samples(DataType type, int count, IntUnaryOperator sample, IntUnaryOperator indexes) {
        MemorySegment elements = zeros((long) count * type.byteSize());
        for (int i = 0; i < count; i++) {
            long at = (long) i * type.byteSize();
            if (isReal(type)) {
                setReal(elements, at, width(type), REALS[sample.applyAsInt(i)]);
            } else {
                setInteger(elements, at, width(type), INTEGERS[sample.applyAsInt(i)]);
            }
            if (isPair(type)) {
                setInteger(elements, at + width(type), width(type), indexes.applyAsInt(i));
            }
        }
        return elements;
    }

    static void combine(MemorySegment target, MemorySegment source, DataType type, Op op) {
        int width = width(type);
        for (long at = 0; at < source.byteSize() && op != Op.NO_OP; at += type.byteSize()) {
            if (op == Op.REPLACE || (isPair(type) && wins(source, target, at, type, op))) {
                MemorySegment.copy(source, at, target, at, type.byteSize());
            } else if (type == DataType.FLOAT) {
                setReal(target, at, width, floats(op, (float) real(target, at, width), (float)
                        real(source, at, width)));
            } else if (type == DataType.DOUBLE) {
                setReal(target, at, width, doubles(op, real(target, at, width), real(source, at, width)));
            } else if (!isPair(type)) {
                setInteger(target, at, width, integers(op, integer(target, at, width), integer(source, at, width)));
            }
        }
    }

    /** A copy in which every NaN has the same bits, since Java does not say which one an operation gives. */
    static MemorySegment canonical(MemorySegment elements, DataType type) {
        MemorySegment copy = zeros(elements.byteSize()).copyFrom(elements);
        for (long at = 0; isReal(type) && at < copy.byteSize(); at += type.byteSize()) {
            if (Double.isNaN(real(copy, at, width(type)))) {
                setReal(copy, at, width(type), Double.NaN);
            }
        }
        return copy;
    }

    private static boolean wins(MemorySegment given, MemorySegment old, long at, DataType type, Op op) {
        int width = width(type);
        Op pick = op == Op.MIN_LOC ? Op.MIN : Op.MAX;
        boolean equal;
        boolean picked;
        if (isReal(type)) {
            double value = real(given, at, width);
            equal = Double.compare(value, real(old, at, width)) == 0;
            picked = Double.compare(value, doubles(pick, real(old, at, width), value)) == 0;
        } else {
            long value = integer(given, at, width);
            equal = value == integer(old, at, width);
            picked = value == integers(pick, integer(old, at, width), value);
        }
        return equal ? integer(given, at + width, width) < integer(old, at + width, width) : picked;
    }

    private static long integers(Op op, long a, long b) {
        return switch (op) {
            case SUM -> a + b;
            case PRODUCT -> a * b;
            case MIN -> Math.min(a, b);
            case MAX -> Math.max(a, b);
            case BIT_AND -> a & b;
            case BIT_OR -> a | b;
            case BIT_XOR -> a ^ b;
            case LOGICAL_AND -> a != 0 && b != 0 ? 1 : 0;
            case LOGICAL_OR -> a != 0 || b != 0 ? 1 : 0;
            case LOGICAL_XOR -> (a != 0) != (b != 0) ? 1 : 0;
            default -> throw new AssertionError(op);
        };
    }

    private static float floats(Op op, float a, float b) {
        return op == Op.SUM ? a + b : op == Op.PRODUCT ? a * b : op == Op.MIN ? Math.min(a, b) : Math.max(a, b);
    }

    private static double doubles(Op op, double a, double b) {
        return op == Op.SUM ? a + b : op == Op.PRODUCT ? a * b : op == Op.MIN ? Math.min(a, b) : Math.max(a, b);
    }

    private static boolean isPair(DataType type) {
        return type.name().contains("_");
    }

    private static boolean isReal(DataType type) {
        return type.name().startsWith("FLOAT") || type.name().startsWith("DOUBLE");
    }

    private static int width(DataType type) {
        return isPair(type) ? type.byteSize() / 2 : type.byteSize();
    }

    private static long integer(MemorySegment segment, long at, int width) {
        return switch (width) {
            case 1 -> segment.get(JAVA_BYTE, at);
            case 2 -> segment.get(JAVA_SHORT, at);
            case 4 -> segment.get(JAVA_INT, at);
            default -> segment.get(JAVA_LONG, at);
        };
    }

    private static void setInteger(MemorySegment segment, long at, int width, long value) {
        switch (width) {
            case 1 -> segment.set(JAVA_BYTE, at, (byte) value);
            case 2 -> segment.set(JAVA_SHORT, at, (short) value);
            case 4 -> segment.set(JAVA_INT, at, (int) value);
            default -> segment.set(JAVA_LONG, at, value);
        }
    }

    private static double real(MemorySegment segment, long at, int width) {
        return width == Float.BYTES ? segment.get(JAVA_FLOAT, at) : segment.get(JAVA_DOUBLE, at);
    }

    private static void setReal(MemorySegment segment, long at, int width, double value) {
        if (width == Float.BYTES) {
            segment.set(JAVA_FLOAT, at, (float) value);
        } else {
            segment.set(JAVA_DOUBLE, at, value);
        }
    }
}
