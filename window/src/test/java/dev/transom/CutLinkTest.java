package dev.transom;

import static dev.transom.FaultyJob.assertBlames;
import static dev.transom.FaultyJob.meet;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A link carries nothing for a while. */
class CutLinkTest {
    private static final int ADDITIONS = 200_000;

    private final Wires wires = new Wires();

    @ParameterizedTest
    @EnumSource(names = {"UDP", "MIXED"})
    void theTotalIsExactIfTheLinkIsBackBeforeTheTimeout(Topology topology) {
        Transom.runLocal(3, wires.between(topology).build(), world -> {
            Window window = world.allocateWindow(8);
            for (int i = 0; i < ADDITIONS; i++) {
                if (i == ADDITIONS / 2 && world.rank() == 1) {
                    wires.cut(0, 1);
                    Threads.eventually(() -> wires.dropped() > 0);
                    CompletableFuture.delayedExecutor(400, MILLISECONDS).execute(wires::restore);
                }
                window.accumulateLong(0, 0, 1, Op.SUM);
            }
            window.fence();
            assertThat(window.getLong(0, 0)).isEqualTo(3L * ADDITIONS);
        });
        assertThat(wires.dropped()).isPositive();
    }

    @Test
    void aLinkThatIsBackAfterTheTimeoutStaysFailedAndItsStreamHasNoGap() throws Exception {
        CountDownLatch givenUp = new CountDownLatch(2);
        CountDownLatch triedAgain = new CountDownLatch(1);
        FaultyJob.run(2, wires.between(Topology.UDP).failureTimeout(Duration.ofSeconds(1)), world -> {
            Window window = world.allocateWindow(16);
            meet();
            if (world.rank() == 1) {
                window.accumulateLong(0, 0, 1, Op.SUM);
                window.flush(0);
                wires.cut(0, 1);
                assertBlames(0, () -> {
                    for (int i = 0; i < ADDITIONS; i++) {
                        window.accumulateLong(0, 0, 1, Op.SUM);
                    }
                    window.flush(0);
                });
                givenUp.countDown();
                givenUp.await();
                wires.restore();
                window.accumulateLong(0, 8, 1, Op.SUM);
                assertBlames(0, () -> window.flush(0));
                triedAgain.countDown();
            } else {
                assertBlames(1, world::barrier).withMessageContaining("silent");
                givenUp.countDown();
                triedAgain.await();
                // Longer than Aeron's heartbeat, which would have the lost part sent again.
                Thread.sleep(250);
                assertThat(window.memory().toArray(JAVA_LONG)).containsExactly(1, 0);
            }
        });
    }

    @Test
    void theRestCarryOnWithoutARankThatIsCutOff() throws Exception {
        FaultyJob.run(4, wires.between(Topology.UDP).failureTimeout(Duration.ofSeconds(1)), world -> {
            meet();
            if (world.rank() == 3) {
                wires.isolate(3);
            }
            // Signals that got through before the cut would rightly let rank 3 finish its barrier.
            meet();
            if (world.rank() == 3) {
                assertThatExceptionOfType(PeerFailedException.class).isThrownBy(world::barrier);
                return;
            }
            assertBlames(3, world::barrier);
            assertThat(world.shrink().allReduce(1, Op.SUM)).isEqualTo(3);
        });
    }

    @Test
    void aReplyThatComesAfterItsWaitTimedOutGoesToItsOwnRequestAlone() {
        Transom.runLocal(2, wires.between(Topology.UDP).build(), world -> {
            Window window = world.allocateWindow(16);
            window.memory().copyFrom(MemorySegment.ofArray(new long[] {11, 22}));
            window.fence();
            if (world.rank() == 0) {
                long[] late = new long[1];
                wires.stall(1, 0);
                Request<?> request = Request.create();
                window.get(1, 0, MemorySegment.ofArray(late), request);
                assertThat(request.await(Duration.ofMillis(20))).isFalse();
                assertThatExceptionOfType(IllegalStateException.class)
                        .isThrownBy(() -> window.getLong(1, 8, request))
                        .withMessageContaining("still pending");

                // A scalar call has no buffer of the caller's, and its thread uses the same scratch for the next.
                Thread.currentThread().interrupt();
                assertThatExceptionOfType(TransomException.class).isThrownBy(() -> window.getLong(1, 0));
                assertThat(Thread.interrupted()).isTrue();
                wires.restore();
                assertThat(window.getLong(1, 8)).isEqualTo(22);
                request.await();
                assertThat(late).containsExactly(11);
            }
            window.fence();
        });
    }

    @Test
    void aReplyThatComesAfterItsBufferWasFreedFailsItsRequestAlone() {
        Transom.runLocal(2, wires.between(Topology.UDP).build(), world -> {
            Window window = world.allocateWindow(8);
            window.putLong(world.rank(), 0, 11);
            window.fence();
            if (world.rank() == 0) {
                Request<?> request = Request.create();
                wires.stall(1, 0);
                try (Arena arena = Arena.ofShared()) {
                    assertThat(window.get(1, 0, arena.allocate(8), request).await(Duration.ofMillis(20)))
                            .isFalse();
                }
                wires.restore();
                assertThatExceptionOfType(TransomException.class)
                        .isThrownBy(request::await)
                        .withMessageContaining("was closed before");
                assertThat(window.getLong(1, 0)).isEqualTo(11);
            }
            window.fence();
        });
    }

    @Test
    void aPutThatComesAfterItsWindowClosedTouchesNeitherItNorTheNext() {
        CountDownLatch sent = new CountDownLatch(1);
        CountDownLatch reopened = new CountDownLatch(1);
        Transom.runLocal(2, wires.between(Topology.UDP).build(), world -> {
            long[] memory = new long[1];
            Communicator alone = world.split(world.rank(), 0);
            Window window = world.createWindow(MemorySegment.ofArray(memory));
            if (world.rank() == 0) {
                window.getLong(1, 0);
                wires.stall(0, 1);
                Request<?> put = Request.create();
                window.put(1, 0, MemorySegment.ofArray(new long[] {7}), put);
                sent.countDown();
                reopened.await();
                wires.restore();
                assertThatExceptionOfType(TransomException.class)
                        .isThrownBy(put::await)
                        .withMessageContaining("has closed the window");
            } else {
                sent.await();
                window.close();
                alone.createWindow(MemorySegment.ofArray(memory));
                reopened.countDown();
            }
            world.barrier();
            assertThat(memory).containsExactly(0);
        });
    }
}
