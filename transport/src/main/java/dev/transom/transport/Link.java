package dev.transom.transport;

import dev.transom.codec.FrameHeaderEncoder;
import dev.transom.codec.PaddingEncoder;
import dev.transom.codec.RecordHeaderEncoder;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Batches the records for one rank into frames. Needs the engine's lock.
 *
 * <p>It accepts every record, so that a reply never waits and two-way pressure cannot deadlock. Callers bound its
 * memory: they send requests only while it is not {@link #isCongested congested}, and replies are limited by credit.
 */
public final class Link {
    public static final int RECORD_HEADER_BYTES = RecordHeaderEncoder.ENCODED_LENGTH;

    /** A record's header is read and written as one int, its length in the low half. */
    static final int TEMPLATE_ID_SHIFT = RecordHeaderEncoder.templateIdEncodingOffset() * Byte.SIZE;

    private static final int FRAME_HEADER_BYTES = FrameHeaderEncoder.ENCODED_LENGTH;

    /** A long stream leaves in parts, so that the target applies one while the origin writes the next. */
    private static final int MAX_BATCH_RECORDS = 384;

    private static final int MIN_CLAIM_BYTES = 4096;
    private static final int CLAIM_SLACK_BYTES = 128;

    private final int rank;
    private final Links links;
    private final Network network;
    private final int frameBytes;
    private final FrameHeaderEncoder frameHeader = new FrameHeaderEncoder();
    private final ArrayDeque<Frame> refused = new ArrayDeque<>();

    private Frame own;

    /** Where the frame that is being filled lies: in {@link #own}, or in a claim. */
    private Frame current;

    private int base;
    private Network.@Nullable Claim claim;
    private int position = FRAME_HEADER_BYTES;
    private int records;
    private long sequence;
    private boolean listed;
    private boolean congested;
    private boolean closed;

    Link(int rank, Links links, Network network, long firstSequence) {
        this.rank = rank;
        this.links = links;
        this.network = network;
        frameBytes = network.maxFrameBytes(rank);
        own = links.takeFrame(frameBytes);
        current = own;
        sequence = firstSequence;
    }

    /** The longest body that a record can have. */
    public int maxBodyBytes() {
        return frameBytes - FRAME_HEADER_BYTES - RECORD_HEADER_BYTES;
    }

    /** The longest body that still fits the current frame. May be negative. */
    public int roomBytes() {
        return claim != null ? 0 : frameBytes - position - RECORD_HEADER_BYTES;
    }

    /** Whether the network has refused frames that still wait here. */
    public boolean isCongested() {
        return congested;
    }

    /** Whether the next record would start a new batch. */
    public boolean isBatchFull() {
        return records >= MAX_BATCH_RECORDS;
    }

    /** The memory that waits here. */
    public long backlogBytes() {
        return (long) refused.size() * frameBytes;
    }

    /** Adds a record, and returns where in {@link #frame} the caller must write its body. */
    public int append(int templateId, int bodyBytes) {
        int length = RECORD_HEADER_BYTES + bodyBytes;
        if (position + length > frameBytes - CLAIM_SLACK_BYTES || isBatchFull()) {
            makeRoom(length);
        }
        if (!listed) {
            listed = true;
            links.onUnsent(this);
        }
        int start = base + position;
        current.buffer.putInt(start, templateId << TEMPLATE_ID_SHIFT | length, ByteOrder.LITTLE_ENDIAN);
        position += length;
        records++;
        return start + RECORD_HEADER_BYTES;
    }

    /** Takes back the last record, whose body starts at {@code bodyOffset}. A claim cannot shrink, and is padded. */
    public void retract(int bodyOffset) {
        if (claim == null) {
            position = bodyOffset - RECORD_HEADER_BYTES;
            records--;
            return;
        }
        int templateIdAt = bodyOffset - RECORD_HEADER_BYTES + RecordHeaderEncoder.templateIdEncodingOffset();
        current.buffer.putShort(templateIdAt, (short) PaddingEncoder.TEMPLATE_ID, ByteOrder.LITTLE_ENDIAN);
        current.buffer.setMemory(bodyOffset, base + position - bodyOffset, (byte) 0);
    }

    /** The frame that the last record is in. */
    public Frame frame() {
        return current;
    }

    /** Sends the current frame now. Behind a queue it would gain nothing, and goes on filling instead. */
    public void send() {
        if (records > 0 && !congested) {
            seal();
        }
        network.sendHeld();
    }

    /** A record that all but fills a frame is written straight into the network's memory, which saves a copy. */
    private void makeRoom(int length) {
        if (claim != null || position + length > frameBytes) {
            seal();
        } else if (isBatchFull()) {
            send();
        }
        if (records == 0
                && length >= MIN_CLAIM_BYTES
                && position + length > frameBytes - CLAIM_SLACK_BYTES
                && !congested
                && !closed) {
            claim = network.claim(rank, position + length);
            if (claim != null) {
                current = claim.frame();
                base = claim.offset();
            }
        }
    }

    private void seal() {
        frameHeader.wrap(current.buffer, base).sequence(sequence++);
        int length = position;
        position = FRAME_HEADER_BYTES;
        records = 0;
        links.bytesSent += length;
        Network.Claim claimed = claim;
        if (claimed != null) {
            claim = null;
            current = own;
            base = 0;
            claimed.commit();
        } else if (!closed && (congested || !network.offer(rank, own, length))) {
            own.length = length;
            refused.add(own);
            links.framesHeldBack++;
            congested = true;
            own = links.takeFrame(frameBytes);
            current = own;
        }
    }

    /** Sends all that the network takes, and returns how many queued frames that was. */
    int drain() {
        int sent = 0;
        for (Frame frame; (frame = refused.peek()) != null && network.offer(rank, frame, frame.length); sent++) {
            links.recycle(refused.remove());
        }
        congested = !refused.isEmpty();
        send();
        listed = congested;
        return sent;
    }

    boolean hasOpenBatch() {
        return records > 0;
    }

    boolean hasUnsent() {
        return listed;
    }

    /** Discards what waits, and all later records. */
    void close() {
        closed = true;
        congested = false;
        refused.clear();
    }
}
