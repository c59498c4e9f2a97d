package dev.transom;

import static dev.transom.Segments.longs;
import static dev.transom.Segments.longsOf;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Streams of scalar accumulates on the direct path, which are gathered before they are applied. */
class BurstTest {
    private static final int STREAM = 1001;

    @Test
    void everyOtherUseOfTheTargetComesAfterWhatWasGathered() {
        alone(Progress.MANUAL, window -> {
            List<Runnable> uses = List.of(
                    () -> window.flush(0),
                    window::flushAll,
                    window::fence,
                    () -> window.getLong(0, 8),
                    () -> window.putLong(0, 8, 1),
                    () -> window.put(0, 8, longs(1)),
                    () -> window.get(0, 8, longs(1), Request.create()),
                    () -> window.accumulateLong(0, 8, 1, Op.MAX),
                    () -> window.compareAndExchangeLong(0, 8, 0, 1),
                    () -> window.signal(0, 8, 1, Op.SUM),
                    () -> window.waitUntil(8, any -> true),
                    window::post,
                    () -> Threads.inParallel(1, other -> window.flush(0)));
            for (Runnable use : uses) {
                long total = streamUntilSomeWait(window);
                use.run();
                assertThat(counter(window)).as("use %d", uses.indexOf(use)).isEqualTo(total);
                window.flush(0);
            }
        });
    }

    @Test
    void whatWasGatheredArrivesThoughNobodyCallsAgain() {
        TestJob.of(1, Config.defaults()).run(world -> {
            Window window = world.allocateWindow(16);
            long total = streamUntilSomeWait(window);
            Threads.eventually(() -> counter(window) == total);
        });
    }

    @Test
    void theNextHolderOfALockAndWhoeverOutlastsACloseSeeAllOfIt() {
        TestJob job = TestJob.of(2, Config.builder().progress(Progress.MANUAL).build());
        long[] total = new long[1];
        job.run(world -> {
            Window window = world.allocateWindow(16);
            for (int round = 0; round < 200; round++) {
                window.lock(0, LockMode.EXCLUSIVE);
                assertThat(counter(window)).isEqualTo(total[0]);
                total[0] = streamUntilSomeWait(window);
                window.unlock(0);
            }
            world.barrier();
            if (world.rank() == 1) {
                total[0] = streamUntilSomeWait(window);
                window.close();
            }
            job.meet();
            assertThat(world.rank() == 1 || counter(window) == total[0]).isTrue();
        });
    }

    /** The visit waits at the second stripe until the creator, which was adding to the first, sleeps. */
    @Test
    void anAddThatCrossesASlowVisitOfAnotherThreadIsNotLost() {
        TestJob.of(1, Config.builder().progress(Progress.MANUAL).build()).run(world -> {
            Window window = world.allocateWindow(2L * StripeLocks.STRIPE_BYTES);
            StripeLocks locks = requireNonNull(((RankWindow) window).route(0).memory).locks;
            Thread creator = Thread.currentThread();
            for (int round = 0; round < 300; round++) {
                long total = streamUntilSomeWait(window);
                window.accumulateLong(0, StripeLocks.STRIPE_BYTES, 1, Op.SUM);
                long second = locks.lock(StripeLocks.STRIPE_BYTES);
                Thread others = Thread.ofPlatform()
                        .start(() -> Threads.inParallel(2, part -> {
                            if (part == 0) {
                                window.flush(0);
                            } else {
                                Threads.eventually(() -> creator.getState() != Thread.State.RUNNABLE);
                                locks.unlock(second);
                            }
                        }));
                for (; others.isAlive(); total++) {
                    window.accumulateLong(0, 0, 1, Op.SUM);
                }
                window.flush(0);
                assertThat(counter(window)).as("round %d", round).isEqualTo(total);
            }
        });
    }

