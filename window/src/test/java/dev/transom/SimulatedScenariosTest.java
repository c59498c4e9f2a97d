package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.SimulatedJob.Conditions;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Cases that the random programs reach seldom. A seed means another run after any change, so these are scripts. */
class SimulatedScenariosTest {
    private static final Conditions SLOW_AND_ERRATIC = new Conditions(1376, 1, 1_000_000, true, 0);

    @Test
    void aStartEndsWhenItsTargetClosesTheWindowAfterAFailure() {
        SimulatedJob job = new SimulatedJob(3, Conditions.STEADY, new SplittableRandom(0));
        runWithVictim(job, 2, world -> {
            try (Window window = world.allocateWindow(8)) {
                switch (world.rank()) {
                    case 0 -> assertThatThrownBy(() -> window.start(1)).hasMessageContaining("rank 2 threw");
                    case 1 -> assertThatThrownBy(window::fence).hasMessageContaining("rank 2 threw");
                    default -> {
                        job.clock.pause(1_000_000);
                        world.transom().expel("threw");
                        return;
                    }
                }
            }
            assertThat(world.shrink().size()).isEqualTo(2);
        });
    }

    @Test
    void aStartEndsWhenItsTargetClosesTheWindowAndShrinksWithNoFailure() {
        SimulatedJob job = new SimulatedJob(2, Conditions.STEADY, new SplittableRandom(0));
        job.run(
                50,
                rank -> job.join(rank).runAndEnd(world -> {
                    try (Window window = world.allocateWindow(8)) {
                        if (rank == 0) {
                            assertThatThrownBy(() -> window.start(1))
                                    .hasMessageContaining("rank 1 has closed the window");
                        }
                    }
                    assertThat(world.shrink().size()).isEqualTo(2);
                }));
    }

    @Test
    void nobodyWaitsInAWindowForARankThatADeathKeptFromCreatingIt() {
        killDuringCreation(world -> world.allocateWindow(8), (window, _) -> {
            window.post(0, 1, 2);
            window.start(0, 1, 2);
        });
    }

    @Test
    void nobodyWaitsForTheLockOfARankThatADeathKeptFromCreatingTheWindow() {
        killDuringCreation(world -> world.allocateWindow(8), (window, job) -> {
            try {
                window.lock(1, LockMode.EXCLUSIVE);
                // Rank 1 gives up the creation while the lock is held.
                job.clock.pause(1_000_000_000);
                window.unlock(1);
            } catch (TransomException e) {
                assertThat(e).hasMessageContaining("has closed the window");
            }
        });
    }

    @Test
    void nobodyWaitsInACommunicatorForARankThatADeathKeptFromCreatingIt() {
        killDuringCreation(world -> world.split(world.rank() / 3, 0), (child, _) -> child.barrier());
    }

    @Test
    void nobodyWaitsInAShrinkForARankThatADeathKeptFromCreatingTheCommunicator() {
        AtomicInteger refusals = new AtomicInteger();
        killDuringCreation(Communicator::duplicate, (child, _) -> {
            try {
                assertThat(child.shrink().size()).isEqualTo(3);
            } catch (TransomException e) {
                assertThat(e).hasMessageContaining("Shrink the one that it was made from");
                refusals.incrementAndGet();
            }
        });
        assertThat(refusals).hasPositiveValue();
    }

    @Test
    void theWarningOfALostHolderOutlivesATryLockThatGaveUpBeforeItsAnswer() {
        SimulatedJob job = new SimulatedJob(2, Conditions.STEADY, new SplittableRandom(0));
        job.run(
                50,
                rank -> job.join(rank).runAndEnd(world -> {
                    try (Window window = world.allocateWindow(8)) {
                        if (rank == 0) {
                            window.lock(0, LockMode.EXCLUSIVE);
                            window.close();
                            job.clock.pause(1_000_000_000);
                        } else {
                            job.clock.pause(1_000_000);
                            assertThat(window.tryLock(0, LockMode.SHARED, Duration.ZERO))
                                    .isFalse();
                            assertThatThrownBy(() -> window.lock(0, LockMode.SHARED))
                                    .hasMessageContaining("half written");
                            assertThat(window.tryLock(0, LockMode.EXCLUSIVE, Duration.ZERO))
                                    .isTrue();
                        }
                    }
                }));
    }

    @Test
    void repliesThatWaitForALinkTakeLittleMoreMemoryThanTheyHold() {
        int bytes = InFlight.CREDIT_BYTES;
        Conditions narrow = new Conditions(1376, 1, 1000, false, 0);
        SimulatedJob job = new SimulatedJob(2, narrow, new SplittableRandom(0));
        long before = SimulatedJob.directBytes();
        job.run(
                50,
                rank -> job.join(rank).runAndEnd(world -> {
                    try (Window window = world.allocateWindow(bytes)) {
                        // Requests are small, so all of them arrive long before their replies can leave.
                        window.get(1 - rank, 0, MemorySegment.ofArray(new byte[bytes]));
                        window.fence();
                        assertThat(SimulatedJob.directBytes() - before).isLessThan(4L * bytes);
                    }
                }));
        assertThat(job.networks.getFirst().framesRefused).isPositive();
    }

    /** Kills the last of four ranks at each moment of a creation. The others use what they got, and then shrink. */
    private static <T extends AutoCloseable> void killDuringCreation(
            Function<Communicator, T> create, BiConsumer<T, SimulatedJob> use) {
        int dividedRuns = 0;
        for (int run = 0; run < 150; run++) {
            SimulatedJob job = new SimulatedJob(4, SLOW_AND_ERRATIC, new SplittableRandom(run));
            int polls = run % 30;
            AtomicInteger created = new AtomicInteger();
            runWithVictim(job, 3, world -> {
                job.clock.pause(100_000_000);
                if (world.rank() == 3) {
                    job.networks.get(3).silenceAfter(polls, false);
                    var _ = create.apply(world);
                    world.transom().expel("ended");
                    return;
                }
                try (T made = create.apply(world)) {
                    created.incrementAndGet();
                    use.accept(made, job);
                } catch (PeerFailedException e) {
                    assertThat(e.rank()).isEqualTo(3);
                }
                assertThat(world.shrink().size()).isEqualTo(3);
            });
            dividedRuns += created.get() % 3 == 0 ? 0 : 1;
        }
        assertThat(dividedRuns)
                .as("runs in which only some survivors finished creating")
                .isPositive();
    }

    private static void runWithVictim(SimulatedJob job, int victim, RankMain main) {
        job.run(50, rank -> {
            try {
                job.join(rank).runAndEnd(main);
            } catch (PeerFailedException e) {
                if (rank != victim) {
                    throw e;
                }
            }
        });
    }
}
