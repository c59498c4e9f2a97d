package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.eventually;
import static dev.transom.Threads.inParallel;
import static dev.transom.Threads.runWithManualRank;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** The end of windows and ranks. */
class CloseTest {
    private static final int BYTES = 2 << 20;
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    @OnEveryPath
    void closeCompletesTheCallersOperationsWithoutACallOfAnotherRank(Topology topology) {
        CountDownLatch closed = new CountDownLatch(2);
        topology.run(3, world -> {
            Window window = world.allocateWindow(2L * BYTES);
            if (world.rank() == 0) {
                closed.await();
                assertSameBytes(window.memory().asSlice(0, BYTES), noise(BYTES, 1));
                assertSameBytes(window.memory().asSlice(BYTES), noise(BYTES, 2));
                return;
            }
            long offset = (world.rank() - 1L) * BYTES;
            AtomicInteger callbacks = new AtomicInteger();
            MemorySegment back = zeros(BYTES);
            window.put(
                    0,
                    offset,
                    noise(BYTES, world.rank()),
                    Request.of(callbacks, (request, count) -> count.incrementAndGet()));
            window.get(0, offset, back);
            window.close();
            assertThat(callbacks).hasValue(1);
            assertSameBytes(back, noise(BYTES, world.rank()));
            closed.countDown();
        });
    }

    @OnEveryPath
    void allocatedMemoryOutlivesItsOwnersCloseAndBorrowedMemoryDoesNot(Topology topology) {
        topology.run(3, world -> {
            long[] borrowed = {0};
            Window lent = world.createWindow(longs(borrowed));
            Window allocated = world.allocateWindow(8);
            if (world.rank() == 0) {
                lent.close();
                allocated.close();
            }
            world.barrier();
            if (world.rank() != 0) {
                allocated.lock(0, LockMode.EXCLUSIVE);
                allocated.accumulateLong(0, 0, 1, Op.SUM);
                allocated.unlock(0);
                lent.putLong(0, 0, 1);
                assertThatThrownBy(() -> lent.flush(0))
                        .isInstanceOf(TransomException.class)
                        .hasMessageContaining("closed");
                assertThatThrownBy(allocated::fence)
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContaining("rank 0");
            }
            world.barrier();
            assertThat(world.rank() == 0 ? borrowed[0] : allocated.getLong(0, 0) - 2)
                    .isZero();
        });
    }