    @Test
    void anAddThatCrossesAnotherThreadsCloseIsAppliedOrThrows() {
        TestJob job = TestJob.of(2, Config.builder().progress(Progress.MANUAL).build());
        long[] accepted = new long[1];
        job.run(world -> {
            for (int round = 0; round < 100; round++) {
                Window window = world.allocateWindow(16);
                if (world.rank() == 1) {
                    accepted[0] = streamUntilSomeWait(window);
                    Thread closer = Thread.ofPlatform().start(window::close);
                    assertThatThrownBy(() -> {
                                for (; ; accepted[0]++) {
                                    window.accumulateLong(0, 0, 1, Op.SUM);
                                }
                            })
                            .hasMessageContaining("closed");
                    closer.join();
                }
                job.meet();
                if (world.rank() == 0) {
                    // The call that threw may have been stopped after its store.
                    assertThat(counter(window)).as("round %d", round).isBetween(accepted[0], accepted[0] + 1);
                    window.close();
                }
            }
        });
    }

    @Test
    void accumulatesThatComeSlowlyNeverWait() {
        alone(Progress.MANUAL, window -> {
            for (int i = 1; i <= 10 * Burst.MIN_LENGTH; i++) {
                for (long startNs = System.nanoTime(); System.nanoTime() - startNs < 2000; ) {
                    Thread.onSpinWait();
                }
                window.accumulateLong(0, 0, 1, Op.SUM);
                assertThat(counter(window)).isEqualTo(i);
            }
        });
    }

    @Test
    void memoryThatItsOwnerClosesMeanwhileFailsTheFlush() {
        TestJob.of(1, Config.builder().progress(Progress.MANUAL).build()).run(world -> {
            Window window;
            try (Arena arena = Arena.ofShared()) {
                window = world.createWindow(arena.allocate(16, 8));
                streamUntilSomeWait(window);
            }
            assertThatExceptionOfType(TransomException.class)
                    .isThrownBy(() -> window.flush(0))
                    .withMessageContaining("closed");
        });
    }

    @Test
    void everyWidthKeepsItsArithmeticAndItsOrder() {
        alone(Progress.AUTOMATIC, window -> {
            for (int i = 1; i <= 200_000; i++) {
                window.accumulateInt(0, 4, i, Op.REPLACE);
            }
            for (int i = 0; i < 200_000; i++) {
                window.accumulateDouble(0, 8, 0.5, Op.SUM);
            }
            window.flush(0);
            assertThat(window.memory().asSlice(0, 8).toArray(JAVA_INT)).containsExactly(0, 200_000);
            assertThat(window.memory().get(JAVA_DOUBLE, 8)).isEqualTo(100_000);
        });
    }

    @OnEveryPath
    void streamsOfSeveralRanksAndThreadsLoseNothing(Topology topology) {
        int words = 1 << 18;
        int updates = 100_000;
        topology.run(3, world -> {
            Window window = world.allocateWindow(8L * words);
            Consumer<SplittableRandom> stream = random -> {
                for (int i = 0; i < updates; i++) {
                    window.accumulateLong(0, 8L * random.nextInt(words), 1, Op.SUM);
                }
            };
            Thread other = Thread.ofPlatform().start(() -> stream.accept(new SplittableRandom(world.rank() + 3)));
            stream.accept(new SplittableRandom(world.rank()));
            other.join();
            window.fence();
            if (world.rank() == 0) {
                long[] expected = new long[words];
                for (int seed = 0; seed < 6; seed++) {
                    SplittableRandom random = new SplittableRandom(seed);
                    for (int i = 0; i < updates; i++) {
                        expected[random.nextInt(words)]++;
                    }
                }
                assertThat(longsOf(window.memory())).isEqualTo(expected);
            }
        });
    }

    private static void alone(Progress progress, Consumer<Window> program) {
        TestJob.of(1, Config.builder().progress(progress).build())
                .run(world -> program.accept(world.allocateWindow(16)));
    }

    /** Counts up rank 0's first long until the memory lags behind, and returns what it should then hold. */
    private static long streamUntilSomeWait(Window window) {
        long total = counter(window);
        do {
            for (int i = 0; i < STREAM; i++) {
                window.accumulateLong(0, 0, 1, Op.SUM);
            }
            total += STREAM;
        } while (counter(window) == total);
        return total;
    }

    private static long counter(Window window) {
        MemorySegment memory = window.sharedMemory(0).orElseThrow();
        return (long) JAVA_LONG.varHandle().getVolatile(memory, 0L);
    }
}
