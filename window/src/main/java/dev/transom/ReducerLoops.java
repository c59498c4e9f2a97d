package dev.transom;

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
final class ReducerLoops extends Reducer {
    private static final DataType TYPE = parameter(DataType.class, 0);
    private static final Op OP = parameter(Op.class, 1);
    private static final int SIZE = TYPE.byteSize();

    @Override
    void combine(MemorySegment target, long targetOffset, MemorySegment source, long sourceOffset, int bytes) {
        if (OP == Op.REPLACE) {
            Blocks.copy(source, sourceOffset, target, targetOffset, bytes);
        } else if (OP != Op.NO_OP) {
            for (int i = 0, count = bytes / SIZE; i < count; i++) {
                combineOne(target, targetOffset + (long) i * SIZE, source, sourceOffset + (long) i * SIZE);
            }
        }
    }

    private static void combineOne(MemorySegment target, long at, MemorySegment source, long from) {
        if (TYPE == DataType.DOUBLE) {
            target.set(JAVA_DOUBLE_UNALIGNED, at, floating(OP, floatingAt(target, at), floatingAt(source, from)));
        } else if (TYPE == DataType.FLOAT) {
            target.set(
                    JAVA_FLOAT_UNALIGNED, at, (float) floating(OP, floatingAt(target, at), floatingAt(source, from)));
        } else if (OP == Op.MIN_LOC || OP == Op.MAX_LOC) {
            combinePair(target, at, source, from);
        } else {
            setInteger(target, at, integer(OP, integerAt(target, at), integerAt(source, from)));
        }
    }

    private static void combinePair(MemorySegment target, long at, MemorySegment source, long from) {
        int half = SIZE / 2;
        int order = TYPE == DataType.FLOAT_INT || TYPE == DataType.DOUBLE_LONG
                ? rankValues(OP, floatingAt(target, at), floatingAt(source, from))
                : rankValues(OP, integerAt(target, at), integerAt(source, from));
        if (order < 0 || (order == 0 && integerAt(source, from + half) < integerAt(target, at + half))) {
            setInteger(target, at, integerAt(source, from));
            setInteger(target, at + half, integerAt(source, from + half));
        }
    }

    private static double floatingAt(MemorySegment segment, long at) {
        return isWide() ? segment.get(JAVA_DOUBLE_UNALIGNED, at) : segment.get(JAVA_FLOAT_UNALIGNED, at);
    }

    private static long integerAt(MemorySegment segment, long at) {
        if (TYPE == DataType.BYTE) {
            return segment.get(JAVA_BYTE, at);
        } else if (TYPE == DataType.SHORT) {
            return segment.get(JAVA_SHORT_UNALIGNED, at);
        }
        return isWide() ? segment.get(JAVA_LONG_UNALIGNED, at) : segment.get(JAVA_INT_UNALIGNED, at);
    }

    private static void setInteger(MemorySegment segment, long at, long value) {
        if (TYPE == DataType.BYTE) {
            segment.set(JAVA_BYTE, at, (byte) value);
        } else if (TYPE == DataType.SHORT) {
            segment.set(JAVA_SHORT_UNALIGNED, at, (short) value);
        } else if (isWide()) {
            segment.set(JAVA_LONG_UNALIGNED, at, value);
        } else {
            segment.set(JAVA_INT_UNALIGNED, at, (int) value);
        }
    }

    /** Whether a value, or each half of a pair, has eight bytes. */
    private static boolean isWide() {
        return TYPE == DataType.LONG || TYPE == DataType.DOUBLE || SIZE > Long.BYTES;
    }

    private static <T> T parameter(Class<T> type, int index) {
        try {
            return MethodHandles.classDataAt(MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, type, index);
        } catch (IllegalAccessException e) {
            throw new LinkageError("a copy of the template cannot read its own parameters", e);
        }
    }
}
