package dev.transom;

import dev.transom.transport.Condition;
import dev.transom.transport.Link;
import dev.transom.transport.Mutex;
import dev.transom.transport.TransportException;
import dev.transom.transport.host.Departure;
import java.lang.foreign.MemorySegment;
import java.util.function.Predicate;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The origin's end of the message path to one rank, shared by all windows. An operation goes into the link's current
 * frame if there is room and credit, and else waits in the {@link Backlog}. Needs the engine's lock, except where stated.
 */
final class Peer {
    private final Rank rank;
    private final int worldRank;
    private final Mutex lock;
    private final RequestWriter writer = new RequestWriter();
    private final Backlog backlog = new Backlog();

    final InFlight inFlight;

    /** The open windows' routes to this rank, by its id for them. */
    final Int2ObjectHashMap<Route> routes = new Int2ObjectHashMap<>();

    /** Null before the first use, and after a failure. */
    private @Nullable Link link;

    private boolean listed;

    /** Set once the peer has failed and all its operations have been failed in turn. */
    private volatile boolean givenUp;

    /** Met when the request with that sequence number has been served, or the peer has failed. */
    final Condition acknowledgement = new PeerCondition() {
        @Override
        public boolean isMet(long sequence) {
            return isAcknowledged(sequence) || givenUp;
        }

        @Override
        public boolean mayBeMet(long sequence) {
            return isMet(sequence);
        }
    };

    /** Met when all up to that ticket that this thread can send has left the backlog. */
    final Condition drained = new PeerCondition() {
        @Override
        public boolean isMet(long ticket) {
            lock.lock();
            try {
                return !holdsBack(ticket, null);
            } finally {
                lock.unlock();
            }
        }
    };

    Peer(Rank rank, int worldRank) {
        this.rank = rank;
        this.worldRank = worldRank;
        lock = rank.engine.lock;
        inFlight = new InFlight(rank.stashes, rank.engine.seat().firstSequence());
    }

