package dev.transom;

import static dev.transom.Reducer.floating;
import static dev.transom.Reducer.integer;
import static dev.transom.Reducer.narrow;
import static dev.transom.Reducer.rankValues;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.constant.ConstantDescs;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;

/**
 * The template of a {@link Reducer}'s loops for one type and operator. Only its copies are ever initialised.
 *
 * <p>The JIT vectorises no loop over two segments, since they might overlap. So long blocks pass through two arrays that
 * stay in the nearest cache, which is faster for every type but long, and also before the JIT has run.
 */
@SuppressWarnings("IfChainToSwitch") // As in Reducer.
final class ReducerLoops implements Reducer.Loops {
    private static final DataType TYPE = parameter(DataType.class, 0);
    private static final Op OP = parameter(Op.class, 1);
    private static final int SIZE = TYPE.byteSize();
    private static final int HALF = SIZE / 2;
    private static final boolean PAIRS = OP == Op.MIN_LOC || OP == Op.MAX_LOC;

    /** The JIT has no vector form of these, so they work on the lanes of a long: 0.2 GB/s became 20. */
    private static final boolean LANES = SIZE <= Short.BYTES && (OP == Op.MIN || OP == Op.MAX);

    private static final ValueLayout LAYOUT = switch (LANES ? DataType.LONG : TYPE) {
        case BYTE -> JAVA_BYTE;
        case SHORT -> JAVA_SHORT_UNALIGNED;
        case INT -> JAVA_INT_UNALIGNED;
        case FLOAT -> JAVA_FLOAT_UNALIGNED;
        case DOUBLE -> JAVA_DOUBLE_UNALIGNED;
        default -> JAVA_LONG_UNALIGNED;
    };

    private static final ValueLayout.OfLong WORD = JAVA_LONG_UNALIGNED;
    private static final int MIN_ARRAY_ELEMENTS = 24;
    private static final int UNIT = (int) LAYOUT.byteSize();
    private static final int ARRAY_UNITS = 8192 / UNIT;
    private static final ThreadLocal<Object[]> ARRAYS = new ThreadLocal<>();

    @Override
    public void combine(
            MemorySegment target,
            long targetOffset,
            long targetStride,
            MemorySegment source,
            long sourceOffset,
            long sourceStride,
            int blockBytes,
            long blocks) {
        int count = blockBytes / SIZE;
        // The fast loops take whole groups of up to eight.
        int fast = PAIRS || count < MIN_ARRAY_ELEMENTS ? 0 : count & -8;
        if (fast == 0 && blocks > count) {
            for (long within = 0; within < blockBytes; within += SIZE) {
                combineStrided(
                        target,
                        targetOffset + within,
                        targetStride,
                        source,
                        sourceOffset + within,
                        sourceStride,
                        blocks);
            }
            return;
        }
        for (long block = 0; block < blocks; block++) {
            long at = targetOffset + block * targetStride;
            long from = sourceOffset + block * sourceStride;
            if (fast > 0 && TYPE == DataType.LONG && Blocks.isNative(target) && Blocks.isNative(source)) {
                combineLongs(target, at, source, from, fast);
            } else if (fast > 0) {
                combineThroughArrays(target, at, source, from, fast * SIZE / UNIT);
            }
            for (int i = fast; i < count; i++) {
                combineOne(target, at + (long) i * SIZE, source, from + (long) i * SIZE);
            }
        }
    }

    @Override
    public void combineEach(MemorySegment target, long[] pairs, int first, int count) {
        for (int i = 0; i < count; i++) {
            long at = pairs[first + 2 * i];
            Blocks.store(
                    target,
                    at,
                    SIZE,
                    Reducer.scalar(TYPE, OP, Blocks.load(target, at, SIZE), pairs[first + 2 * i + 1]));
        }
    }

    @Override
    public void combineListed(
            MemorySegment target,
            long offset,
            long[] starts,
            int first,
            int count,
            int blockBytes,
            MemorySegment source,
            long sourceOffset) {
        // The long loop is the inner one. The blocks do not overlap, so their order does not matter.
        for (int within = 0; within < blockBytes; within += SIZE) {
            for (int i = 0; i < count; i++) {
                long from = sourceOffset + within + (long) i * blockBytes;
                combineOne(target, offset + within + starts[first + i], source, from);
            }
        }
    }

    /** One element of each block: entering a loop for each short block would cost four times the work. */
    private static void combineStrided(
            MemorySegment target,
            long at,
            long targetStride,
            MemorySegment source,
            long from,
            long sourceStride,
            long blocks) {
        for (long block = 0; block < blocks; block++) {
            combineOne(target, at + block * targetStride, source, from + block * sourceStride);
        }
    }

