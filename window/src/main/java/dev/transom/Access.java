package dev.transom;

/** What other ranks may do to a rank's memory. */
public enum Access {
    /** Every operation. */
    READ_WRITE,
    /** Gets, and fetches with {@link Op#NO_OP}. A write throws {@link IllegalArgumentException} at the call. */
    READ_ONLY
}
