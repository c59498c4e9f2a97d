package dev.transom;

import static dev.transom.FaultyJob.meet;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.transom.transport.host.Uninterrupted;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rank's own code gets in the library's way: callbacks that misbehave, and interrupts. */
class DisturbedRankTest {
    @OnEveryPath
    void aCallbackThatThrowsOrCallsFenceIsLoggedAndTheRankLivesOn(Topology topology) {
        try (LogCapture log = new LogCapture()) {
            topology.run(2, world -> {
                Window window = world.allocateWindow(8);
                if (world.rank() == 0) {
                    List<Runnable> misdeeds = List.of(window::fence, () -> {
                        throw new StackOverflowError("on purpose");
                    });
                    for (Runnable misdeed : misdeeds) {
                        window.getAndAccumulateLong(1, 0, 1, Op.SUM, Request.of(misdeed, (request, it) -> it.run()))
                                .await();
                    }
                }
                window.fence();
                assertThat(window.getLong(1, 0)).isEqualTo(2);
            });
            assertThat(log.lines())
                    .satisfiesExactly(
                            line -> assertThat(line).contains("A callback on rank 0 threw", "fence waits"),
                            line -> assertThat(line).contains("A callback on rank 0 threw", "on purpose"));
        }
    }

    @Test
    void ranksWhoseCallbacksSleepPastTheFailureTimeoutGoOnServing() {
        sleepInCallbacks(Duration.ofSeconds(1), Duration.ofMillis(1500));
    }

    @Test
    @Tag("soak")
    void soDoRanksWhoseCallbacksSleepForHalfAMinute() {
        sleepInCallbacks(Config.defaults().failureTimeout(), Duration.ofSeconds(30));
    }

    @OnEveryPath
    void anInterruptEndsOnlyTheCallThatWaits(Topology topology) throws Exception {
        FaultyJob.run(2, topology.config(), world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 1) {
                window.lock(1, LockMode.EXCLUSIVE);
            }
            meet();
            if (world.rank() == 0) {
                assertEndsByInterrupt(() -> window.waitUntil(0, value -> value != 0));
                assertEndsByInterrupt(() -> window.lock(1, LockMode.EXCLUSIVE));
                assertEndsByInterrupt(() -> window.start(1));
                assertEndsByInterrupt(window::fence);
                assertEndsByInterrupt(() -> world.allReduce(10, Op.SUM));
            }
            meet();
            if (world.rank() == 1) {
                // The collectives that were interrupted still count.
                window.unlock(1);
                window.fence();
                assertThat(world.allReduce(1, Op.SUM)).isEqualTo(11);
            }
            window.lock(1, LockMode.EXCLUSIVE);
            window.putLong(1, 0, window.getLong(1, 0) + 1);
            window.unlock(1);
            window.fence();
            assertThat(world.allReduce(window.getLong(1, 0), Op.SUM)).isEqualTo(4);
        });
    }

    /** The first operations also open links, whose files an interrupt would close. */
    @OnEveryPath
    void aHailOfInterruptsLosesNoOperation(Topology topology) {
        int additions = 1000;
        topology.run(4, world -> {
            Window window = world.allocateWindow(8);
            AtomicBoolean done = new AtomicBoolean();
            Thread worker = Thread.ofPlatform().daemon().start(() -> {
                for (int i = 0; i < additions; i++) {
                    Request<?> request = Request.create();
                    window.getAndAccumulateLong(i % 4, 0, 1, Op.SUM, request);
                    awaitDespiteInterrupts(request);
                }
                done.set(true);
            });
            while (worker.isAlive()) {
                worker.interrupt();
                LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(100_000));
            }
            assertThat(done).isTrue();
            window.fence();
            assertThat(window.getLong(world.rank(), 0)).isEqualTo(additions);
        });
    }

    /** Rank 0 runs its callback itself, and rank 1 leaves its own to the library's thread. */
    private static void sleepInCallbacks(Duration failureTimeout, Duration sleep) {
        Transom.runLocal(
                4, Topology.MIXED.config().failureTimeout(failureTimeout).build(), world -> {
                    Window window = world.allocateWindow(16);
                    CompletableFuture<Long> servedMeanwhile = new CompletableFuture<>();
                    Request<Duration> request = Request.of(sleep, (done, duration) -> {
                        window.signal(2, 8, 1, Op.SUM);
                        new CompletableFuture<>()
                                .completeOnTimeout("", duration.toNanos(), NANOSECONDS)
                                .join();
                        while (window.memory().get(JAVA_LONG, 0) == 0) {
                            LockSupport.parkNanos(1_000_000);
                        }
                        servedMeanwhile.complete(window.memory().get(JAVA_LONG, 0));
                    });
                    if (world.rank() < 2) {
                        window.getLong(1 - world.rank(), 0, request);
                        if (world.rank() == 0) {
                            request.await();
                        }
                        assertThat(servedMeanwhile.get()).isOne();
                    } else {
                        while (window.getLong(2, 8) < 2) {
                            Thread.sleep(1);
                        }
                        window.getAndAccumulateLong(3 - world.rank(), 0, 1, Op.SUM);
                    }
                    window.fence();
                });
    }

    @Test
    void aHailOfInterruptsFailsNoCreation() {
        long bytes = 16 << 20;
        Topology.DIRECT.run(2, world -> {
            Thread creator = Thread.currentThread();
            AtomicBoolean made = new AtomicBoolean();
            Thread hail = Thread.ofPlatform().daemon().start(() -> {
                while (!made.get()) {
                    creator.interrupt();
                    LockSupport.parkNanos(500_000);
                }
            });
            Window window;
            try {
                window = world.allocateWindow(bytes);
            } finally {
                made.set(true);
                Uninterrupted.join(hail);
                Thread.interrupted();
            }
            window.putLong(1 - world.rank(), bytes - 8, 7);
            window.fence();
            assertThat(window.memory().get(JAVA_LONG, bytes - 8)).isEqualTo(7);
        });
    }

    private static void assertEndsByInterrupt(Runnable wait) throws InterruptedException {
        Thread waiter = Thread.currentThread();
        Thread interrupter = Thread.ofPlatform().start(() -> {
            LockSupport.parkNanos(5_000_000);
            waiter.interrupt();
        });
        assertThatExceptionOfType(TransomException.class)
                .isThrownBy(wait::run)
                .withMessageStartingWith("interrupted while waiting for");
        assertThat(Thread.interrupted()).isTrue();
        interrupter.join();
    }

    private static void awaitDespiteInterrupts(Request<?> request) {
        do {
            try {
                request.await();
            } catch (Interruption e) {
                assertThat(Thread.interrupted()).isTrue();
            }
        } while (!request.isDone());
    }
}
