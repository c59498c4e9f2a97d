package dev.transom.transport.join;

import dev.transom.transport.seal.Gcm;
import dev.transom.transport.seal.Secret;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/**
 * A TCP connection between rank 0 and another rank. One thread may send while another receives.
 *
 * <p>Each side opens with its protocol version and a fresh challenge, in clear. All else is encrypted with keys derived
 * from the secret and both challenges, so a message that decrypts proves that its sender has the secret now. The caller
 * proves it first: a stranger who calls gets nothing to test guesses against.
 */
final class Conversation implements Closeable {
    /** Every version must start with this, its number and a rank, so that a mismatch can be named. */
    private static final long MAGIC = 0x5452_414e_534f_4d0aL;

    private static final int CHALLENGE_BYTES = 64;
    private static final int MAX_BYTES_TO_RANK_0 = 1 << 14;
    private static final int MAX_BYTES_FROM_RANK_0 = 1 << 25;
    private static final int REFUSAL = 0;

    /** The other side is Transom, but cannot be admitted. Nothing vouches for its {@code rank}. */
    static final class Mismatch extends IOException {
        private static final long serialVersionUID = 1;

        final int rank;

        Mismatch(int rank, String predicate) {
            super(predicate);
            this.rank = rank;
        }
    }

    /** The rank at the other end. */
    final int rank;

    private final Socket socket;
    private final DataInputStream in;
    private final DataOutputStream out;
    private final int maxBytes;
    private final Gcm outgoing;
    private final Gcm incoming;

    private long sent;
    private long received;

    private Conversation(Socket socket, Secret secret, long meeting, int ownRank, boolean calling) throws IOException {
        this.socket = socket;
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream(), CHALLENGE_BYTES));
        out = new DataOutputStream(new BufferedOutputStream(socket.getOutputStream(), 2 * CHALLENGE_BYTES));
        maxBytes = calling ? MAX_BYTES_FROM_RANK_0 : MAX_BYTES_TO_RANK_0;
        String challenge = Secret.randomText();
        out.writeLong(MAGIC);
        out.writeInt(Card.PROTOCOL_VERSION);
        out.writeInt(ownRank);
        out.writeLong(meeting);
        out.writeBytes(challenge);
        out.flush();
        if (in.readLong() != MAGIC) {
            throw new IOException("another program answers there");
        }
        int version = in.readInt();
        rank = in.readInt();
        if (version != Card.PROTOCOL_VERSION) {
            throw new Mismatch(rank, Card.otherVersion(version));
        } else if (in.readLong() != meeting) {
            throw new IOException("another job answers there");
        }
        String itsChallenge = new String(readFully(CHALLENGE_BYTES), StandardCharsets.ISO_8859_1);
        String both = calling
                ? ownRank + " " + challenge + " " + rank + " " + itsChallenge
                : rank + " " + itsChallenge + " " + ownRank + " " + challenge;
        outgoing = new Gcm(secret, (calling ? "call " : "answer ") + both);
        incoming = new Gcm(secret, (calling ? "answer " : "call ") + both);
    }

    static Conversation call(Socket socket, Secret secret, long meeting, int ownRank) throws IOException {
        return new Conversation(socket, secret, meeting, ownRank, true);
    }

    static Conversation answer(Socket socket, Secret secret, long meeting) throws IOException {
        return new Conversation(socket, secret, meeting, 0, false);
    }

    synchronized void send(Message message) throws IOException {
        byte[] plain = message.encode();
        byte[] sealed = new byte[plain.length + Gcm.TAG_BYTES];
        out.writeInt(outgoing.encrypt(sent++, plain, plain.length, sealed));
        out.write(sealed);
        out.flush();
    }

    /** Says, in clear, that the other side's secret is not this side's. */
    synchronized void refuse() throws IOException {
        out.writeInt(REFUSAL);
        out.flush();
    }

    /** Waits for the next message, for ever if {@code timeoutMs} is 0. */
    Message receive(int timeoutMs) throws IOException {
        socket.setSoTimeout(timeoutMs);
        int length = in.readInt();
        if (length < 0 || length > maxBytes) {
            throw new IOException("a message claims to have " + length + " bytes");
        }
        byte[] sealed = readFully(length);
        byte[] plain = new byte[Math.max(0, length - Gcm.TAG_BYTES)];
        if (incoming.decrypt(received++, sealed, length, plain) < 0) {
            throw new Mismatch(rank, "has another secret");
        }
        return Message.decode(plain);
    }

    InetAddress localAddress() {
        return socket.getLocalAddress();
    }

    String remoteHost() {
        return socket.getInetAddress().getHostAddress();
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }

    /** Takes memory only as bytes arrive, whatever length was claimed. */
    private byte[] readFully(int length) throws IOException {
        byte[] bytes = in.readNBytes(length);
        if (bytes.length < length) {
            throw new EOFException();
        }
        return bytes;
    }
}
