package dev.transom.transport.host;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** A rank's state, in memory that the ranks of its host share. Thread-safe. */
public final class RankPage {
    public static final int BYTES = 4096;

    private static final VarHandle WORD = JAVA_LONG.varHandle();

    // Words with different writers are on different cache lines.
    private static final long NONCE = 0;
    private static final long PROMISES_BEATS = 8;
    private static final long DOORBELL_PORT = 16;
    private static final long BEATS = 128;
    private static final long DOORBELL_ARMED = 256;
    private static final long NEWS = 384;
    private static final long LEFT_NS = 512;
    private static final long FAILURE_CLAIMED = 520;
    private static final long FAILED_NS = 528;
    private static final long CULPRIT = 536;
    private static final long REASON_BYTES = 544;
    private static final long REASON = 552;

    private final MemorySegment memory;

    RankPage(MemorySegment memory) {
        this.memory = memory;
    }

    void initialise(long nonce, boolean promisesBeats, int doorbellPort) {
        WORD.setVolatile(memory, PROMISES_BEATS, promisesBeats ? 1L : 0L);
        WORD.setVolatile(memory, DOORBELL_PORT, (long) doorbellPort);
        WORD.setVolatile(memory, NONCE, nonce);
    }

    /** The memory that follows the page, for the first communicator. */
    public MemorySegment annex() {
        return memory.asSlice(BYTES);
    }

    long nonce() {
        return read(NONCE);
    }

    int doorbellPort() {
        return (int) read(DOORBELL_PORT);
    }

    /** False for a rank with no background thread, whose silence means nothing. */
    public boolean promisesBeats() {
        return read(PROMISES_BEATS) != 0;
    }

    public void beat() {
        WORD.setRelease(memory, BEATS, beats() + 1);
    }

    public long beats() {
        return read(BEATS);
    }

    /** Asks the next signaller to ring. The caller must then look for its signal once more before it sleeps. */
    public void armDoorbell() {
        WORD.setVolatile(memory, DOORBELL_ARMED, 1L);
    }

    public boolean isDoorbellArmed() {
        return read(DOORBELL_ARMED) != 0;
    }

    /** Returns whether the caller is the one who must ring. */
    boolean disarmDoorbell() {
        return isDoorbellArmed() && WORD.compareAndSet(memory, DOORBELL_ARMED, 1L, 0L);
    }

    /** Changes when some page of this host has a new departure. */
    public long news() {
        return read(NEWS);
    }

    void announceNews() {
        var _ = (long) WORD.getAndAdd(memory, NEWS, 1L);
    }

    /** Returns false if the page says so already. */
    boolean post(Departure departure) {
        long nowNs = departure.noticedNs() | 1;
        if (!departure.failed()) {
            return WORD.compareAndSet(memory, LEFT_NS, 0L, nowNs);
        }
        if (!WORD.compareAndSet(memory, FAILURE_CLAIMED, 0L, 1L)) {
            return false;
        }
        byte[] text = departure.reason().getBytes(UTF_8);
        int length = Math.min(text.length, Departure.MAX_REASON_BYTES);
        MemorySegment.copy(text, 0, memory, JAVA_BYTE, REASON, length);
        WORD.setVolatile(memory, REASON_BYTES, (long) length);
        WORD.setVolatile(memory, CULPRIT, (long) departure.culprit());
        WORD.setVolatile(memory, FAILED_NS, nowNs);
        return true;
    }

    public boolean hasFailed() {
        return read(FAILED_NS) != 0;
    }

    /** How the page's owner, which is {@code rank}, has ended. */
    public @Nullable Departure departure(int rank) {
        if (hasFailed()) {
            byte[] text = memory.asSlice(REASON, read(REASON_BYTES)).toArray(JAVA_BYTE);
            return new Departure(rank, (int) read(CULPRIT), true, new String(text, UTF_8), read(FAILED_NS));
        }
        return read(LEFT_NS) == 0 ? null : Departure.leaving(rank, read(LEFT_NS));
    }

    private long read(long offset) {
        return (long) WORD.getVolatile(memory, offset);
    }
}
