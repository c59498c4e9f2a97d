package dev.transom.examples.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** What tcpdump sees of the IPv4 packets that cross a lab's bridge. */
final class Capture {
    private static final int FILE_HEADER_BYTES = 24;
    private static final int RECORD_HEADER_BYTES = 16;
    private static final int RECORD_LENGTH_AT = 8;
    private static final int ETHERNET_BYTES = 14;

    /** From the start of an IPv4 header that has no options. */
    record Packet(ByteBuffer bytes) {
        boolean isUdp() {
            return bytes.get(9) == 17;
        }

        boolean isFragment() {
            return (bytes.getShort(6) & 0x3fff) != 0;
        }

        boolean isFor(Lab.Host host, int port) {
            return isUdp() && host.address.endsWith("." + bytes.get(19)) && bytes.getChar(22) == port;
        }

        byte[] udpPayload() {
            byte[] payload = new byte[length() - 28];
            bytes.get(28, payload);
            return payload;
        }

        int length() {
            return bytes.capacity();
        }

        boolean shows(String text) {
            return ISO_8859_1.decode(bytes.duplicate()).toString().contains(text);
        }
    }

    private final Path file;

    Capture(Lab lab) throws IOException, InterruptedException {
        file = lab.folder.resolve("capture.pcap");
        String tcpdump = "exec tcpdump -n -i bridge -B 32768 -s 9100 --immediate-mode -U -Z root -w - ip > \"$0\"";
        lab.login.start(Map.of(), "sh", "-c", tcpdump, file.toString()).awaitOutput("listening on");
    }

    /** Those that have been written so far. */
    List<Packet> packets() throws IOException {
        ByteBuffer all = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
        List<Packet> packets = new ArrayList<>();
        for (int at = FILE_HEADER_BYTES; at + RECORD_HEADER_BYTES <= all.limit(); ) {
            int start = at + RECORD_HEADER_BYTES;
            at = start + all.getInt(at + RECORD_LENGTH_AT);
            if (at <= all.limit()) {
                packets.add(new Packet(ByteBuffer.wrap(Arrays.copyOfRange(all.array(), start + ETHERNET_BYTES, at))));
            }
        }
        return packets;
    }
}
