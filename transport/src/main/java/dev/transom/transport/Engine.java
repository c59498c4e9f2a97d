package dev.transom.transport;

import dev.transom.transport.host.Departure;
import dev.transom.transport.host.Gauge;
import dev.transom.transport.host.LiveCounters;
import java.lang.System.Logger.Level;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A rank's duty cycle, and the one lock that covers it. Thread-safe, except where a method needs that lock.
 *
 * <p>Whichever thread waits runs the cycle ({@link Waiting}); when none does, the {@link ProgressThread} takes over.
 */
public final class Engine implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("dev.transom");

    /** The layer above. Called with the engine's lock, except where stated. */
    public interface Client {
        /** Throws {@link MalformedFrameException} for a record that breaks the protocol. */
        void onRecord(int rank, int templateId, Frame frame, int offset, int length);

        /** A hint, before a long frame's records: the first is small, and the others up to {@code end} are likely alike. */
        default void onBatch(int rank, int templateId, Frame frame, int offset, int recordBytes, int end) {}

        void onFrameEnd(int rank);

        /** The departure is of {@code rank}, or of this rank if that is what cuts it off. */
        void onDeparture(int rank, Departure departure);

        /** Does its share of a cycle, and returns how much that was. */
        int doWork();

        /** Called about twenty times a second. */
        void onTick();

        /** Whether {@link #doWork} is waiting for a signal in shared memory. */
        boolean isWatching();

        /** Whether {@link #doWork} has something that only that thread can do. */
        default boolean hasWorkFor(Thread thread) {
            return false;
        }

        /** Called on an application thread, without the lock. Returns how many callbacks it ran. */
        int runCallbacks();

        /** Called, with or without the lock, on a thread that must not run the application's code now. */
        void handOverCallbacks();
    }

    public final Mutex lock = new Mutex();

    private final Seat seat;
    private final Network network;
    private final Client client;
    private final Links links;
    private final Membership membership;
    private final FailureDetector detector;
    private final Inbox inbox;
    private final Waiting waiting;
    private final @Nullable ProgressThread progressThread;

    private int seenVersion;
    private boolean sleeping;
    private boolean gathering;
    private volatile boolean closed;

    public Engine(Seat seat, Client client) {
        this.seat = seat;
        this.client = client;
        network = seat.network();
        links = new Links(seat.ranks(), network, seat.firstSequence(), this::wakeSleeper);
        membership = new Membership(seat, links, client);
        detector = new FailureDetector(seat, membership);
        inbox = new Inbox(seat, membership, client);
        progressThread = seat.background() ? new ProgressThread(this, seat, client) : null;
        waiting = new Waiting(this, seat, client, progressThread);
    }

    /** Starts serving. The client must be ready for records. */
    public void start() {
        lock.lock();
        try {
            membership.start();
            publishCounters();
        } finally {
            lock.unlock();
        }
        if (progressThread != null) {
            progressThread.start();
        }
    }

    public Seat seat() {
        return seat;
    }

    public Membership membership() {
        return membership;
    }

    public Waiting waiting() {
        return waiting;
    }

    public boolean isClosed() {
        return closed;
    }

    /** Needs the lock. Gets ready for messages from ranks that so far only shared memory with this one. */
    public void startNetwork() {
        network.start();
    }

    /** Needs the lock. Throws {@link TransportException} if the link cannot be opened. */
    public Link linkTo(int rank) {
        return links.to(rank);
    }

    /** Wakes the threads of {@code rank}, on this host, after a signal has been stored and fenced. */
    public void ring(int rank) {
        seat.host().ring(rank);
    }

    /** Needs the lock. Makes sure that a cycle runs soon. */
    public void wakeSleeper() {
        if (sleeping) {
            sleeping = false;
            network.wake();
        }
    }

    /** Needs the lock. As {@link #wakeSleeper}, but leaves the caller a moment to add to what it has begun to gather. */
    public void onGathering() {
        gathering |= sleeping;
        wakeSleeper();
    }

    /** For a thread that is held up, perhaps in mid-cycle: keeps the other ranks from taking this one for dead. */
    public void showLife() {
        seat.host().ownPage().beat();
        if (lock.isHeldByCurrentThread() && !closed) {
            network.keepAlive();
        }
    }

    /** Runs a cycle and the callbacks that are due, and returns how much work that was. */
    public int poll() {
        long nowNs = network.nanoTime();
        waiting.onCallerActive(nowNs);
        return tryCycle(nowNs) + client.runCallbacks();
    }

    /**
     * Needs the lock. For a caller that streams operations and never waits: it sends its batch and serves as many of its
     * peers', which spares the progress thread from competing with it for the lock and the core.
     */
    public void serveBetweenBatches() {
        long nowNs = network.nanoTime();
        waiting.onCallerActive(nowNs);
        if (cycle(nowNs) > 0) {
            cycle(nowNs);
            client.handOverCallbacks();
        }
    }

    /** Runs a cycle, unless another thread holds the lock. */
    int tryCycle(long nowNs) {
        if (!lock.tryLock()) {
            return 0;
        }
        try {
            return cycle(nowNs);
        } finally {
            lock.unlock();
        }
    }

    /** Runs a cycle and, if that leaves nothing to do, sleeps on the sockets. One thread at a time may call it. */
    int cycleOrSleep(long limitNs) {
        long sleepNs;
        lock.lock();
        try {
            if (client.isWatching() || waiting.hasSleepers()) {
                waiting.armDoorbell();
            }
            long nowNs = network.nanoTime();
            int work = cycle(nowNs);
            if (work > 0) {
                waiting.onBackgroundWork();
            }
            sleepNs = Math.min(limitNs, Math.min(network.quietNs(nowNs), detector.quietNs(nowNs)));
            if (work > 0 || sleepNs <= 0 || closed) {
                return work;
            }
            sleeping = true;
        } finally {
            lock.unlock();
        }
        network.sleep(sleepNs);
        lock.lock();
        sleeping = false;
        if (progressThread != null && (gathering || links.hasOpenBatch())) {
            progressThread.onBatchBegun();
        }
        gathering = false;
        lock.unlock();
        return 0;
    }

    /** Needs the lock. */
    int cycle(long nowNs) {
        if (closed) {
            return 0;
        }
        int work = 0;
        try {
            work += links.drain();
            work += network.poll(nowNs, inbox);
            work += client.doWork();
            if (detector.poll(nowNs)) {
                client.onTick();
                waiting.onTick();
                publishCounters();
            }
            work += links.drain();
        } catch (RuntimeException | OutOfMemoryError e) {
            failSelf(e);
        }
        int news = membership.version() - seenVersion;
        seenVersion += news;
        waiting.onCycle(work, news > 0);
        return work + news;
    }

    private void publishCounters() {
        LiveCounters counters = seat.host().counters();
        counters.set(Gauge.RANK, seat.rank());
        counters.set(Gauge.RANKS, seat.ranks());
        counters.set(Gauge.BYTES_SENT, links.bytesSent);
        counters.set(Gauge.FRAMES_HELD_BACK, links.framesHeldBack);
        counters.set(Gauge.RETRANSMITS, network.retransmits());
        counters.set(Gauge.PUBLISHED_AT, System.currentTimeMillis());
    }

    /** Needs the lock. A rank that may have lost part of a stream cannot go on. */
    public void failSelf(Throwable cause) {
        if (!membership.hasFailed(seat.rank())) {
            LOG.log(Level.ERROR, "Rank " + seat.rank() + " cannot go on", cause);
            try {
                membership.declareFailed(seat.rank(), "cannot go on: " + cause);
            } catch (TransportException e) {
                LOG.log(Level.DEBUG, "The other ranks could not be told", e);
            }
        }
    }

    /** Stops serving, and frees the sockets and files. */
    @Override
    public void close() {
        lock.lock();
        closed = true;
        network.wake();
        lock.unlock();
        if (progressThread != null) {
            progressThread.join();
        }
        CloseHelper.closeAll(network, seat.host());
    }
}
