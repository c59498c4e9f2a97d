package dev.transom;

import org.jspecify.annotations.Nullable;

/**
 * A thread's scratch objects, which keep its calls free of allocation. Not thread-safe.
 *
 * <p>A call takes an object and gives it back when it is done with it. One that is interrupted leaves the object to
 * the engine, and a nested call finds none; either way the next call makes another.
 */
final class Caller {
    private static final ThreadLocal<Caller> CURRENT = ThreadLocal.withInitial(Caller::new);

    final ShapeCursor targetCursor = new ShapeCursor();
    final ShapeCursor localCursor = new ShapeCursor();

    final Spare<Request<?>> sending = new Spare<>();
    final Spare<Request<?>> fetching = new Spare<>();
    final Spare<WordWait> wordWait = new Spare<>();

    static Caller current() {
        return CURRENT.get();
    }

    static Request<?> take(Spare<Request<?>> spare) {
        Request<?> request = spare.take();
        return request != null ? request : Request.internal();
    }

    static final class Spare<T> {
        private @Nullable T object;

        @Nullable
        T take() {
            T taken = object;
            object = null;
            return taken;
        }

        void giveBack(T taken) {
            object = taken;
        }
    }
}
