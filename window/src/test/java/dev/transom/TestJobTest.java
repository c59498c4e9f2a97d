package dev.transom;

import static dev.transom.FaultyJob.assertBlames;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.invoke.VarHandle;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** The kit with which users test their programs. */
class TestJobTest {
    @Test
    void ranksTalkOverUdpAndLoseWhatTheyWereToldTo() {
        Statistics traffic = TestJob.of(3).loss(0.1).run(world -> {
            for (int i = 0; i < 100; i++) {
                assertThat(world.allReduce(i, Op.SUM)).isEqualTo(3L * i);
            }
        });
        assertThat(traffic.datagramsSent()).isGreaterThan(600);
        assertThat(traffic.datagramsDropped()).isPositive();
    }

    @Test
    void aFailedAssertionNamesItsRankAndKeepsItsStack() {
        TestJob job = TestJob.of(3);
        assertThatExceptionOfType(AssertionError.class)
                .isThrownBy(() -> job.run(world -> {
                    job.meet();
                    assertEquals(0, world.rank() % 2, "parity");
                    world.barrier();
                }))
                .withMessageStartingWith("rank 1 failed: ")
                .withMessageContaining("parity ==> expected: <0> but was: <1>")
                .satisfies(error -> {
                    assertThat(error.getStackTrace())
                            .isEqualTo(requireNonNull(error.getCause()).getStackTrace())
                            .anyMatch(frame -> frame.getMethodName().startsWith("lambda$aFailedAssertion"));
                    assertThat(error.getSuppressed()).hasSize(2).hasOnlyElementsOfType(PeerFailedException.class);
                });
    }

    @Test
    void whatARankThrewBeforeItWasKilledStillFailsTheJob() {
        TestJob job = Topology.DIRECT.job(2);
        assertThatExceptionOfType(AssertionError.class)
                .isThrownBy(() -> job.run(world -> {
                    assertEquals(0, world.rank(), "rank");
                    job.meet();
                    job.kill(1);
                }))
                .withMessageStartingWith("rank 1 failed: ");
    }

    @Test
    void aHangEndsAtTheDeadlineAndShowsWhereEachRankWas() {
        List<Thread> threads = new CopyOnWriteArrayList<>();
        TestJob job = Topology.DIRECT.job(2).deadline(Duration.ofSeconds(2));
        assertThatExceptionOfType(AssertionError.class)
                .isThrownBy(() -> job.run(world -> {
                    threads.add(Thread.currentThread());
                    world.allocateWindow(8).waitUntil(0, value -> value != 0);
                }))
                .withMessage("ranks [0, 1] did not end within 2000ms")
                .satisfies(error -> assertThat(error.getSuppressed())
                        .allSatisfy(place -> assertThat(place).hasStackTraceContaining("LocalRun.runRank"))
                        .extracting(Throwable::getMessage)
                        .containsExactly("rank 0 was here", "rank 1 was here"));
        assertThat(threads).noneMatch(Thread::isAlive);
    }

    @OnEveryPath
    void survivorsOfAKillAreWarnedOfItsLockAndCarryOn(Topology topology) {
        TestJob job = topology.job(4);
        job.run(world -> {
            try (Window window = world.allocateWindow(8)) {
                if (world.rank() == 2) {
                    window.lock(1, LockMode.EXCLUSIVE);
                }
                job.meet();
                if (world.rank() == 0) {
                    job.kill(2);
                    assertBlames(2, () -> window.getLong(2, 0)).withMessageContaining("killed");
                    assertBlames(2, () -> window.lock(1, LockMode.EXCLUSIVE)).withMessageContaining("half written");
                } else if (world.rank() == 2) {
                    new CountDownLatch(1).await();
                }
                job.meet();
                assertBlames(2, world::barrier);
                assertThat(world.shrink().allReduce(world.rank(), Op.SUM)).isEqualTo(4);
            }
        });
    }

    @OnEveryPath
    void aRankThatKillsItselfWritesNothingMore(Topology topology) {
        TestJob job = topology.job(2);
        CountDownLatch tried = new CountDownLatch(1);
        job.run(world -> {
            Window window = world.allocateWindow(8);
            job.meet();
            if (world.rank() == 1) {
                job.kill(1);
                try {
                    window.putLong(0, 0, 7);
                    window.flush(0);
                } finally {
                    tried.countDown();
                }
            }
            tried.await();
            assertBlames(1, window::fence);
            assertThat(window.memory().get(JAVA_LONG, 0)).isZero();
        });
    }

    @OnEveryPath
    void aKillEndsARankThatOnlyWrites(Topology topology) {
        TestJob job = topology.job(2);
        job.run(world -> {
            Window window = world.allocateWindow(8);
            job.meet();
            for (long i = 1; world.rank() == 1; i++) {
                window.putLong(0, 0, i);
                // An endless loop of plain stores need never look at the route again.
                VarHandle.acquireFence();
            }
            assertThat(window.waitUntil(0, value -> value > 0)).isPositive();
            job.kill(1);
        });
    }

    @Test
    void misuseIsRefused() {
        TestJob job = TestJob.of(1);
        assertThatIllegalArgumentException().isThrownBy(() -> TestJob.of(0));
        assertThatIllegalArgumentException().isThrownBy(() -> job.loss(5));
        assertThatIllegalArgumentException().isThrownBy(() -> job.deadline(Duration.ZERO));
        assertThatIllegalArgumentException().isThrownBy(() -> job.kill(1)).withMessageContaining("no rank 1");
        assertThatIllegalStateException().isThrownBy(() -> job.kill(0)).withMessageContaining("not joined");
        assertThatIllegalStateException().isThrownBy(job::meet);
        job.run(Communicator::barrier);
        assertThatIllegalStateException().isThrownBy(() -> job.run(Communicator::barrier));
    }
}
