package dev.transom.transport;

import static dev.transom.transport.MalformedFrameException.require;

import dev.transom.codec.DepartureDecoder;
import dev.transom.codec.FrameHeaderDecoder;
import dev.transom.codec.PaddingDecoder;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Checks arriving frames, and cuts them into records. Needs the engine's lock. */
final class Inbox implements Network.Receiver {
    private static final int MAX_SMALL_RECORD_BYTES = 128;
    private static final int MIN_BATCH_RECORDS = 16;

    private final Membership membership;
    private final Engine.Client client;
    private final long[] nextSequence;
    private final FrameHeaderDecoder frameHeader = new FrameHeaderDecoder();

    Inbox(Seat seat, Membership membership, Engine.Client client) {
        this.membership = membership;
        this.client = client;
        nextSequence = new long[seat.ranks()];
        Arrays.fill(nextSequence, seat.firstSequence());
    }

    @Override
    public void onFrame(int rank, Frame frame, int offset, int length) {
        if (membership.hasFailed(rank)) {
            return;
        }
        try {
            require(length >= FrameHeaderDecoder.ENCODED_LENGTH, "it has no header");
            require(frameHeader.wrap(frame.buffer, offset).sequence() == nextSequence[rank]++, "it is out of sequence");
            readRecords(rank, frame, offset + FrameHeaderDecoder.ENCODED_LENGTH, offset + length);
        } catch (MalformedFrameException e) {
            membership.declareFailed(rank, "sent a malformed frame: " + e.getMessage());
        }
    }

    private void readRecords(int rank, Frame frame, int start, int end) {
        int position = start;
        while (position < end) {
            require(end - position >= Link.RECORD_HEADER_BYTES, "a record's header is cut short");
            int header = frame.buffer.getInt(position, ByteOrder.LITTLE_ENDIAN);
            int length = (char) header;
            int templateId = header >>> Link.TEMPLATE_ID_SHIFT;
            require(length >= Link.RECORD_HEADER_BYTES && length <= end - position, "a record has a wrong length");
            int body = position + Link.RECORD_HEADER_BYTES;
            if (position == start && length <= MAX_SMALL_RECORD_BYTES && end - start >= MIN_BATCH_RECORDS * length) {
                client.onBatch(rank, templateId, frame, body, length, end);
            }
            if (templateId == DepartureDecoder.TEMPLATE_ID) {
                membership.onRecord(frame, body, length - Link.RECORD_HEADER_BYTES);
                if (membership.hasFailed(rank)) {
                    return;
                }
            } else if (templateId != PaddingDecoder.TEMPLATE_ID) {
                client.onRecord(rank, templateId, frame, body, length - Link.RECORD_HEADER_BYTES);
            }
            position += length;
        }
        client.onFrameEnd(rank);
    }
}
