package dev.transom;

import org.jspecify.annotations.Nullable;

/** The callback of a {@link Request}. */
@FunctionalInterface
public interface CompletionHandler<C extends @Nullable Object> {
    /**
     * Called exactly once for each use of the request, whether it succeeded or failed: see {@link Request#failure}.
     *
     * <p>A rank's callbacks never overlap or nest. They run on whichever thread makes progress, perhaps before the call
     * that took the request returns. A callback may reuse its request and issue operations; a call that waits throws
     * {@link IllegalStateException}. Whatever it throws is logged, and harms nothing else.
     */
    void onComplete(Request<C> request, C context);
}
