package dev.transom;

/**
 * One call of a layer that is built on Transom, from {@link Transom#scope}. A {@link CallListener} sees it as a call,
 * and as the {@link CallEvent#scope} of the calls that it causes: those that its thread makes until it closes, and those
 * made by the callbacks of their requests, however late. Scopes nest; the 32nd gets the calls of any deeper.
 */
public interface Scope extends AutoCloseable {
    /** Ends the scope. Call it on the thread that opened it. A second call does nothing. */
    @Override
    void close();
}
