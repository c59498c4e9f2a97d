package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.transport.aeron.DatagramTap;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Datagrams that are not the job's own reach a rank's sockets just before the genuine ones, from the same address. */
class StrangersTest {
    private static final int ADDITIONS = 60;
    private static final int AERON_HEADER_BYTES = 32;
    private static final int TOKEN_SEAL_BYTES = 20;
    private static final int NUMBER_AND_SENDER_BYTES = 12;
    private static final String TEXT = "a window's bytes";

    private final AtomicInteger intruders = new AtomicInteger();

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "ON"})
    void aReplayIsDroppedAndCounted(Encryption encryption) throws Exception {
        assertUnharmed(encryption, rank -> precededBy(datagram -> datagram));
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "ON"})
    void theDatagramsOfAnEarlierJobAreDroppedAndCounted(Encryption encryption) throws Exception {
        List<List<ByteBuffer>> tapes = List.of(new CopyOnWriteArrayList<>(), new CopyOnWriteArrayList<>());
        run(encryption, rank -> (to, datagram, wire) -> tapes.get(rank).add(Wires.copyOf(datagram)));
        assertUnharmed(encryption, rank -> {
            AtomicInteger next = new AtomicInteger();
            List<ByteBuffer> tape = tapes.get(rank);
            return precededBy(
                    datagram -> tape.get(next.getAndIncrement() % tape.size()).duplicate());
        });
    }

    /** Right in all but the seal, and with other content where the genuine datagram belongs in the stream. */
    @ParameterizedTest
    @EnumSource(names = {"AUTO", "ON"})
    void aForgeryIsDroppedAndCounted(Encryption encryption) throws Exception {
        assertUnharmed(
                encryption,
                rank -> precededBy(datagram -> {
                    for (int i = Math.min(AERON_HEADER_BYTES, datagram.limit() - TOKEN_SEAL_BYTES);
                            i < datagram.limit() - NUMBER_AND_SENDER_BYTES;
                            i++) {
                        datagram.put(i, (byte) ~datagram.get(i));
                    }
                    return datagram;
                }));
    }

    @Test
    void aBareAeronFrameIsDroppedAndCounted() throws Exception {
        assertUnharmed(
                Encryption.AUTO, rank -> precededBy(datagram -> datagram.limit(datagram.limit() - TOKEN_SEAL_BYTES)));
    }

    @ParameterizedTest
    @CsvSource({"AUTO, true", "ON, false"})
    void onLoopbackAWindowsBytesTravelInClearUnlessEncryptionIsOn(Encryption encryption, boolean visible)
            throws Exception {
        AtomicInteger sightings = new AtomicInteger();
        long rejected = run(encryption, rank -> (to, datagram, wire) -> {
            sightings.addAndGet(Wires.contains(datagram, TEXT) ? 1 : 0);
            return true;
        });
        assertThat(sightings.get() > 0).isEqualTo(visible);
        assertThat(rejected).isZero();
    }

    private DatagramTap precededBy(UnaryOperator<ByteBuffer> intrusion) {
        return (to, datagram, wire) -> {
            wire.accept(intrusion.apply(Wires.copyOf(datagram)));
            intruders.incrementAndGet();
            return true;
        };
    }

    private void assertUnharmed(Encryption encryption, IntFunction<DatagramTap> taps) throws Exception {
        assertThat(run(encryption, taps)).isBetween(2L * ADDITIONS, (long) intruders.get());
    }

    /** Runs a job that checks its own result, and returns how many datagrams its ranks rejected. */
    private static long run(Encryption encryption, IntFunction<DatagramTap> taps) throws Exception {
        try (Job job = Job.create(
                2, Topology.UDP.config().encryption(encryption).tap(taps).build())) {
            Future<Long> other = start(job, 1);
            return start(job, 0).get() + other.get();
        }
    }

    private static Future<Long> start(Job job, int rank) {
        FutureTask<Long> task = new FutureTask<>(() -> {
            try (Transom transom = Transom.join(job.identity(rank), job.config());
                    Window window = transom.world().allocateWindow(Long.BYTES + TEXT.length())) {
                MemorySegment text = MemorySegment.ofArray(TEXT.getBytes(ISO_8859_1));
                window.put(1 - rank, Long.BYTES, text);
                for (int i = 0; i < ADDITIONS; i++) {
                    assertThat(window.getAndAccumulateLong(1 - rank, 0, 1, Op.SUM))
                            .isEqualTo(i);
                }
                window.fence();
                assertThat(window.memory().get(JAVA_LONG, 0)).isEqualTo(ADDITIONS);
                assertThat(window.memory().asSlice(Long.BYTES).mismatch(text)).isEqualTo(-1);
                return transom.statistics().datagramsRejected();
            }
        });
        Thread.ofPlatform().daemon().start(task);
        return task;
    }
}