    @OnEveryPath
    void aRankThatIsLeavingGoesOnServing(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(8);
            window.memory().set(JAVA_LONG, 0, 40 + world.rank());
            window.fence();
            if (world.rank() == 0) {
                assertThatThrownBy(() -> window.waitUntil(0, value -> false))
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContaining("left");
                assertThat(window.getLong(1, 0)).isEqualTo(41);
                assertThat(window.getAndAccumulateLong(2, 0, 1, Op.SUM)).isEqualTo(42);
            }
        });
    }

    @OnEveryPath
    void anExceptionInsideTryWithResourcesEndsTheJobAndIsTheCause(Topology topology) {
        IOException cause = new IOException("the input is missing");
        assertThatThrownBy(() -> Transom.runLocal(3, topology.config().build(), world -> {
                    try (Window window = world.allocateWindow(8)) {
                        if (world.rank() == 1) {
                            throw cause;
                        }
                        window.fence();
                    }
                }))
                .isInstanceOf(TransomException.class)
                .hasMessageContaining("rank 1 failed")
                .cause()
                .isSameAs(cause);
    }

    @OnEveryPath
    void aFailureThatNothingHasReportedFailsTheJob(Topology topology) {
        assertThatThrownBy(() -> Transom.runLocal(
                        2,
                        topology.config().build(),
                        world -> world.createDynamicWindow().putLong(1, 8, 1)))
                .isInstanceOf(TransomException.class)
                .hasMessageContaining("refused 8 bytes at offset 8");
    }

    @OnEveryPath
    void everyRequestThatIsAcceptedWhileAnotherThreadClosesCallsBackOnce(Topology topology) {
        AtomicInteger accepted = new AtomicInteger();
        AtomicInteger callbacks = new AtomicInteger();
        topology.run(3, world -> {
            for (int round = 0; round < 10; round++) {
                Window window = world.allocateWindow(64);
                CountDownLatch started = new CountDownLatch(50);
                inParallel(3, thread -> {
                    if (thread == 1) {
                        started.await();
                        window.close();
                        return;
                    }
                    try {
                        for (int i = 0; i < 500; i++) {
                            window.get(
                                    i % 3,
                                    0,
                                    zeros(64),
                                    Request.of(callbacks, (request, count) -> count.incrementAndGet()));
                            accepted.incrementAndGet();
                            started.countDown();
                        }
                    } catch (IllegalStateException e) {
                        assertThat(e).hasMessage("the window is closed");
                    }
                });
            }
        });
        assertThat(callbacks).hasValue(accepted.get());
    }

    @OnEveryPath
    void closeEndsTheWaitsOfOtherThreads(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 1) {
                window.lock(1, LockMode.EXCLUSIVE);
            }
            world.barrier();
            if (world.rank() == 0) {
                window.post(1);
                List<ThrowingCallable> waits = List.of(
                        window::fence,
                        window::awaitComplete,
                        () -> window.start(1),
                        () -> window.lock(1, LockMode.SHARED),
                        () -> window.waitUntil(0, value -> false));
                inParallel(waits.size() + 1, thread -> {
                    if (thread < waits.size()) {
                        assertThatThrownBy(waits.get(thread)).hasMessageContaining("closed");
                    } else {
                        Thread.sleep(20);
                        window.close();
                    }
                });
            }
            world.barrier();
            if (world.rank() == 1) {
                window.unlock(1);
                assertThat(window.tryLock(1, LockMode.EXCLUSIVE, PATIENCE)).isTrue();
            }
        });
    }

    @OnEveryPath
    void aCloseInTheMiddleOfOtherThreadsCallsLeavesNoLockHeld(Topology topology) {
        MemorySegment addends = zeros(1 << 15);
        topology.run(2, world -> {
            for (int round = 0; round < 20; round++) {
                Window window = world.allocateWindow(addends.byteSize());
                if (world.rank() == 0) {
                    closeDuring(window, () -> window.accumulate(1, 0, addends, DataType.LONG, Op.SUM), () -> {
                        window.lock(1, LockMode.EXCLUSIVE);
                        window.unlock(1);
                    });
                }
                world.barrier();
                if (world.rank() == 1) {
                    assertThat(window.getAndAccumulateLong(1, 0, 1, Op.SUM)).isZero();
                    // The first may only warn that the lock was held at the close.
                    boolean warned = catchThrowable(() -> window.lock(1, LockMode.EXCLUSIVE)) != null;
                    assertThat(!warned || window.tryLock(1, LockMode.EXCLUSIVE, PATIENCE))
                            .isTrue();
                    window.close();
                }
            }
        });
    }

    @Test
    void aSecondCloseWaitsForTheOperationsThatTheFirstCompletes() {
        CountDownLatch outside = new CountDownLatch(1);
        CountDownLatch bothWait = new CountDownLatch(1);
        runWithManualRank(Topology.UDP, 2, 1, world -> {
            Window window = world.allocateWindow(8);
            world.barrier();
            if (world.rank() == 1) {
                outside.countDown();
                bothWait.await();
                return;
            }
            outside.await();
            Request<?> put = window.put(1, 0, zeros(8), Request.create());
            List<Thread> closers = new CopyOnWriteArrayList<>();
            inParallel(3, thread -> {
                if (thread == 1) {
                    eventually(() -> closers.size() == 2 && closers.stream().allMatch(CloseTest::waitsOrHasEnded));
                    bothWait.countDown();
                } else {
                    closers.add(Thread.currentThread());
                    window.close();
                    assertThat(put.isDone()).isTrue();
                }
            });
        });
    }

    @Test
    void closeDoesNotWaitForARankWhoseLockItOnlyAskedFor() {
        CountDownLatch closed = new CountDownLatch(1);
        runWithManualRank(Topology.UDP, 2, 1, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 1) {
                window.lock(1, LockMode.EXCLUSIVE);
            }
            world.barrier();
            if (world.rank() == 0) {
                assertThat(window.tryLock(1, LockMode.SHARED, Duration.ZERO)).isFalse();
                window.close();
                closed.countDown();
            }
            closed.await();
        });
    }

    private static boolean waitsOrHasEnded(Thread thread) {
        return !thread.isAlive()
                || Arrays.stream(thread.getStackTrace())
                        .anyMatch(frame -> frame.getClassName().endsWith("Waiting"));
    }

    /** Repeats each of {@code calls} on a thread of its own, until the close ends it. */
    private static void closeDuring(Window window, Runnable... calls) {
        CountDownLatch running = new CountDownLatch(calls.length);
        inParallel(2 * calls.length, thread -> {
            if (thread == 1) {
                running.await();
                window.close();
            } else if (thread % 2 == 0) {
                assertThatThrownBy(() -> {
                            while (true) {
                                calls[thread / 2].run();
                                running.countDown();
                            }
                        })
                        .hasMessageContaining("closed");
            }
        });
    }
}
