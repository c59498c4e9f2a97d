package dev.transom;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One call, as a {@link CallListener} sees it. The listener gets the same object at each stage, and may keep it. Ranks
 * are those of the world, and times are {@link System#nanoTime}.
 */
public final class CallEvent {
    /** Stands for a rank or an offset that the call does not have. */
    public static final int NONE = -1;

    /** What a call does. The scalar, shaped, timed and request forms of a method share a kind. */
    public enum Kind {
        PUT,
        GET,
        ACCUMULATE,
        GET_AND_ACCUMULATE,
        COMPARE_AND_EXCHANGE,
        /** {@code signal} and {@code putAndSignal}. */
        SIGNAL,
        WAIT_UNTIL,
        /** With no target, this and the next two are the forms for all ranks. */
        FLUSH,
        LOCK,
        UNLOCK,
        FENCE,
        POST,
        START,
        COMPLETE,
        /** {@code awaitComplete} and {@code testComplete}. */
        AWAIT_COMPLETE,
        ATTACH,
        DETACH,
        FORCE,
        /** Of a window or a communicator. */
        CLOSE,
        /** Any collective call of a communicator, those that make a window or communicator included. */
        COLLECTIVE,
        /** {@link Request#await}. */
        AWAIT,
        /** The first call of a rank, in which it waits for the others to start. */
        JOIN,
        /** {@link Transom#close}, in which a rank waits for the others to finish. */
        LEAVE,
        /** A {@link Scope}. */
        SCOPE;

        /** Whether the call reads or writes a window's memory at a target. */
        public boolean isTransfer() {
            return compareTo(SIGNAL) <= 0;
        }
    }

    private final Kind kind;
    private final String name;
    private final Subject subject;

    // Set before the listener first sees the event, or before the stage that the accessor names.
    long id;
    int rank;
    int target = NONE;
    List<Integer> peers = List.of();
    long offset = NONE;
    long signalOffset = NONE;
    long bytes;
    int depth;
    boolean hasRequest;
    boolean waits;
    boolean timedOut;
    long startNs;
    long endNs;
    long completedNs;
    long nestedNs;

    @Nullable
    Shape shape;

    @Nullable
    Op op;

    @Nullable
    LockMode lockMode;

    @Nullable
    Request<?> request;

    @Nullable
    Throwable failure;

    @Nullable
    CallEvent scope;

    /** The call that was open on this thread when this one started, until this one ends. */
    @Nullable
    CallEvent enclosing;

    boolean ended;

    CallEvent(Kind kind, String name, Subject subject) {
        this.kind = kind;
        this.name = name;
        this.subject = subject;
    }

    /** A wait that belongs to no window or communicator. */
    static CallEvent waitOf(Kind kind, String name) {
        return new CallEvent(kind, name, Subject.NONE).waiting();
    }

    /** What the call does. */
    public Kind kind() {
        return kind;
    }

    /** The name of the method, or of the scope. */
    public String name() {
        return name;
    }

    /** Numbers this rank's calls, from 1. */
    public long id() {
        return id;
    }

    /** The rank that made the call. */
    public int rank() {
        return rank;
    }

    /** Identifies the call's window or communicator: the same on all its ranks, and never reused. Empty if none. */
    public String subjectId() {
        return subject.id;
    }

    /** What {@link Window#named} gave the call's window, or else a name such as "window 2" or "world". */
    public String subjectName() {
        return subject.name;
    }

    /** The number of ranks in the call's window or communicator. */
    public int subjectSize() {
        return subject.size();
    }

    /** The rank whose memory the call concerns, the root of a collective, or {@link #NONE}. */
    public int target() {
        return target;
    }

    /** The ranks that {@code post} or {@code start} names. */
    public List<Integer> peers() {
        return peers;
    }

    /** Where in the target's memory, or {@link #NONE}. For {@code waitUntilAny}, at its end, the word that was met. */
    public long offset() {
        return offset;
    }

    /** What the call selects from its offset on, if that is not simply {@link #bytes} in a row. */
    public @Nullable Shape shape() {
        return shape;
    }

    /** The size of the data, without a signal's word. For a collective, of what this rank gives or is dealt. */
    public long bytes() {
        return bytes;
    }

    /** The word that a {@link Kind#SIGNAL} changes, or {@link #NONE}. */
    public long signalOffset() {
        return signalOffset;
    }

    /** The operator of an accumulate, a signal or a reduction. */
    public @Nullable Op op() {
        return op;
    }

    /** The mode that a {@link Kind#LOCK} asks for. */
    public @Nullable LockMode lockMode() {
        return lockMode;
    }

    /** Whether the call was given a request, so that {@link CallListener#onComplete} follows unless it throws. */
    public boolean hasRequest() {
        return hasRequest;
    }

    /** Whether the call waits for something: a value, a completion, or another rank. */
    public boolean waits() {
        return waits;
    }

    /** The innermost scope that caused the call, or null if the program made it directly. */
    public @Nullable CallEvent scope() {
        return scope;
    }

    /** When the call started. */
    public long startNs() {
        return startNs;
    }

    /** When the call returned, and 0 until then. */
    public long endNs() {
        return endNs;
    }

    /**
     * The call's duration less that of the calls made inside it, by a scope or by callbacks. Summed over any calls of a
     * thread, this counts no moment twice. Valid from its end.
     */
    public long ownNs() {
        return endNs - startNs - nestedNs;
    }

    /** When the call's request completed, and 0 until then. */
    public long completedNs() {
        return completedNs;
    }

    /** Whether a timed wait or a test gave up. Valid from its end. */
    public boolean timedOut() {
        return timedOut;
    }

    /** What the call threw, or its request failed with. */
    public @Nullable Throwable failure() {
        return failure;
    }

    @Override
    public String toString() {
        return name + " by rank " + rank + (subject.name.isEmpty() ? "" : " on " + subject.name);
    }

    CallEvent to(int member) {
        target = subject.worldRank(member);
        return this;
    }

    CallEvent at(long offset, long bytes) {
        this.offset = offset;
        this.bytes = bytes;
        return this;
    }

    CallEvent at(long offset, Shape shape) {
        this.shape = shape;
        return at(offset, shape.byteSize());
    }

    CallEvent with(Op op) {
        this.op = op;
        return this;
    }

    CallEvent waiting() {
        waits = true;
        return this;
    }
}
