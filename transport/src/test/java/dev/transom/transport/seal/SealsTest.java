package dev.transom.transport.seal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SealsTest {
    private static final Secret SECRET = new Secret("of this job");
    private static final String TEXT = "thirty-two bytes of one's window";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aDatagramOpensOnceWhateverTheOrder(boolean encrypts) {
        Seals sender = rank(0, encrypts);
        Seals receiver = rank(1, encrypts);
        byte[] first = bytes(sender.sealData(1, plain()));
        byte[] second = bytes(sender.sealData(1, plain()));
        for (byte[] datagram : new byte[][] {second, first}) {
            ByteBuffer received = received(datagram);
            assertThat(receiver.openData(received)).isTrue();
            assertThat(received.flip()).isEqualTo(plain());
            assertThat(receiver.openData(received(datagram))).isFalse();
        }
        assertThat(receiver.rejected()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aSealHoldsForOneJobOneLinkOneDirectionAndOneFlow(boolean encrypts) {
        byte[] data = bytes(rank(0, encrypts).sealData(1, plain()));
        assertThat(new Seals(new Secret("of a later job"), 1, 3, encrypts).openData(received(data)))
                .isFalse();
        assertThat(rank(2, encrypts).openData(received(data))).isFalse();
        assertThat(rank(0, encrypts).openData(received(data))).isFalse();
        assertThat(rank(0, encrypts).openData(received(claiming(1, data)))).isFalse();
        assertThat(rank(1, encrypts).openData(received(claiming(2, data)))).isFalse();
        assertThat(rank(1, encrypts).openFeedback(0, received(data))).isFalse();
        assertThat(rank(1, encrypts).openData(received(data))).isTrue();

        byte[] feedback = bytes(rank(0, encrypts).sealFeedback(1, plain()));
        assertThat(rank(1, encrypts).openFeedback(2, received(feedback))).isFalse();
        assertThat(rank(1, encrypts).openFeedback(0, received(feedback))).isTrue();
    }

    @Test
    void anEncryptedDatagramHidesItsContentAndSurvivesNoChangeOfOneBit() {
        Seals sender = rank(0, true);
        byte[] genuine = bytes(sender.sealData(1, plain()));
        assertThat(genuine).hasSize(TEXT.length() + Seals.MAX_BYTES);
        assertThat(new String(genuine, ISO_8859_1)).doesNotContain("window");
        assertThat(Arrays.copyOf(bytes(sender.sealData(1, plain())), TEXT.length()))
                .as("the same content under the next nonce")
                .isNotEqualTo(Arrays.copyOf(genuine, TEXT.length()));

        Seals receiver = rank(1, true);
        for (int bit = 0; bit < genuine.length * Byte.SIZE; bit++) {
            byte[] changed = genuine.clone();
            changed[bit / Byte.SIZE] ^= (byte) (1 << (bit % Byte.SIZE));
            assertThat(receiver.openData(received(changed)))
                    .as("with bit %d changed", bit)
                    .isFalse();
        }
        assertThat(receiver.openData(received(genuine)))
                .as("the forgeries took nothing's place")
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void noiseOfAnyLengthIsCountedAndOpensNothing(boolean encrypts) {
        Random random = new Random(1);
        Seals receiver = rank(1, encrypts);
        for (int length = 0; length < 200; length++) {
            byte[] noise = new byte[length];
            random.nextBytes(noise);
            assertThat(receiver.openData(received(noise))).isFalse();
            assertThat(receiver.openData(received(length < Integer.BYTES ? noise : claiming(0, noise))))
                    .isFalse();
        }
        assertThat(receiver.rejected()).isEqualTo(400);
        assertThat(receiver.openData(received(bytes(rank(0, encrypts).sealData(1, plain())))))
                .isTrue();
    }

    @Test
    void theSealInPartsIsTheSameAsInOnePiece() {
        ByteBuffer[] parts = rank(0, false).sealDataInParts(1, plain());
        assertThat(ByteBuffer.allocate(100).put(parts[0]).put(parts[1]).flip())
                .isEqualTo(rank(0, false).sealData(1, plain()));
    }

    @Test
    void messagesDecryptInAnyOrderAcrossAChangeOfKey() {
        long firstOfNextKey = 1L << Gcm.MESSAGES_PER_KEY_LOG2;
        Gcm sender = new Gcm(SECRET, "a link");
        Gcm receiver = new Gcm(SECRET, "a link");
        byte[] plain = TEXT.getBytes(ISO_8859_1);
        byte[][] sealed = new byte[2][plain.length + Gcm.TAG_BYTES];
        sender.encrypt(firstOfNextKey - 1, plain, plain.length, sealed[0]);
        sender.encrypt(firstOfNextKey, plain, plain.length, sealed[1]);
        for (int i = 1; i >= 0; i--) {
            byte[] opened = new byte[plain.length];
            assertThat(receiver.decrypt(firstOfNextKey - 1 + i, sealed[i], sealed[i].length, opened))
                    .isEqualTo(plain.length);
            assertThat(opened).isEqualTo(plain);
        }
    }

    @Test
    void theReplayWindowAgreesWithASetOfAllNumbersSeen() {
        Random random = new Random(2);
        ReplayWindow window = new ReplayWindow();
        Set<Long> seen = new HashSet<>();
        long highest = -1;
        for (int step = 0; step < 200_000; step++) {
            int reach = random.nextInt(500) == 0 ? 3 * ReplayWindow.WIDTH : 3;
            long number = highest + random.nextInt(random.nextBoolean() ? -2 * ReplayWindow.WIDTH : -4, reach);
            boolean isNew = number >= 0 && highest - number < ReplayWindow.WIDTH && seen.add(number);
            assertThat(window.isNew(number)).isEqualTo(isNew);
            if (isNew) {
                window.mark(number);
                highest = Math.max(highest, number);
            }
        }
        assertThat(highest).isGreaterThan(100L * ReplayWindow.WIDTH);
    }

    private static Seals rank(int self, boolean encrypts) {
        return new Seals(SECRET, self, 3, encrypts);
    }

    private static ByteBuffer plain() {
        return ByteBuffer.wrap(("skipped" + TEXT).getBytes(ISO_8859_1)).position("skipped".length());
    }

    private static byte[] bytes(ByteBuffer datagram) {
        byte[] bytes = new byte[datagram.remaining()];
        datagram.get(bytes);
        return bytes;
    }

    private static byte[] claiming(int sender, byte[] datagram) {
        return ByteBuffer.wrap(datagram.clone())
                .order(ByteOrder.LITTLE_ENDIAN)
                .putChar(datagram.length - 2 * Character.BYTES, (char) sender)
                .putChar(datagram.length - Character.BYTES, (char) datagram.length)
                .array();
    }

    private static ByteBuffer received(byte[] datagram) {
        return ByteBuffer.allocate(256).put(datagram);
    }
}
