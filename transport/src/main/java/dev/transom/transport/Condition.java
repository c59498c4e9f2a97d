package dev.transom.transport;

/** What a thread waits for. The {@code argument} lets one object serve many waits, so that none allocates. */
public interface Condition {
    /** Throws if it can never be met. Called without the engine's lock. */
    boolean isMet(long argument);

    /**
     * Whether it is worth waking the thread that sleeps on this, now that something has happened. Called on any thread,
     * with the engine's lock. To throw is to say yes.
     */
    default boolean mayBeMet(long argument) {
        return true;
    }

    /** What follows "waiting for" in a message. */
    String describe(long argument);

    /** Whether the waiting thread may run callbacks meanwhile. */
    default boolean allowsCallbacks() {
        return true;
    }

    /** One whose {@link #isMet} only reads, takes no lock, and gives every thread the same answer. */
    interface Plain extends Condition {
        @Override
        default boolean mayBeMet(long argument) {
            return isMet(argument);
        }
    }
}
