package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.eventually;
import static dev.transom.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.time.Duration;

/** Post, start, complete and awaitComplete. */
class EpochTest {
    @OnEveryPath
    void neighboursInARingExchangeManyRounds(Topology topology) {
        topology.run(4, world -> {
            Window window = world.allocateWindow(16);
            int left = (world.rank() + 3) % 4;
            int right = (world.rank() + 1) % 4;
            for (long round = 0; round < 100; round++) {
                window.post(left, right);
                window.start(right, left);
                window.putLong(right, 0, 10 * round + world.rank());
                window.putLong(left, 8, 10 * round + world.rank());
                window.complete();
                window.awaitComplete();
                assertThat(longsOf(window.memory())).containsExactly(10 * round + left, 10 * round + right);
            }
        });
    }

    @OnEveryPath
    void aCloseEndsTheWaitsForItsPostAndCompleteWhileItsRankGoesOn(Topology topology) {
        topology.run(3, world -> {
            try (Window window = world.allocateWindow(8)) {
                if (world.rank() == 1) {
                    window.post(0);
                    assertThatThrownBy(window::awaitComplete).hasMessageContaining("rank 0 has closed the window");
                } else if (world.rank() == 2) {
                    assertThatThrownBy(() -> window.start(0)).hasMessageContaining("rank 0 has closed the window");
                }
                if (world.rank() != 0) {
                    world.barrier();
                }
            }
            if (world.rank() == 0) {
                world.barrier();
            }
        });
    }

    @OnEveryPath
    void theOthersFinishAnEpochThatLosesARankAndStayInStep(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 2) {
                return;
            }
            int other = 1 - world.rank();
            window.post(other, 2);
            assertThatThrownBy(() -> window.start(other, 2)).isInstanceOf(PeerFailedException.class);
            assertThatThrownBy(window::awaitComplete).isInstanceOf(PeerFailedException.class);
            assertThatIllegalStateException().isThrownBy(() -> window.post(other));
            for (long round = 1; round <= 20; round++) {
                window.start(other);
                window.putLong(other, 0, round);
                window.complete();
                window.awaitComplete();
                assertThat(longsOf(window.memory())).containsExactly(round);
                window.post(other);
            }
        });
    }

    @OnEveryPath
    void anEarlyPostOfAnotherRankDoesNotLetAStartThrough(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 2) {
                window.post(0);
            }
            world.barrier();
            if (world.rank() == 0) {
                for (int target = 1; target <= 2; target++) {
                    window.start(target);
                    window.putLong(target, 0, target);
                    window.complete();
                }
                return;
            } else if (world.rank() == 1) {
                assertThat(window.waitUntil(0, value -> value != 0, Duration.ofMillis(30)))
                        .isEmpty();
                window.post(0);
            }
            window.awaitComplete();
            assertThat(longsOf(window.memory())).containsExactly(world.rank());
        });
    }

    @OnEveryPath
    void aLargeGetSeesTheOldDataWholeThoughItsTargetOverwritesAfterAwaitComplete(Topology topology) {
        int bytes = 3 << 20;
        topology.run(3, world -> {
            Window window = world.allocateWindow(bytes);
            if (world.rank() == 0) {
                window.memory().copyFrom(noise(bytes, 1));
                window.post(1, 2);
                window.awaitComplete();
                window.memory().fill((byte) 0);
            } else {
                MemorySegment seen = zeros(bytes);
                window.start(0);
                window.get(0, 0, seen);
                window.complete();
                assertSameBytes(seen, noise(bytes, 1));
            }
        });
    }

    @OnEveryPath
    void oneThreadAwaitsCompletionWhileAnotherUsesASecondWindow(Topology topology) {
        topology.run(2, world -> {
            Window first = world.allocateWindow(8);
            Window second = world.allocateWindow(8);
            int peer = 1 - world.rank();
            first.post(peer);
            inParallel(2, thread -> {
                if (thread == 0) {
                    first.awaitComplete();
                    assertThat(longsOf(first.memory())).containsExactly(20);
                    return;
                }
                for (int i = 0; i < 20; i++) {
                    second.accumulateLong(peer, 0, 1, Op.SUM);
                    second.fence();
                }
                first.start(peer);
                first.putLong(peer, 0, second.getLong(peer, 0));
                first.complete();
            });
        });
    }

    @OnEveryPath
    void testCompleteEndsTheEpochOnlyOnceEveryOriginHasCompleted(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            window.post(0, 1);
            window.start(0, 1);
            window.accumulateLong(0, 0, 1, Op.SUM);
            window.accumulateLong(1, 0, 1, Op.SUM);
            assertThat(window.testComplete()).isFalse();
            window.complete();
            eventually(window::testComplete);
            assertThat(longsOf(window.memory())).containsExactly(2);
            assertThatIllegalStateException().isThrownBy(window::testComplete);
        });
    }

    @OnEveryPath
    void misuseThrowsAndOpensNoEpoch(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            int peer = 1 - world.rank();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> window.post(peer, 2))
                    .withMessageContaining("no rank 2");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> window.start(peer, peer))
                    .withMessageContaining("twice");
            assertThatIllegalStateException().isThrownBy(window::complete).withMessage("complete without start");
            assertThatIllegalStateException()
                    .isThrownBy(window::awaitComplete)
                    .withMessage("awaitComplete without post");
            window.post(peer);
            assertThatIllegalStateException().isThrownBy(() -> window.post(peer));
            window.start(peer);
            assertThatIllegalStateException().isThrownBy(() -> window.start(peer));
            window.complete();
            window.awaitComplete();
        });
    }
}
