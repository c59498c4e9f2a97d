package dev.transom.transport;

/** What a thread waits for. The {@code argument} lets one object serve many waits, so that none allocates. */
public interface Condition {
    /** Throws if it can never be met. Called without the engine's lock. */
    boolean isMet(long argument);

    /** What follows "waiting for" in a message. */
    String describe(long argument);

    /** Whether the waiting thread may run callbacks meanwhile. */
    default boolean allowsCallbacks() {
        return true;
    }
}
