package dev.transom;

/**
 * Sees every call that a rank makes on its windows, communicators and requests. Add one with {@link
 * Config.Builder#listener}, or as a {@link java.util.ServiceLoader} provider, of which each rank gets its own instance.
 * A rank without a listener pays nothing for this.
 *
 * <p>Any thread may call a listener, several at once, and with a lock of the library held. So it must be thread-safe
 * and quick, and must not call Transom. What it throws is logged and harms nothing else.
 */
@FunctionalInterface
public interface CallListener {
    /** On the calling thread, before the call does anything. Its arguments have not been checked yet. */
    default void onStart(CallEvent call) {}

    /** On the calling thread, when the call returns or throws, or the scope closes. */
    void onEnd(CallEvent call);

    /** When the request of a call completes, before its callback runs. That may be before {@link #onEnd}. */
    default void onComplete(CallEvent call) {}
}
