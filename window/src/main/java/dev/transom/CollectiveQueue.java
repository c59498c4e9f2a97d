package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Condition;
import dev.transom.transport.Mutex;
import dev.transom.transport.Waiting;
import dev.transom.transport.host.Departure;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Carries out a communicator's collectives, one after the other. No step waits, and whichever thread runs the duty cycle
 * takes the next, so a collective with a request needs no further call. Needs the engine's lock, except where stated.
 */
final class CollectiveQueue implements Rank.Watcher, Condition.Plain {
    private enum Stage {
        NEW,
        AGREEING,
        MOVING
    }

    /** A long collective gives the engine's lock back this often. */
    private static final int MAX_STEPS_PER_CYCLE = 32;

    private final boolean isPrompt;
    private final Group group;
    private final Rank rank;
    private final Mutex lock;
    private final Mailbox mailbox;
    private final Exchange exchange;
    private final Agreement agreement;
    private final ArrayDeque<Collective> queue = new ArrayDeque<>();

    private Stage stage = Stage.NEW;
    private int step;
    private long submitted;
    private volatile long finished;
    private @Nullable TransomException broken;

    CollectiveQueue(Control control) {
        isPrompt = control.isPrompt;
        group = control.group;
        rank = group.rank;
        lock = rank.engine.lock;
        mailbox = new Mailbox(control);
        exchange = new Exchange(mailbox);
        agreement = new Agreement(group);
    }

    /** Thread-safe. Completes {@code request} when the collective ends. */
    void start(Collective collective, Request<?> request) {
        request.begin(rank);
        request.operation.route = null;
        collective.request = request;
        submit(collective);
        rank.callbacks.run();
    }

    /** Thread-safe. Waits until the collective ends, and throws if it failed. */
    void run(Collective collective, boolean interruptible) {
        long number = submit(collective);
        try {
            rank.awaitOthers(this, number, interruptible);
        } catch (Interruption e) {
            if (detach(collective, number)) {
                throw e;
            }
            // Every rank has arrived, and the data is moving through the caller's buffers.
            rank.await(this, number, Waiting.FOREVER, false);
        }
        TransomException failure = collective.failure;
        if (failure instanceof PeerFailedException peer) {
            throw new PeerFailedException(peer.rank(), String.valueOf(peer.getMessage()));
        } else if (failure != null) {
            throw new TransomException(String.valueOf(failure.getMessage()), failure.getCause());
        }
    }

    /** Fails all collectives, present and future, and tells the other ranks not to wait for this one. */
    void abort(TransomException cause) {
        if (broken == null) {
            broken = cause;
            mailbox.desert(cause instanceof PeerFailedException peer ? peer.rank() : group.culprit(), !queue.isEmpty());
        }
        while (!queue.isEmpty()) {
            finish(broken);
        }
    }

    @Override
    public boolean isMet(long number) {
        return finished >= number;
    }

    @Override
    public String describe(long number) {
        lock.lock();
        try {
            Collective current = queue.peek();
            return current == null
                    ? "a collective call"
                    : current.signature.call() + ": for rank " + group.at(exchange.awaitedDistance())
                            + " or a rank that it waits for";
        } finally {
            lock.unlock();
        }
    }

    @Override
    public boolean isIdle() {
        return queue.isEmpty();
    }

    @Override
    public boolean waitsFor(Thread thread) {
        Collective current = queue.peek();
        return current != null && thread.equals(current.owner);
    }

    @Override
    public int advance() {
        int steps = 0;
        try {
            for (Collective current;
                    steps < MAX_STEPS_PER_CYCLE && (current = queue.peek()) != null && step(current); ) {
                steps++;
            }
        } catch (TransomException e) {
            abort(e);
            steps++;
        } catch (IllegalStateException | OutOfMemoryError e) {
            abort(new TransomException("a collective call could not go on: " + e, e));
            steps++;
        }
        return steps;
    }

    private long submit(Collective collective) {
        collective.failure = null;
        if (Checks.isConfined(collective.source) || Checks.isConfined(collective.result)) {
            collective.owner = Thread.currentThread();
        }
        lock.lock();
        try {
            queue.add(collective);
            long number = ++submitted;
            if (broken != null) {
                finish(broken);
            } else if (collective.request == null) {
                rank.watch(this, isPrompt && queue.size() == 1 && collective.inlineBytes() != Collective.NOT_INLINE);
            } else {
                rank.watch(this, false);
                rank.engine.wakeSleeper();
            }
            return number;
        } finally {
            lock.unlock();
        }
    }

    private boolean detach(Collective collective, long number) {
        lock.lock();
        try {
            if (isMet(number) || (collective.equals(queue.peek()) && stage == Stage.MOVING)) {
                return false;
            }
            collective.detach();
            rank.engine.wakeSleeper();
            return true;
        } finally {
            lock.unlock();
        }
    }

    private boolean step(Collective current) {
        if (current.owner != null && !current.owner.equals(Thread.currentThread())) {
            if (!current.owner.isAlive()) {
                throw Rejections.orphaned(current.owner);
            }
            return false;
        } else if (stage == Stage.NEW) {
            begin(current);
        } else if (!exchange.isDone()) {
            return exchange.advance();
        } else if (stage == Stage.MOVING) {
            if (!current.plan(step++, exchange)) {
                finish(current.failure);
            }
        } else if (!agreement.plan(step++, exchange)) {
            onAgreementEnd(current);
        }
        return true;
    }

    private void begin(Collective current) {
        Departure failed = group.firstFailure();
        if (failed != null) {
            throw Rank.peerFailed(failed);
        }
        long inlineBytes = Math.max(0, current.inlineBytes());
        Blocks.copy(current.source, 0, agreement.slots, 0, Math.min(inlineBytes, current.source.byteSize()));
        agreement.begin(current.signature, inlineBytes);
        stage = Stage.AGREEING;
        step = 0;
    }

    private void onAgreementEnd(Collective current) {
        TransomException mismatch = agreement.mismatch();
        if (mismatch != null) {
            finish(mismatch);
        } else if (current.inlineBytes() != Collective.NOT_INLINE) {
            current.conclude(agreement);
            finish(null);
        } else {
            stage = Stage.MOVING;
            step = 0;
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the holder of the engine's lock writes.
    private void finish(@Nullable TransomException failure) {
        Collective ended = requireNonNull(queue.poll());
        Request<?> request = ended.request;
        stage = Stage.NEW;
        exchange.on(0);
        ended.release();
        ended.failure = failure;
        finished = finished + 1;
        if (request != null) {
            request.complete(failure);
        }
    }
}