    /** With four loads before their stores, it is as fast as a copy; one at a time, a quarter slower. */
    private static void combineLongs(MemorySegment anyTarget, long at, MemorySegment anySource, long from, int count) {
        MemorySegment target = Blocks.asNative(anyTarget);
        MemorySegment source = Blocks.asNative(anySource);
        for (int i = 0; i < count; i += 4) {
            long to = at + (long) i * SIZE;
            long given = from + (long) i * SIZE;
            long a = integer(OP, target.get(WORD, to), source.get(WORD, given));
            long b = integer(OP, target.get(WORD, to + 8), source.get(WORD, given + 8));
            long c = integer(OP, target.get(WORD, to + 16), source.get(WORD, given + 16));
            long d = integer(OP, target.get(WORD, to + 24), source.get(WORD, given + 24));
            target.set(WORD, to, a);
            target.set(WORD, to + 8, b);
            target.set(WORD, to + 16, c);
            target.set(WORD, to + 24, d);
        }
    }

    private static void combineThroughArrays(
            MemorySegment target, long at, MemorySegment source, long from, int count) {
        Object[] arrays = ARRAYS.get();
        if (arrays == null) {
            arrays = (Object[]) Array.newInstance(LAYOUT.carrier(), 2, ARRAY_UNITS);
            ARRAYS.set(arrays);
        }
        for (int done = 0; done < count; done += ARRAY_UNITS) {
            int length = Math.min(count - done, ARRAY_UNITS);
            MemorySegment.copy(target, LAYOUT, at + (long) done * UNIT, arrays[0], 0, length);
            MemorySegment.copy(source, LAYOUT, from + (long) done * UNIT, arrays[1], 0, length);
            combineArrays(arrays[0], arrays[1], length);
            MemorySegment.copy(arrays[0], 0, target, LAYOUT, at + (long) done * UNIT, length);
        }
    }

    private static void combineArrays(Object old, Object given, int length) {
        for (int i = 0; i < length; i++) {
            if (LANES) {
                ((long[]) old)[i] = extremeLanes(((long[]) old)[i], ((long[]) given)[i]);
            } else if (TYPE == DataType.LONG) {
                ((long[]) old)[i] = integer(OP, ((long[]) old)[i], ((long[]) given)[i]);
            } else if (TYPE == DataType.DOUBLE) {
                ((double[]) old)[i] = floating(OP, ((double[]) old)[i], ((double[]) given)[i]);
            } else if (TYPE == DataType.FLOAT) {
                ((float[]) old)[i] = (float) floating(OP, ((float[]) old)[i], ((float[]) given)[i]);
            } else if (TYPE == DataType.INT) {
                ((int[]) old)[i] = narrow(OP, ((int[]) old)[i], ((int[]) given)[i]);
            } else if (TYPE == DataType.SHORT) {
                ((short[]) old)[i] = (short) narrow(OP, ((short[]) old)[i], ((short[]) given)[i]);
            } else {
                ((byte[]) old)[i] = (byte) narrow(OP, ((byte[]) old)[i], ((byte[]) given)[i]);
            }
        }
    }

    private static long extremeLanes(long a, long b) {
        long signs = SIZE == Byte.BYTES ? 0x8080808080808080L : 0x8000800080008000L;
        // A lane's sign bit is set where a >= b: by the other bits if their signs agree, and else if b is negative.
        long notLess = ((((a | signs) - (b & ~signs)) & ~(a ^ b)) | (~a & b)) & signs;
        long mask = (notLess << 1) - (notLess >>> (SIZE * Byte.SIZE - 1));
        return (OP == Op.MAX ? b : a) ^ ((a ^ b) & mask);
    }

    private static void combineOne(MemorySegment target, long at, MemorySegment source, long from) {
        if (PAIRS) {
            combinePair(target, at, source, from);
        } else if (TYPE == DataType.BYTE) {
            target.set(JAVA_BYTE, at, (byte) narrow(OP, target.get(JAVA_BYTE, at), source.get(JAVA_BYTE, from)));
        } else if (TYPE == DataType.SHORT) {
            short old = target.get(JAVA_SHORT_UNALIGNED, at);
            target.set(JAVA_SHORT_UNALIGNED, at, (short) narrow(OP, old, source.get(JAVA_SHORT_UNALIGNED, from)));
        } else {
            long old = Blocks.load(target, at, SIZE);
            Blocks.store(target, at, SIZE, Reducer.scalar(TYPE, OP, old, Blocks.load(source, from, SIZE)));
        }
    }

    private static void combinePair(MemorySegment target, long at, MemorySegment source, long from) {
        long old = Blocks.load(target, at, HALF);
        long given = Blocks.load(source, from, HALF);
        long givenIndex = Blocks.load(source, from + HALF, HALF);
        int order = TYPE == DataType.FLOAT_INT || TYPE == DataType.DOUBLE_LONG
                ? rankValues(OP, Reducer.valueOf(old, HALF), Reducer.valueOf(given, HALF))
                : rankValues(OP, old, given);
        if (order < 0 || (order == 0 && givenIndex < Blocks.load(target, at + HALF, HALF))) {
            Blocks.store(target, at, HALF, given);
            Blocks.store(target, at + HALF, HALF, givenIndex);
        }
    }

    private static <T> T parameter(Class<T> type, int index) {
        try {
            return MethodHandles.classDataAt(MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, type, index);
        } catch (IllegalAccessException e) {
            throw new LinkageError("a copy of the template cannot read its own parameters", e);
        }
    }
}
