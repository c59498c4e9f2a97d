package dev.transom.transport;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.codec.FrameHeaderDecoder;
import dev.transom.codec.RecordHeaderDecoder;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Links over a network that takes frames only while it is told to. */
class LinkTest {
    private static final int FRAME_BYTES = 200;
    private static final long FIRST_SEQUENCE = (1L << 32) - 2;
    private static final int TEMPLATE = 77;

    private final List<Integer> received = new ArrayList<>();
    private final Links links = new Links(2, network(), FIRST_SEQUENCE, () -> {});
    private boolean full;
    private int frames;

    @Test
    void smallRecordsShareAFrameThatLeavesWhenItIsSent() {
        assertThat(links.isOpen(1)).isFalse();
        IntStream.range(0, 5).forEach(value -> append(value, 4));
        assertThat(received).isEmpty();
        links.drain();
        assertThat(received).containsExactly(0, 1, 2, 3, 4);
        assertThat(frames).isEqualTo(1);
    }

    @Test
    void aRetractedRecordNeverLeaves() {
        append(1, 4);
        links.to(1).retract(append(2, 100));
        append(3, 4);
        links.to(1).retract(append(4, links.to(1).maxBodyBytes()));
        links.drain();
        assertThat(received).containsExactly(1, 3);
        assertThat(frames).isEqualTo(1);
    }

    @Test
    void recordsKeepTheirOrderWhileTheNetworkFillsAndEmpties() {
        SplittableRandom random = new SplittableRandom(1);
        int congested = 0;
        for (int value = 0; value < 2000; value++) {
            full ^= random.nextInt(10) == 0;
            append(value, random.nextInt(4, links.to(1).maxBodyBytes() + 1));
            congested += links.to(1).isCongested() ? 1 : 0;
            if (random.nextInt(4) == 0) {
                links.drain();
            }
        }
        full = false;
        links.drain();
        assertThat(congested).isPositive();
        assertThat(links.to(1).isCongested()).isFalse();
        assertThat(received).isEqualTo(IntStream.range(0, 2000).boxed().toList());
    }

    @Test
    void aClosedLinkDropsWhatWaitsAndWhatComesLater() {
        full = true;
        IntStream.range(0, 10).forEach(value -> append(value, 100));
        assertThat(links.to(1).backlogBytes()).isPositive();
        links.close(1);
        full = false;
        append(10, 100);
        links.drain();
        assertThat(received).isEmpty();
        assertThat(links.to(1).backlogBytes()).isZero();
    }

    private int append(int value, int bytes) {
        Link link = links.to(1);
        int at = link.append(TEMPLATE, bytes);
        link.frame().buffer.putInt(at, value, LITTLE_ENDIAN);
        return at;
    }

    private boolean offer(Frame frame, int length) {
        if (full) {
            return false;
        }
        assertThat(length).isLessThanOrEqualTo(FRAME_BYTES);
        assertThat(new FrameHeaderDecoder().wrap(frame.buffer, 0).sequence()).isEqualTo(FIRST_SEQUENCE + frames++);
        RecordHeaderDecoder header = new RecordHeaderDecoder();
        for (int at = FrameHeaderDecoder.ENCODED_LENGTH; at < length; at += header.length()) {
            assertThat(header.wrap(frame.buffer, at).templateId()).isEqualTo(TEMPLATE);
            received.add(frame.buffer.getInt(at + Link.RECORD_HEADER_BYTES, LITTLE_ENDIAN));
        }
        return true;
    }

    private Network network() {
        return (Network) Proxy.newProxyInstance(
                Network.class.getClassLoader(),
                new Class<?>[] {Network.class},
                (_, method, arguments) -> switch (method.getName()) {
                    case "offer" -> offer((Frame) arguments[1], (int) arguments[2]);
                    case "maxFrameBytes" -> FRAME_BYTES;
                    case "connect", "disconnect", "sendHeld" -> true;
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }
}
