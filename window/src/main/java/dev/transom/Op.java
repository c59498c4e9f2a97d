package dev.transom;

/** How an accumulate or a reduction combines two elements. Arithmetic is Java's, overflow and NaN included. */
public enum Op {
    /** For numbers. */
    SUM,
    /** For numbers. */
    PRODUCT,
    /** For numbers, as {@link Math#min}. */
    MIN,
    /** For numbers, as {@link Math#max}. */
    MAX,
    /** For integers. */
    BIT_AND,
    /** For integers. */
    BIT_OR,
    /** For integers. */
    BIT_XOR,
    /** For integers: 1 if neither is zero, else 0. */
    LOGICAL_AND,
    /** For integers: 1 if either is not zero, else 0. */
    LOGICAL_OR,
    /** For integers: 1 if exactly one is not zero, else 0. */
    LOGICAL_XOR,
    /** For pairs: the one whose value {@link Math#min} picks; of equal values, the one with the lower index. */
    MIN_LOC,
    /** For pairs: the one whose value {@link Math#max} picks; of equal values, the one with the lower index. */
    MAX_LOC,
    /** For any type, but not in a reduction: the new element. */
    REPLACE,
    /** For any type, but not in a reduction: the old element. */
    NO_OP
}
