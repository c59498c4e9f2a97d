package dev.transom.transport.join;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What rank 0 and another rank say to each other while the job meets, in the order of these records. */
sealed interface Message {
    /** To rank 0. Ranks with the same {@code network} reach each other over loopback. */
    record Hello(int size, String job, long network) implements Message {}

    /** From rank 0 when all have come: where its host was reached from another, if it was, and which host it is. */
    record Gathered(Optional<InetAddress> outward, long network) implements Message {}

    /** To rank 0, one card and no secret; from it, all the cards and the secret of this run. */
    record Cards(List<byte[]> cards, String secret) implements Message {}

    /** To rank 0, which alone knows who is missing, and answers with a {@link Failure}. */
    record OutOfTime(long timeoutMs) implements Message {}

    /** Either way, at any time. */
    record Failure(String reason) implements Message {
        private static final int MAX_LENGTH = 4000;

        public Failure {
            reason = reason.substring(0, Math.min(reason.length(), MAX_LENGTH));
        }
    }

    default byte[] encode() throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        switch (this) {
            case Hello(int size, String job, long network) -> {
                out.writeByte('H');
                out.writeInt(size);
                out.writeUTF(job);
                out.writeLong(network);
            }
            case Gathered(Optional<InetAddress> outward, long network) -> {
                out.writeByte('G');
                writeBytes(out, outward.map(InetAddress::getAddress).orElse(new byte[0]));
                out.writeLong(network);
            }
            case Cards(List<byte[]> cards, String secret) -> {
                out.writeByte('C');
                out.writeInt(cards.size());
                for (byte[] card : cards) {
                    writeBytes(out, card);
                }
                out.writeUTF(secret);
            }
            case OutOfTime(long timeoutMs) -> {
                out.writeByte('T');
                out.writeLong(timeoutMs);
            }
            case Failure(String reason) -> {
                out.writeByte('F');
                out.writeUTF(reason);
            }
        }
        return bytes.toByteArray();
    }

    static Message decode(byte[] bytes) throws IOException {
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes));
        return switch (in.readByte()) {
            case 'H' -> new Hello(in.readInt(), in.readUTF(), in.readLong());
            case 'G' -> {
                byte[] address = readBytes(in);
                yield new Gathered(
                        address.length == 0 ? Optional.empty() : Optional.of(InetAddress.getByAddress(address)),
                        in.readLong());
            }
            case 'C' -> {
                List<byte[]> cards = new ArrayList<>();
                for (int count = in.readInt(); count > 0; count--) {
                    cards.add(readBytes(in));
                }
                yield new Cards(cards, in.readUTF());
            }
            case 'T' -> new OutOfTime(in.readLong());
            case 'F' -> new Failure(in.readUTF());
            default -> throw new IOException("a message is of no known kind");
        };
    }

    private static void writeBytes(DataOutputStream out, byte[] bytes) throws IOException {
        out.writeShort(bytes.length);
        out.write(bytes);
    }

    private static byte[] readBytes(DataInputStream in) throws IOException {
        return in.readNBytes(in.readUnsignedShort());
    }
}
