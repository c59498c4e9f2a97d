package dev.transom;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** One step of a collective: what to write to one channel and to read from it, at the same time. Needs the engine's lock. */
final class Exchange {
    private final Mailbox mailbox;
    private final Items sends = new Items();
    private final Items receives = new Items();
    private @Nullable Reducer reducer;
    private int channel;

    Exchange(Mailbox mailbox) {
        this.mailbox = mailbox;
    }

    /** Begins a step. Writer and reader must cut the stream into the same items. */
    Exchange on(int channel) {
        this.channel = channel;
        sends.clear();
        receives.clear();
        reducer = null;
        return this;
    }

    void send(MemorySegment source, long offset, long bytes) {
        sends.add(source, offset, bytes);
    }

    void receive(MemorySegment destination, long offset, long bytes) {
        receives.add(destination, offset, bytes);
    }

    /** Has what comes in this step combined into its destination, instead of copied. */
    void combining(Reducer with) {
        reducer = with;
    }

    boolean isDone() {
        return sends.isDone() && receives.isDone();
    }

    /** Moves small items, or a piece of a large one, each way, and returns whether it moved anything. Throws if it never can. */
    boolean advance() {
        boolean moved = false;
        for (long bytes;
                !sends.isDone()
                        && (bytes = mailbox.write(channel, sends.segment(), sends.offset(), sends.bytes())) > 0; ) {
            moved = true;
            if (!sends.consume(bytes)) {
                break;
            }
        }
        if (moved) {
            mailbox.publish(channel);
        }
        for (long bytes;
                !receives.isDone()
                        && (bytes = mailbox.read(
                                        channel, receives.segment(), receives.offset(), receives.bytes(), reducer))
                                > 0; ) {
            moved = true;
            if (!receives.consume(bytes)) {
                break;
            }
        }
        if (!moved) {
            PeerFailedException failure = receives.isDone() ? null : mailbox.readHindrance(channel);
            failure = failure != null || sends.isDone() ? failure : mailbox.writeHindrance(channel);
            if (failure != null) {
                throw failure;
            }
        }
        return moved;
    }

    /** How far away, round the ring, the member is that it waits for. */
    int awaitedDistance() {
        return receives.isDone() ? 1 << channel : -(1 << channel);
    }

    private static final class Items {
        private MemorySegment[] segments = {Operation.NONE};
        private long[] offsets = new long[1];
        private long[] lengths = new long[1];
        private int next;
        private int count;

        void clear() {
            Arrays.fill(segments, 0, count, Operation.NONE);
            next = 0;
            count = 0;
        }

        void add(MemorySegment segment, long offset, long bytes) {
            if (bytes == 0) {
                return;
            } else if (count == segments.length) {
                segments = Arrays.copyOf(segments, 2 * count);
                offsets = Arrays.copyOf(offsets, 2 * count);
                lengths = Arrays.copyOf(lengths, 2 * count);
            }
            segments[count] = segment;
            offsets[count] = offset;
            lengths[count++] = bytes;
        }

        boolean isDone() {
            return next == count;
        }

        MemorySegment segment() {
            return segments[next];
        }

        long offset() {
            return offsets[next];
        }

        long bytes() {
            return lengths[next];
        }

        /** Returns whether that finished an item. */
        boolean consume(long bytes) {
            offsets[next] += bytes;
            lengths[next] -= bytes;
            if (lengths[next] > 0) {
                return false;
            }
            next++;
            return true;
        }
    }
}
