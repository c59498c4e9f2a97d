package dev.transom;

/** Whom a {@link Window#lock} keeps out. */
public enum LockMode {
    /** Keeps out exclusive holders. */
    SHARED,
    /** Keeps out every other holder. */
    EXCLUSIVE
}
