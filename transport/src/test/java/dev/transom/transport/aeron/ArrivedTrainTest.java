package dev.transom.transport.aeron;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.transport.seal.Seals;
import dev.transom.transport.seal.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.DatagramChannel;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@EnabledOnOs(OS.LINUX)
class ArrivedTrainTest {
    private final Secret secret = new Secret(Secret.randomText());
    private final ArrivedTrain train = new ArrivedTrain();
    private final ByteBuffer datagram = ByteBuffer.allocate(2000);
    private DatagramChannel sender;
    private DatagramChannel receiver;

    @BeforeEach
    void connect() throws IOException {
        receiver = DatagramChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
        sender = DatagramChannel.open().connect(receiver.getLocalAddress());
        receiver.connect(sender.getLocalAddress());
        assertThat(offload(receiver).joinReads()).isTrue();
    }

    @AfterEach
    void close() throws IOException {
        sender.close();
        receiver.close();
    }

    @ParameterizedTest
    @CsvSource({"true, 0, 32", "true, 1, 32", "true, 3, 1408", "true, 44, 64", "false, 0, 1408", "false, 44, 1408"})
    void oneReadIsPartedIntoTheDatagramsThatWereSealed(boolean encrypts, int full, int lastBytes) throws IOException {
        Seals sealing = new Seals(secret, 0, 2, encrypts);
        Seals opening = new Seals(secret, 1, 2, encrypts);
        List<Integer> sent = new ArrayList<>();
        ByteBuffer write = ByteBuffer.allocate(1 << 16);
        for (int i = 0; i <= full; i++) {
            sent.add(i < full ? 1408 : lastBytes);
            write.put(sealing.sealData(1, ByteBuffer.allocate(sent.getLast()).putInt(0, i)));
        }
        assertThat(offload(sender).cutWrites(1408 + sealing.addedBytes())).isTrue();
        sender.write(write.flip());

        assertThat(train.read(receiver)).isTrue();
        List<Integer> arrived = new ArrayList<>();
        while (train.hasNext()) {
            train.next(datagram);
            assertThat(opening.openData(datagram)).isTrue();
            assertThat(Integer.reverseBytes(datagram.getInt(0))).isEqualTo(arrived.size());
            arrived.add(datagram.position());
        }
        assertThat(arrived).isEqualTo(sent);
    }

    @Test
    void noiseIsPassedOnToBeRejectedWhateverLengthsItClaims() throws IOException {
        Seals opening = new Seals(secret, 1, 2, false);
        Random random = new Random(1);
        for (int round = 1; round <= 2000; round++) {
            // Every 16-bit word is a small length, so that many claims fit.
            byte[] noise = new byte[1 + random.nextInt(round % 2 == 0 ? 100 : 3000)];
            for (int i = noise.length % 2; i < noise.length; i += 2) {
                noise[i] = (byte) random.nextInt(64);
            }
            sender.write(ByteBuffer.wrap(noise));
            assertThat(train.read(receiver)).isTrue();
            int bytes = 0;
            while (train.hasNext()) {
                train.next(datagram);
                bytes += datagram.position();
                assertThat(opening.openData(datagram)).isFalse();
            }
            assertThat(bytes).isBetween(Math.min(noise.length, datagram.capacity()), noise.length);
        }
        assertThat(opening.rejected()).isGreaterThan(2000);
    }

    private static Offload offload(DatagramChannel channel) {
        return requireNonNull(Offload.of(channel), "needs --enable-native-access");
    }
}
