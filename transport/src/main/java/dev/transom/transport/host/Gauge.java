package dev.transom.transport.host;

/** A number that a rank shows in its {@link LiveCounters}. Its ordinal is the counter's id and type. */
public enum Gauge {
    RANK,
    RANKS,
    PROCESS,
    /** When the others were last published, in milliseconds of the wall clock. */
    PUBLISHED_AT,
    OPERATIONS_SENT,
    BYTES_SENT,
    RETRANSMITS,
    FRAMES_HELD_BACK,
    OPERATIONS_HELD_BACK,
    /** This and the next are negative unless calls are counted. */
    CALLS,
    CALL_BYTES
}
