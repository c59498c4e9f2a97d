package dev.transom;

import static dev.transom.Reducer.floating;
import static dev.transom.Reducer.integer;
import static dev.transom.Reducer.rankValues;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.constant.ConstantDescs;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;

/** The template of a {@link Reducer} for one type and operator. Only its copies are ever initialised. */
final class ReducerLoops implements Reducer.Loops {
    private static final DataType TYPE = parameter(DataType.class, 0);
    private static final Op OP = parameter(Op.class, 1);
    private static final boolean NATIVE_ONLY = parameter(Boolean.class, 2);
    private static final int SIZE = TYPE.byteSize();
    private static final int HALF = SIZE / 2;

    @Override
    @SuppressWarnings("IfChainToSwitch") // As in Reducer.
    public void combine(
            MemorySegment anyTarget, long targetOffset, MemorySegment anySource, long sourceOffset, int bytes) {
        MemorySegment target = NATIVE_ONLY ? Blocks.asNative(anyTarget) : anyTarget;
        MemorySegment source = NATIVE_ONLY ? Blocks.asNative(anySource) : anySource;
        // The accesses stand in the loop itself: helpers would be compiled first, and then be too big to inline.
        for (int i = 0, count = bytes / SIZE; i < count; i++) {
            long at = targetOffset + (long) i * SIZE;
            long from = sourceOffset + (long) i * SIZE;
            if (TYPE == DataType.LONG) {
                long old = target.get(JAVA_LONG_UNALIGNED, at);
                target.set(JAVA_LONG_UNALIGNED, at, integer(OP, old, source.get(JAVA_LONG_UNALIGNED, from)));
            } else if (TYPE == DataType.DOUBLE) {
                double old = target.get(JAVA_DOUBLE_UNALIGNED, at);
                target.set(JAVA_DOUBLE_UNALIGNED, at, floating(OP, old, source.get(JAVA_DOUBLE_UNALIGNED, from)));
            } else if (TYPE == DataType.INT) {
                int old = target.get(JAVA_INT_UNALIGNED, at);
                target.set(JAVA_INT_UNALIGNED, at, (int) integer(OP, old, source.get(JAVA_INT_UNALIGNED, from)));
            } else if (TYPE == DataType.FLOAT) {
                float old = target.get(JAVA_FLOAT_UNALIGNED, at);
                target.set(JAVA_FLOAT_UNALIGNED, at, (float) floating(OP, old, source.get(JAVA_FLOAT_UNALIGNED, from)));
            } else if (TYPE == DataType.SHORT) {
                short old = target.get(JAVA_SHORT_UNALIGNED, at);
                target.set(JAVA_SHORT_UNALIGNED, at, (short) integer(OP, old, source.get(JAVA_SHORT_UNALIGNED, from)));
            } else if (TYPE == DataType.BYTE) {
                target.set(JAVA_BYTE, at, (byte) integer(OP, target.get(JAVA_BYTE, at), source.get(JAVA_BYTE, from)));
            } else {
                combinePair(target, at, source, from);
            }
        }
    }

    private static void combinePair(MemorySegment target, long at, MemorySegment source, long from) {
        long old = Blocks.load(target, at, HALF);
        long given = Blocks.load(source, from, HALF);
        long givenIndex = Blocks.load(source, from + HALF, HALF);
        int order = TYPE == DataType.FLOAT_INT || TYPE == DataType.DOUBLE_LONG
                ? rankValues(OP, floatingOf(old), floatingOf(given))
                : rankValues(OP, old, given);
        if (order < 0 || (order == 0 && givenIndex < Blocks.load(target, at + HALF, HALF))) {
            Blocks.store(target, at, HALF, given);
            Blocks.store(target, at + HALF, HALF, givenIndex);
        }
    }

    private static double floatingOf(long bits) {
        return HALF == Long.BYTES ? Double.longBitsToDouble(bits) : Float.intBitsToFloat((int) bits);
    }

    private static <T> T parameter(Class<T> type, int index) {
        try {
            return MethodHandles.classDataAt(MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, type, index);
        } catch (IllegalAccessException e) {
            throw new LinkageError("a copy of the template cannot read its own parameters", e);
        }
    }
}
