package dev.transom.transport.seal;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Seals every datagram that a rank sends, and checks every one that it receives, before Aeron sees it. Not thread-safe.
 *
 * <pre>
 * encrypted:  ciphertext | tag (16 bytes) | number (8) | sender (2) | length of all this (2)
 * otherwise:  datagram   | token (8)      | number (8) | sender (2) | length of all this (2)
 * </pre>
 *
 * <p>Keys and tokens differ by run of the job, sender, receiver and flow. A token costs next to nothing, and keeps out
 * whoever cannot read the traffic.
 */
public final class Seals {
    private static final int LABEL_BYTES = Long.BYTES + 2 * Character.BYTES;
    private static final int MAX_DATAGRAM_BYTES = 1 << 16;

    /** The most that a seal adds to a datagram. */
    public static final int MAX_BYTES = Gcm.TAG_BYTES + LABEL_BYTES;

    /** Up to this length, copying a datagram next to its token costs less than a gathering write. */
    private static final int MAX_COPIED_BYTES = 4096;

    /** The two flows arrive on different sockets, so one may overtake the other by any distance. */
    private enum Flow {
        DATA,
        FEEDBACK
    }

    private final Secret secret;
    private final int self;
    private final int ranks;
    private final boolean encrypts;
    private final @Nullable Lane[] outgoing;
    private final @Nullable Lane[] incoming;
    private final ByteBuffer sealed =
            ByteBuffer.allocateDirect(MAX_DATAGRAM_BYTES).order(LITTLE_ENDIAN);
    private final ByteBuffer[] parts = {sealed, sealed};

    // The JDK's cipher works on arrays, and would copy a direct buffer through new ones.
    private final byte[] plainText;
    private final byte[] cipherText;

    private long rejected;

    /** The {@code secret} must be new for this run of the job, because the numbers start from 0. */
    public Seals(Secret secret, int self, int ranks, boolean encrypts) {
        this.secret = secret;
        this.self = self;
        this.ranks = ranks;
        this.encrypts = encrypts;
        outgoing = new Lane[2 * ranks];
        incoming = new Lane[2 * ranks];
        plainText = new byte[encrypts ? MAX_DATAGRAM_BYTES : 0];
        cipherText = new byte[plainText.length];
    }

    /** How much longer a datagram is once sealed. */
    public int addedBytes() {
        return encrypts ? MAX_BYTES : Long.BYTES + LABEL_BYTES;
    }

    /** Seals the remaining bytes of a datagram for the port of {@code rank}. The result lasts until the next seal. */
    public ByteBuffer sealData(int rank, ByteBuffer datagram) {
        return seal(lane(outgoing, Flow.DATA, self, rank), datagram);
    }

    /** As {@link #sealData}, for a status message or NAK in answer to {@code rank}. */
    public ByteBuffer sealFeedback(int rank, ByteBuffer datagram) {
        return seal(lane(outgoing, Flow.FEEDBACK, self, rank), datagram);
    }

    /** Whether {@link #sealDataInParts} is the quicker way for so many bytes. */
    public boolean prefersParts(int length) {
        return length > MAX_COPIED_BYTES && !encrypts;
    }

    /** As {@link #sealData} without the copy, for a gathering write. Only if this {@link #prefersParts}. */
    public ByteBuffer[] sealDataInParts(int rank, ByteBuffer datagram) {
        Lane lane = lane(outgoing, Flow.DATA, self, rank);
        sealed.clear().putLong(lane.token);
        label(lane.nextNumber(), datagram.remaining());
        parts[0] = datagram;
        return parts;
    }

    /**
     * Checks the bytes before the position of {@code received}. If a rank sealed them for this one's port and they are
     * new, leaves the original datagram in their place and returns true.
     */
    public boolean openData(ByteBuffer received) {
        return open(Flow.DATA, senderOf(received), received) || reject();
    }

    /** As {@link #openData}, for what {@code rank} sealed with {@link #sealFeedback}. */
    public boolean openFeedback(int rank, ByteBuffer received) {
        return (senderOf(received) == rank && open(Flow.FEEDBACK, rank, received)) || reject();
    }

    /** The length that the datagram before {@code end} says it has, which nothing has checked. 0 if there is no seal. */
    public static int claimedLength(ByteBuffer received, int end) {
        return end < MAX_BYTES ? 0 : received.order(LITTLE_ENDIAN).getChar(end - Character.BYTES);
    }

    /** How many datagrams did not open. */
    public long rejected() {
        return rejected;
    }

    private ByteBuffer seal(Lane lane, ByteBuffer datagram) {
        int length = datagram.remaining();
        long number = lane.nextNumber();
        if (lane.cipher == null) {
            sealed.clear().put(0, datagram, datagram.position(), length);
            sealed.position(length).putLong(lane.token);
        } else {
            datagram.get(datagram.position(), plainText, 0, length);
            sealed.clear().put(cipherText, 0, lane.cipher.encrypt(number, plainText, length, cipherText));
        }
        return label(number, length);
    }

    private ByteBuffer label(long number, int plainBytes) {
        return sealed.putLong(number)
                .putChar((char) self)
                .putChar((char) (plainBytes + addedBytes()))
                .flip();
    }

    /** Returns -1 unless there is a seal that has the right length, and names another rank of the job. */
    private int senderOf(ByteBuffer received) {
        int end = received.position();
        int sender = end > 0 && claimedLength(received, end) == end ? received.getChar(end - 2 * Character.BYTES) : -1;
        return sender >= 0 && sender < ranks && sender != self ? sender : -1;
    }

    private boolean open(Flow flow, int sender, ByteBuffer received) {
        if (sender < 0) {
            return false;
        }
        Lane lane = lane(incoming, flow, sender, self);
        int label = received.position() - LABEL_BYTES;
        long number = received.getLong(label);
        if (!lane.received.isNew(number)) {
            return false;
        }
        if (lane.cipher == null) {
            if (received.getLong(label - Long.BYTES) != lane.token) {
                return false;
            }
            received.position(label - Long.BYTES);
        } else {
            received.get(0, cipherText, 0, label);
            int length = lane.cipher.decrypt(number, cipherText, label, plainText);
            if (length < 0) {
                return false;
            }
            received.position(0).put(plainText, 0, length);
        }
        lane.received.mark(number);
        return true;
    }

    private boolean reject() {
        rejected++;
        return false;
    }

    private Lane lane(@Nullable Lane[] lanes, Flow flow, int from, int to) {
        int index = 2 * (from == self ? to : from) + flow.ordinal();
        Lane lane = lanes[index];
        if (lane == null) {
            lane = new Lane(secret, flow + " from " + from + " to " + to, encrypts);
            lanes[index] = lane;
        }
        return lane;
    }
}
