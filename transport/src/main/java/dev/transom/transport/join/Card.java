package dev.transom.transport.join;

import dev.transom.codec.DepartureEncoder;
import dev.transom.transport.TransportException;
import dev.transom.transport.aeron.Address;
import dev.transom.transport.host.ProcessId;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * What a rank tells the others when they meet.
 *
 * @param hostId equal for ranks that are to share memory
 * @param nonce what its page in {@code directory} holds
 */
record Card(
        int size,
        long machineId,
        long hostId,
        ProcessId process,
        Path directory,
        long nonce,
        Address address,
        boolean encrypts) {
    static final int PROTOCOL_VERSION = DepartureEncoder.SCHEMA_VERSION;

    byte[] encode() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(PROTOCOL_VERSION);
        out.writeInt(size);
        out.writeLong(machineId);
        out.writeLong(hostId);
        out.writeLong(process.space());
        out.writeLong(process.pid());
        out.writeLong(process.started());
        out.writeUTF(directory.toString());
        out.writeLong(nonce);
        out.writeUTF(address.socket().getAddress().getHostAddress());
        out.writeInt(address.socket().getPort());
        out.writeInt(address.mtuBytes());
        out.writeInt(address.termBytes());
        out.writeBoolean(encrypts);
        return bytes.toByteArray();
    }

    /** Reads the card of {@code rank}, and refuses one that does not belong in a job of {@code size}. */
    static Card decode(byte[] bytes, int rank, int size) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        int version = in.readInt();
        if (version != PROTOCOL_VERSION) {
            throw new TransportException("rank " + rank + " " + otherVersion(version));
        }
        int itsSize = in.readInt();
        if (itsSize != size) {
            throw new TransportException(
                    "rank " + rank + " was started for a job of " + itsSize + " ranks, and this rank for " + size);
        }
        return new Card(
                size,
                in.readLong(),
                in.readLong(),
                new ProcessId(in.readLong(), in.readLong(), in.readLong()),
                Path.of(in.readUTF()),
                in.readLong(),
                new Address(
                        new InetSocketAddress(InetAddress.ofLiteral(in.readUTF()), in.readInt()),
                        in.readInt(),
                        in.readInt()),
                in.readBoolean());
    }

    /** Reads the cards of all ranks, in order. */
    static List<Card> decodeAll(List<byte[]> encoded) throws IOException {
        List<Card> cards = new ArrayList<>();
        for (byte[] bytes : encoded) {
            cards.add(decode(bytes, cards.size(), encoded.size()));
        }
        return cards;
    }

    static String otherVersion(int version) {
        return "speaks protocol version " + version + ", not " + PROTOCOL_VERSION
                + ". Run the same release of Transom on all ranks";
    }

    /** Refuses a {@code rank} with this card if it could exchange no datagram with rank 0. */
    void requireFits(int rank, Card first) {
        if (encrypts != first.encrypts) {
            throw new TransportException("rank " + (encrypts ? rank : 0) + " encrypts and rank " + (encrypts ? 0 : rank)
                    + " does not. Give all ranks the same transom.encryption");
        }
        InetAddress own = address.socket().getAddress();
        InetAddress other = first.address.socket().getAddress();
        if (own.getClass() != other.getClass()) {
            throw new TransportException("rank " + rank + " listens on " + own.getHostAddress() + " and rank 0 on "
                    + other.getHostAddress() + ". Set transom.interface to a subnet, so that all use IPv4 or all IPv6");
        }
    }
}
