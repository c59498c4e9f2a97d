package dev.transom.transport.aeron;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class TrainTest {
    private final Train train = new Train();
    private final List<String> writes = new ArrayList<>();
    private final Consumer<ByteBuffer> first = wire("first");
    private final Consumer<ByteBuffer> second = wire("second");

    @Test
    void itLeavesAfterAShortDatagramOrBeforeThoseOfAnotherSocket() {
        assertThat(train.add(first, ByteBuffer.allocate(10), 100)).isFalse();
        add(first, 2, 100);
        assertThat(train.add(second, ByteBuffer.allocate(10), 100)).isFalse();
        assertThat(train.add(first, ByteBuffer.allocate(10), 100)).isTrue();
        add(first, 1, 100);
        add(second, 3, 100);
        train.depart();
        train.depart();
        assertThat(writes).containsExactly("first 210", "first 100", "second 300");
    }

    @Test
    void itNeverHoldsMoreThanTheKernelTakes() {
        add(first, 64, 100);
        add(second, 46, 1440);
        assertThat(writes).containsExactly("first 6400", "second " + 45 * 1440);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theKernelCutsAWriteIntoDatagramsUntilTheOptionIsCleared() throws IOException {
        try (DatagramChannel receiver = DatagramChannel.open();
                DatagramChannel sender = DatagramChannel.open()) {
            receiver.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
            sender.connect(receiver.getLocalAddress());
            Offload offload = requireNonNull(Offload.of(sender), "needs --enable-native-access");
            assertThat(offload.cutWrites(100)).isTrue();
            sender.write(ByteBuffer.allocate(250));
            assertThat(offload.cutWrites(0)).isTrue();
            sender.write(ByteBuffer.allocate(250));

            for (int expected : new int[] {100, 100, 50, 250}) {
                ByteBuffer datagram = ByteBuffer.allocate(1000);
                receiver.receive(datagram);
                assertThat(datagram.position()).isEqualTo(expected);
            }
        }
    }

    private Consumer<ByteBuffer> wire(String name) {
        return bytes -> writes.add(name + " " + bytes.remaining());
    }

    private void add(Consumer<ByteBuffer> wire, int datagrams, int bytes) {
        for (int i = 0; i < datagrams; i++) {
            assertThat(train.add(wire, ByteBuffer.allocate(bytes), bytes)).isTrue();
        }
    }
}
