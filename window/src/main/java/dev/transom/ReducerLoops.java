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
    private static final ValueLayout LAYOUT = switch (TYPE) {
        case BYTE -> JAVA_BYTE;
        case SHORT -> JAVA_SHORT_UNALIGNED;
        case INT -> JAVA_INT_UNALIGNED;
        case FLOAT -> JAVA_FLOAT_UNALIGNED;
        case DOUBLE -> JAVA_DOUBLE_UNALIGNED;
        default -> JAVA_LONG_UNALIGNED;
    };

    private static final int MIN_ARRAY_ELEMENTS = 24;
    private static final int ARRAY_ELEMENTS = 4096 / SIZE;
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
        for (long block = 0; block < blocks; block++) {
            long at = targetOffset + block * targetStride;
            long from = sourceOffset + block * sourceStride;
            if (PAIRS || count < MIN_ARRAY_ELEMENTS) {
                for (int i = 0; i < count; i++) {
                    combineOne(target, at + (long) i * SIZE, source, from + (long) i * SIZE);
                }
            } else if (TYPE == DataType.LONG && Blocks.isNative(target) && Blocks.isNative(source)) {
                combineLongs(target, at, source, from, count);
            } else {
                combineThroughArrays(target, at, source, from, count);
            }
        }
    }

    private static void combineLongs(MemorySegment anyTarget, long at, MemorySegment anySource, long from, int count) {
        MemorySegment target = Blocks.asNative(anyTarget);
        MemorySegment source = Blocks.asNative(anySource);
        for (int i = 0; i < count; i++) {
            long old = target.get(JAVA_LONG_UNALIGNED, at + (long) i * SIZE);
            long given = source.get(JAVA_LONG_UNALIGNED, from + (long) i * SIZE);
            target.set(JAVA_LONG_UNALIGNED, at + (long) i * SIZE, integer(OP, old, given));
        }
    }

    private static void combineThroughArrays(
            MemorySegment target, long at, MemorySegment source, long from, int count) {
        Object[] arrays = ARRAYS.get();
        if (arrays == null) {
            arrays = (Object[]) Array.newInstance(LAYOUT.carrier(), 2, ARRAY_ELEMENTS);
            ARRAYS.set(arrays);
        }
        for (int done = 0; done < count; done += ARRAY_ELEMENTS) {
            int length = Math.min(count - done, ARRAY_ELEMENTS);
            MemorySegment.copy(target, LAYOUT, at + (long) done * SIZE, arrays[0], 0, length);
            MemorySegment.copy(source, LAYOUT, from + (long) done * SIZE, arrays[1], 0, length);
            combineArrays(arrays[0], arrays[1], length);
            MemorySegment.copy(arrays[0], 0, target, LAYOUT, at + (long) done * SIZE, length);
        }
    }

    private static void combineArrays(Object old, Object given, int length) {
        for (int i = 0; i < length; i++) {
            if (TYPE == DataType.LONG) {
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
