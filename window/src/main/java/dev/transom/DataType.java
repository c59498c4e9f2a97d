package dev.transom;

/** The elements of an accumulate or a reduction. A pair is a value followed by an index, with no padding. */
public enum DataType {
    /** A signed byte. */
    BYTE(1),
    /** A short. */
    SHORT(2),
    /** An int. */
    INT(4),
    /** A long. */
    LONG(8),
    /** A float. */
    FLOAT(4),
    /** A double. */
    DOUBLE(8),
    /** An int value and an int index. */
    INT_INT(8),
    /** A float value and an int index. */
    FLOAT_INT(8),
    /** A long value and a long index. */
    LONG_LONG(16),
    /** A double value and a long index. */
    DOUBLE_LONG(16);

    private final int byteSize;

    DataType(int byteSize) {
        this.byteSize = byteSize;
    }

    /** The size of one element, which is also the alignment that it needs in a window. */
    public int byteSize() {
        return byteSize;
    }

    /** Whether {@code op} can combine elements of this type. */
    public boolean supports(Op op) {
        int code = op.ordinal();
        if (code <= Op.MAX.ordinal()) {
            return ordinal() <= DOUBLE.ordinal();
        }
        if (code <= Op.LOGICAL_XOR.ordinal()) {
            return ordinal() <= LONG.ordinal();
        }
        return code >= Op.REPLACE.ordinal() || ordinal() >= INT_INT.ordinal();
    }
}
