package dev.transom;

/** Who sends, receives and runs callbacks while the application is outside the library. */
public enum Progress {
    /** A background thread, which sleeps until there is something to do. */
    AUTOMATIC,
    /** Nobody: everything happens in {@link Transom#poll} and in calls that wait. */
    MANUAL
}
