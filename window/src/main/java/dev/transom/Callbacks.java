package dev.transom;

import dev.transom.transport.Condition;
import dev.transom.transport.Mutex;
import java.lang.System.Logger.Level;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs a rank's callbacks one at a time, in order, with no lock held. Thread-safe.
 *
 * <p>Each gets a ticket when it is queued; as a {@link Condition} this is met once that ticket's callback has returned.
 * When no application thread is there to run them, a thread of their own does, so that a slow callback never keeps the
 * rank from serving its peers.
 */
final class Callbacks implements Condition.Plain {
    private static final System.Logger LOG = System.getLogger("dev.transom");

    /** Callbacks that keep queueing more must not keep a caller for ever. */
    private static final int MAX_LATECOMERS = 256;

    private final int rank;
    private final boolean background;
    private final Runnable onFinished;
    private final Mutex lock = new Mutex();

    private @Nullable Request<?> head;
    private @Nullable Request<?> tail;
    private @Nullable Thread standIn;
    private volatile long queued;
    private volatile long finished;
    private volatile boolean closed;

    /** Written under the lock. A thread reads it bare only to compare it with its own id, which cannot be stale. */
    private long dispatcherId;

    Callbacks(int rank, boolean background, Runnable onFinished) {
        this.rank = rank;
        this.background = background;
        this.onFinished = onFinished;
    }

    long add(Request<?> request) {
        lock.lock();
        if (tail == null) {
            head = request;
        } else {
            tail.next = request;
        }
        tail = request;
        long ticket = queued + 1;
        queued = ticket;
        lock.unlock();
        return ticket;
    }

    long lastTicket() {
        return queued;
    }

    boolean isDispatching() {
        return dispatcherId != 0 && dispatcherId == Thread.currentThread().threadId();
    }

    void requireOutside(String call) {
        if (isDispatching()) {
            throw new IllegalStateException(
                    call + " waits, which a callback must not do. Use a form that takes a request, or call it later");
        }
    }

    /** Runs what is queued, unless another call already does. Returns how many it ran. */
    int run() {
        return queued == finished ? 0 : runQueued();
    }

    /** Has what is queued run by the stand-in thread, if the rank has background threads. */
    void handOver() {
        if (queued == finished || !background) {
            return;
        }
        lock.lock();
        try {
            if (standIn == null) {
                standIn = Thread.ofPlatform()
                        .name("transom-callbacks-" + rank)
                        .daemon()
                        .start(this::standIn);
            }
            LockSupport.unpark(standIn);
        } finally {
            lock.unlock();
        }
    }

    /** Lets the stand-in thread end, and returns it. */
    @Nullable
    Thread close() {
        lock.lock();
        closed = true;
        Thread thread = standIn;
        LockSupport.unpark(thread);
        lock.unlock();
        return thread;
    }

    @Override
    public boolean isMet(long ticket) {
        return finished >= ticket;
    }

    @Override
    public String describe(long ticket) {
        return "a callback to return";
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the dispatcher writes.
    private int runQueued() {
        lock.lock();
        if (dispatcherId != 0) {
            lock.unlock();
            return 0;
        }
        dispatcherId = Thread.currentThread().threadId();
        long first = finished;
        long last = queued + MAX_LATECOMERS;
        for (Request<?> request; finished < last && (request = head) != null; ) {
            head = request.next;
            request.next = null;
            if (head == null) {
                tail = null;
            }
            lock.unlock();
            try {
                request.runCallback();
            } catch (Throwable thrown) {
                LOG.log(Level.ERROR, "A callback on rank " + rank + " threw", thrown);
            }
            finished = finished + 1;
            onFinished.run();
            lock.lock();
        }
        int ran = (int) (finished - first);
        dispatcherId = 0;
        lock.unlock();
        handOver();
        return ran;
    }

    private void standIn() {
        while (run() > 0 || !closed) {
            // A callback may have left the flag set, which would turn the sleep into a spin.
            Thread.interrupted();
            if (!closed) {
                LockSupport.park();
            }
        }
    }
}
