package dev.transom.io;

/** How a {@link ParallelFile} is opened. */
public enum FileMode {
    /** For reading only. The file must exist. */
    READ,
    /** For reading and writing. A file that exists keeps its bytes, and a missing one is created. */
    UPDATE,
    /** For reading and writing. A file that exists is emptied, and a missing one is created. */
    CREATE
}
