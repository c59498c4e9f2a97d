package dev.transom;

import static dev.transom.LockMode.EXCLUSIVE;
import static dev.transom.LockMode.SHARED;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class LockTest {
    @OnEveryPath
    void anExclusiveLockKeepsOutRanksAndThreadsAndASharedOneSeesWholeUpdates(Topology topology) {
        topology.run(3, world -> {
            for (Window window : List.of(world.allocateWindow(16), world.createWindow(zeros(16)))) {
                inParallel(3, thread -> {
                    for (int i = 0; i < 30; i++) {
                        window.lock(0, thread == 2 ? SHARED : EXCLUSIVE);
                        long value = window.getLong(0, 0);
                        assertThat(window.getLong(0, 8)).isEqualTo(value);
                        if (thread != 2) {
                            window.putLong(0, 0, value + 1);
                            window.putLong(0, 8, value + 1);
                        }
                        window.unlock(0);
                    }
                });
                window.fence();
                assertThat(window.getLong(0, 0)).isEqualTo(3 * 2 * 30);
                window.fence();
            }
        });
    }

    @OnEveryPath
    void theThreadsOfOneRankGetALockInTheOrderInWhichTheyWaited(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            // Its own lock needs no round trip, so a thread that sleeps is in the queue.
            window.lock(world.rank(), EXCLUSIVE);
            List<Integer> order = new CopyOnWriteArrayList<>();
            List<Thread> threads = new ArrayList<>();
            for (int index : IntStream.range(0, 30).toArray()) {
                Thread thread = Thread.ofVirtual().start(() -> {
                    window.lock(world.rank(), EXCLUSIVE);
                    order.add(index);
                    window.unlock(world.rank());
                });
                threads.add(thread);
                Threads.eventually(() -> thread.getState() == Thread.State.TIMED_WAITING);
            }
            window.unlock(world.rank());
            for (Thread thread : threads) {
                thread.join();
            }
            assertThat(order).hasSize(30).isSorted();
        });
    }

    @OnEveryPath
    void sharedLocksAreHeldTogetherAndTryLockGivesUpOnWhatConflicts(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() != 1) {
                window.lock(0, SHARED);
            }
            world.barrier();
            if (world.rank() == 1) {
                assertThat(window.tryLock(0, EXCLUSIVE, Duration.ZERO)).isFalse();
                assertThat(window.tryLock(0, EXCLUSIVE, Duration.ofMillis(5))).isFalse();
                // Having given up, it no longer stands in the queue.
                assertThat(window.tryLock(0, SHARED, Duration.ZERO)).isTrue();
            }
            world.barrier();
            window.unlock(0);
            world.barrier();
            if (world.rank() == 1) {
                assertThat(window.tryLock(0, EXCLUSIVE, Duration.ZERO)).isTrue();
            }
            world.barrier();
            if (world.rank() != 1) {
                assertThat(window.tryLock(0, SHARED, Duration.ofMillis(2))).isFalse();
            }
            world.barrier();
        });
    }

    @OnEveryPath
    void lockAllWaitsForAnExclusiveHolderAndSeesItsPut(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 1) {
                window.lock(0, EXCLUSIVE);
                world.barrier();
                Thread.sleep(20);
                window.putLong(0, 0, 7);
                window.unlock(0);
            } else {
                world.barrier();
                window.lockAll();
                assertThat(longsOf(window.memory())).containsExactly(7);
                window.putLong(1, 0, 8);
                window.unlockAll();
            }
            world.barrier();
            assertThat(longsOf(window.memory())).containsExactly(7 + world.rank());
        });
    }

    @Test
    void aRankThatWaitsForALockSendsNoStreamOfPolls() {
        Topology.UDP.run(2, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 0) {
                window.lock(0, EXCLUSIVE);
            }
            world.barrier();
            if (world.rank() == 1) {
                long before = world.transom().statistics().datagramsSent();
                assertThat(window.tryLock(0, SHARED, Duration.ofMillis(200))).isFalse();
                assertThat(world.transom().statistics().datagramsSent() - before)
                        .isBetween(1L, 60L);
            }
            world.barrier();
        });
    }

    @OnEveryPath
    void aWriterIsServedBeforeReadersThatAskLater(Topology topology) {
        CountDownLatch writerQueued = new CountDownLatch(1);
        topology.run(4, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() < 2) {
                window.lock(0, SHARED);
            }
            world.barrier();
            if (world.rank() == 3) {
                window.lock(0, EXCLUSIVE);
                window.putLong(0, 0, 1);
                window.unlock(0);
                return;
            } else if (world.rank() == 2) {
                // Only a writer in the queue can make a reader wait now.
                while (window.tryLock(0, SHARED, Duration.ZERO)) {
                    window.unlock(0);
                }
                writerQueued.countDown();
            } else {
                writerQueued.await();
                window.unlock(0);
            }
            window.lock(0, SHARED);
            assertThat(window.getLong(0, 0)).isEqualTo(1);
            window.unlock(0);
        });
    }

    @OnEveryPath
    void misuseThrowsAndLeavesTheLocksAsTheyWere(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            int peer = 1 - world.rank();
            assertThatIllegalStateException()
                    .isThrownBy(() -> window.unlock(peer))
                    .withMessageContaining("without lock");
            assertThatIllegalStateException().isThrownBy(window::unlockAll).withMessageContaining("without lockAll");
            window.lock(peer, EXCLUSIVE);
            assertThatIllegalStateException()
                    .isThrownBy(() -> window.lock(peer, SHARED))
                    .withMessageContaining("already");
            assertThatIllegalStateException().isThrownBy(window::lockAll);
            inParallel(1, otherThread -> window.unlock(peer));
            window.lockAll();
            assertThatIllegalStateException().isThrownBy(() -> window.lock(peer, SHARED));
            assertThatIllegalStateException().isThrownBy(() -> window.unlock(peer));
            window.unlockAll();
            window.fence();
            assertThat(window.tryLock(peer, EXCLUSIVE, Duration.ZERO)).isTrue();
        });
    }
}
