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

/**
 * What a rank tells the others when they meet.
 *
 * @param hostId equal for ranks that are to share memory
 * @param nonce what its page in {@code directory} holds
 */
record Card(int size, long machineId, long hostId, ProcessId process, Path directory, long nonce, Address address) {
    private static final int PROTOCOL_VERSION = DepartureEncoder.SCHEMA_VERSION;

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
        return bytes.toByteArray();
    }

    /** Reads the card of {@code rank}, and refuses one that does not belong in a job of {@code size}. */
    static Card decode(byte[] bytes, int rank, int size) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        int version = in.readInt();
        if (version != PROTOCOL_VERSION) {
            throw new TransportException("rank " + rank + " speaks protocol version " + version + " and this rank "
                    + PROTOCOL_VERSION + ". Run the same release of Transom on all ranks");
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
                        in.readInt()));
    }
}