    /** Thread-safe. Sends a contiguous operation that has no request, if it is small and nothing is in its way. */
    boolean trySend(
            Route route, Action action, long offset, MemorySegment source, MemorySegment destination, long bytes) {
        lock.lock();
        try {
            Link open = clearLink(route);
            if (open == null || bytes == 0 || bytes > RequestWriter.maxSmallBytes(open)) {
                return false;
            } else if (action.fetches && !inFlight.checkCredit()) {
                return false;
            }
            writer.writeAccess(open, route.exposure, action, offset, source, 0, (int) bytes);
            route.lastUnfollowed = ++inFlight.sent;
            if (action.fetches) {
                awaitReply(inFlight.await(route, (int) bytes), destination);
            }
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Thread-safe. As {@link #trySend}, for a scalar that fetches nothing. */
    boolean trySendScalar(Route route, Action action, long offset, int bytes, long bits) {
        lock.lock();
        try {
            Link open = clearLink(route);
            if (open == null) {
                return false;
            }
            writer.writeScalar(open, route.exposure, action, offset, bytes, bits);
            route.lastUnfollowed = ++inFlight.sent;
            return true;
        } finally {
            lock.unlock();
        }
    }

    /** Thread-safe. With a request it never waits; without, it returns when the operation's source is free. */
    void submit(Operation operation) {
        boolean followed = operation.followed;
        lock.lock();
        try {
            Link open = link();
            if (open == null || operation.route().isClosed()) {
                operation.fail(open == null ? failure() : Rejections.closedWindow());
                operation.finish();
                return;
            }
            if (Checks.isConfined(operation.destination)) {
                operation.owner = Thread.currentThread();
            }
            // A lone request leaves at once. Behind others it can wait for company, as their answer will send it.
            boolean urgent = followed && inFlight.isEmpty();
            if (backlog.isEmpty() && send(open, operation)) {
                onSent(operation);
            } else {
                enqueue(operation);
            }
            if (urgent) {
                open.send();
            }
        } finally {
            lock.unlock();
        }
        if (!followed && operation.queued) {
            awaitSent(operation);
        }
    }

    /** Thread-safe. Sends the current frame, for a caller that is about to wait for an answer. */
    void sendNow() {
        lock.lock();
        try {
            if (link != null) {
                link.send();
            }
        } finally {
            lock.unlock();
        }
    }

    /** Writes to control memory, ahead of the backlog. Such traffic is bounded by the protocols that cause it. */
    void putControl(Route route, long offset, MemorySegment source, long sourceOffset, long bytes) {
        Link open = link();
        for (long done = 0; open != null && done < bytes; ) {
            int piece = (int) Math.min(bytes - done, RequestWriter.maxSmallBytes(open));
            writer.writeAccess(open, route.exposure, Action.PUT, offset + done, source, sourceOffset + done, piece);
            inFlight.sent++;
            done += piece;
        }
    }

    /** As {@link #putControl}, and sends at once. */
    void signalControl(Route route, long offset, long value, Op op) {
        Link open = link();
        if (open != null) {
            Action action = Action.of(Action.Kind.ACCUMULATE, DataType.LONG, op);
            writer.writeScalar(open, route.exposure, action, offset, Long.BYTES, value);
            inFlight.sent++;
            open.send();
        }
    }

    /** Makes sure that the request with {@code sequence} will be acknowledged, once the current frame is sent. */
    void requestAcknowledgement(long sequence) {
        if (link != null && sequence > inFlight.asked) {
            writer.writeAcknowledgementRequest(link);
            inFlight.asked = inFlight.sent;
        }
    }

    /** Thread-safe. */
    boolean isAcknowledged(long sequence) {
        return inFlight.isAcknowledged(sequence);
    }

    /** Asks whether all that was sent has been served, and returns whether it has or never will be. */
    boolean hasDeliveredAll() {
        requestAcknowledgement(inFlight.sent);
        sendNow();
        return acknowledgement.isMet(inFlight.sent);
    }

    /** See {@link Backlog#holds}. */
    boolean holdsBack(long ticket, @Nullable Route inAnyLane) {
        return !backlog.isEmpty() && backlog.holds(ticket, inAnyLane);
    }

    /** Sends what this thread can of the backlog, and returns how many operations got further. */
    int drainBacklog() {
        int advanced = 0;
        for (Operation operation; link != null && (operation = backlog.peek()) != null; advanced++) {
            long before = operation.sentBytes;
            if (!send(link, operation)) {
                return advanced + Long.signum(operation.sentBytes - before);
            }
            backlog.remove(operation);
            onSent(operation);
        }
        return advanced;
    }

    /** Whether that thread's confined source waits to be sent. */
    boolean waitsFor(Thread thread) {
        return backlog.hasLaneOf(thread);
    }

    /** Returns whether it must stay on the rank's list of peers with a backlog. */
    boolean staysListed() {
        listed = !backlog.isEmpty();
        return listed;
    }

    /** Fails those operations of the backlog that {@code which} picks. */
    void cancel(Predicate<Operation> which, TransomException cause) {
        backlog.removeAll(which, operation -> drop(operation, cause));
    }

    /** Fails what waits behind the confined source of a thread that has ended. */
    void cancelOrphans() {
        if (backlog.hasConfined()) {
            backlog.removeOrphans((owner, operation) -> drop(operation, Rejections.orphaned(owner)));
        }
    }

    void onFailed(Departure departure) {
        link = null;
        PeerFailedException failure = Rank.peerFailed(departure);
        inFlight.failAll(failure);
        cancel(operation -> true, failure);
        givenUp = true;
    }

    /** The link, if it and the route are open and nothing waits for it. */
    private @Nullable Link clearLink(Route route) {
        if (link != null && link.isBatchFull()) {
            rank.engine.serveBetweenBatches();
        }
        return link != null && backlog.isEmpty() && !link.isCongested() && !route.isClosed() ? link : null;
    }

    private void enqueue(Operation operation) {
        operation.ticket = rank.nextTicket();
        backlog.add(operation);
        if (!listed) {
            listed = true;
            rank.onBacklog(this);
        }
    }

    /** Writes as much of {@code operation} as room and credit allow, and returns whether that was all. */
    private boolean send(Link open, Operation operation) {
        boolean signals = operation.signalOffset != Operation.NO_SIGNAL;
        do {
            if (open.isCongested() || ((operation.followed || operation.action.fetches) && !inFlight.checkCredit())) {
                return false;
            } else if (signals && operation.bytes == 0) {
                break;
            }
            int bytes;
            try {
                bytes = writer.writeNext(open, operation);
            } catch (IllegalStateException e) {
                operation.fail(Rejections.closedBuffer(e));
                endEarly(operation);
                return true;
            }
            boolean last = !signals && operation.sentBytes + bytes == operation.bytes;
            onWritten(open, operation, operation.action.fetches ? bytes : 0, last);
            operation.sentBytes += bytes;
        } while (operation.sentBytes < operation.bytes);
        if (signals) {
            int exposure = operation.route().exposure;
            writer.writeScalar(
                    open, exposure, operation.signalAction, operation.signalOffset, Long.BYTES, operation.signal);
            if (operation.bytes > 0) {
                writer.flag(open, AccessRecord.CHAINED);
            }
            onWritten(open, operation, 0, true);
            open.send();
        }
        return true;
    }

    private void onWritten(Link open, Operation operation, int replyBytes, boolean last) {
        Route route = operation.route();
        if (operation.followed) {
            route.lastFollowed = ++inFlight.sent;
        } else {
            route.lastUnfollowed = ++inFlight.sent;
        }
        if (!operation.followed && replyBytes == 0) {
            return;
        } else if (replyBytes == 0) {
            writer.flag(open, AccessRecord.ACKNOWLEDGE);
        }
        Awaited awaited = inFlight.await(route, replyBytes);
        if (operation.followed) {
            awaited.operation = operation;
            awaited.last = last;
        }
        if (replyBytes > 0 && !operation.scalar) {
            awaited.destination = operation.destination;
            awaited.position = operation.sentBytes;
            awaited.shape = operation.localShape;
            awaited.owner = operation.owner;
        }
    }

    private static void awaitReply(Awaited awaited, MemorySegment destination) {
        awaited.destination = destination;
        awaited.position = 0;
        if (Checks.isConfined(destination)) {
            awaited.owner = Thread.currentThread();
        }
    }

    private void drop(Operation operation, TransomException cause) {
        operation.fail(cause);
        endEarly(operation);
        onSent(operation);
    }

    /** Ends a request that will send no more records, once those that it has sent are answered. */
    private void endEarly(Operation operation) {
        if (!operation.followed) {
            return;
        }
        Awaited end = link == null ? new Awaited() : inFlight.await(operation.route(), 0);
        end.operation = operation;
        end.last = true;
        end.trailing = true;
        end.owner = operation.sentBytes > 0 ? operation.owner : null;
        if (link == null) {
            rank.stashes.deliver(end, null, 0);
        } else {
            writer.writeAcknowledgementRequest(link);
        }
    }

    private static void onSent(Operation operation) {
        if (!operation.followed) {
            operation.finish();
        }
        if (operation.queued) {
            operation.queued = false;
        }
    }

    private void awaitSent(Operation operation) {
        try {
            rank.await(operation.leaving, 0);
        } catch (Interruption interrupted) {
            lock.lock();
            try {
                backlog.removeAll(queued -> queued == operation, Peer::onSent);
            } finally {
                lock.unlock();
            }
            throw interrupted;
        }
        if (rank.failureOf(worldRank) != null) {
            // The wait has ended with its peer, and this is the report.
            TransomException lost = operation.route().takeFailure();
            if (lost != null) {
                throw lost;
            }
        }
    }

    private @Nullable Link link() {
        if (link == null && rank.failureOf(worldRank) == null && !rank.engine.isClosed()) {
            try {
                link = rank.engine.linkTo(worldRank);
            } catch (TransportException e) {
                rank.engine.failSelf(e);
            }
        }
        return link;
    }

    private TransomException failure() {
        Departure departure = rank.failureOf(worldRank);
        return departure != null ? Rank.peerFailed(departure) : new TransomException("this rank has left the job");
    }

    private abstract class PeerCondition implements Condition {
        @Override
        public String describe(long unused) {
            return "rank " + worldRank + " to apply its operations";
        }
    }
}
