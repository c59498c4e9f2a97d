package dev.transom;

import static dev.transom.FaultyJob.assertBlames;
import static dev.transom.FaultyJob.meet;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rank's process lives, but is silent. */
class StoppedRankTest {
    private static final Duration TIMEOUT = Duration.ofSeconds(1);
    private static final int VICTIM = 2;

    enum Program implements RankMain {
        FETCHES {
            @Override
            public void run(Communicator world) throws InterruptedException {
                Window window = world.allocateWindow(8);
                world.barrier();
                while (true) {
                    window.getLong(0, 0);
                    Thread.sleep(1);
                }
            }
        },
        FENCES_UNTIL_NUDGED {
            @Override
            public void run(Communicator world) throws IOException, InterruptedException {
                Window window = world.allocateWindow(8);
                IO.println("running");
                long rounds = 0;
                for (; world.allReduce(System.in.available(), Op.SUM) == 0; rounds++) {
                    window.accumulateLong(0, 0, 1, Op.SUM);
                    window.fence();
                    Thread.sleep(5);
                }
                assertThat(window.getLong(0, 0)).isEqualTo(rounds * world.size());
            }
        },
        /** An accumulate in slow motion, which goes on once rank 0 has set its second long. */
        ADDS_SLOWLY {
            @Override
            public void run(Communicator world) throws InterruptedException {
                WindowMemory memory = requireNonNull(((RankWindow) world.allocateWindow(16)).route(0).memory);
                long lock = memory.locks.lock(0);
                long old = memory.load(0, Long.BYTES);
                world.barrier();
                while (memory.load(8, Long.BYTES) == 0) {
                    Thread.sleep(1);
                }
                memory.store(0, Long.BYTES, old + 1);
                memory.locks.unlock(lock);
            }
        },
        COLLECTS_GARBAGE {
            @Override
            public void run(Communicator world) {
                List<Object> live = new ArrayList<>();
                for (long pauseNs = 0; pauseNs < 3 * TIMEOUT.toNanos() / 2; ) {
                    for (int i = live.size() / 2 + 5_000_000; i > 0; i--) {
                        live.add(new Object[] {new Object(), new Object()});
                    }
                    long startNs = System.nanoTime();
                    System.gc();
                    pauseNs = System.nanoTime() - startNs;
                }
                world.barrier();
            }
        }
    }

    @OnEveryPath
    void aRankStoppedPastTheTimeoutFailsCleanlyWhenResumedAndTheOthersStay(Topology topology) throws Exception {
        try (FaultyJob job = jobOf(4, topology)) {
            ChildJvm victim = job.spawn(VICTIM, Program.FETCHES);
            job.runOthers(world -> {
                Window window = world.allocateWindow(8);
                world.barrier();
                meet();
                if (world.rank() == 0) {
                    victim.stop();
                }
                assertBlames(VICTIM, world::barrier).withMessageContaining("rank 2 was silent for 1000 ms");
                Communicator survivors = world.shrink();
                if (world.rank() == 0) {
                    victim.resume();
                    assertThat(victim.awaitExit(1)).contains("PeerFailedException: rank 2 was silent");
                }
                window.accumulateLong(0, 0, 1, Op.SUM);
                window.flush(0);
                survivors.barrier();
                assertThat(window.getLong(0, 0)).isEqualTo(3);
            });
        }
    }

    @Test
    void ranksThatAreAllStoppedPastTheTimeoutDiscountThePause() throws Exception {
        try (FaultyJob job = jobOf(2, Topology.UDP)) {
            List<ChildJvm> ranks =
                    List.of(job.spawn(0, Program.FENCES_UNTIL_NUDGED), job.spawn(1, Program.FENCES_UNTIL_NUDGED));
            for (ChildJvm rank : ranks) {
                rank.awaitOutput("running");
            }
            for (ChildJvm rank : ranks) {
                rank.stop();
            }
            Thread.sleep(TIMEOUT.plusMillis(200));
            for (ChildJvm rank : ranks) {
                rank.resume();
                Thread.sleep(150);
            }
            ranks.getFirst().nudge();
            for (ChildJvm rank : ranks) {
                rank.awaitExit(0);
            }
        }
    }

    /** Rank 0 is held up while it serves ranks 1 and 3, which can judge it only by its datagrams. */
    @Test
    void aRankStoppedInsideAnAtomicOperationUndoesNoOtherWhenResumed() throws Exception {
        try (FaultyJob job = jobOf(4, Topology.MIXED)) {
            ChildJvm victim = job.spawn(VICTIM, Program.ADDS_SLOWLY);
            job.runOthers(world -> {
                Window window = world.allocateWindow(16);
                world.barrier();
                meet();
                if (world.rank() == 0) {
                    victim.stop();
                }
                meet();
                assertThatThrownBy(() -> window.getAndAccumulateLong(0, 0, 100, Op.SUM))
                        .isInstanceOf(TransomException.class)
                        .hasMessageContaining("in the middle of an atomic operation");
                Communicator survivors = world.shrink();
                survivors.barrier();
                if (world.rank() == 0) {
                    window.putLong(0, 8, 1);
                    victim.resume();
                    assertThat(victim.awaitExit(1)).contains("PeerFailedException: rank 2 was silent");
                }
                survivors.barrier();
                window.getAndAccumulateLong(0, 0, 10, Op.SUM);
                survivors.barrier();
                assertThat(window.getLong(0, 0)).isEqualTo(31);
            });
        }
    }

    @Test
    void aRankKilledInsideAnAtomicOperationHoldsUpNoOther() throws Exception {
        try (FaultyJob job = jobOf(4, Topology.MIXED)) {
            ChildJvm victim = job.spawn(VICTIM, Program.ADDS_SLOWLY);
            job.runOthers(world -> {
                Window window = world.allocateWindow(16);
                world.barrier();
                meet();
                if (world.rank() == 0) {
                    victim.kill();
                }
                window.getAndAccumulateLong(0, 0, 10, Op.SUM);
                world.shrink().barrier();
                assertThat(window.getLong(0, 0)).isEqualTo(30);
            });
        }
    }

    @Test
    @Tag("soak")
    void aCollectionLongerThanTheTimeoutIsNoDeathToRanksThatShareMemory() throws Exception {
        try (FaultyJob job = jobOf(3, Topology.DIRECT)) {
            ChildJvm collector = job.spawn(VICTIM, Program.COLLECTS_GARBAGE);
            job.runOthers(Communicator::barrier);
            collector.awaitExit(0);
        }
    }

    @OnEveryPath
    @Tag("soak")
    void nobodyIsGivenUpOnAMachineWithEightBusyThreadsToACore(Topology topology) throws Exception {
        int spinnersPerRank = Runtime.getRuntime().availableProcessors();
        FaultyJob.run(8, topology.config().failureTimeout(TIMEOUT), world -> {
            long endNs = System.nanoTime() + 3 * TIMEOUT.toNanos();
            List<Thread> spinners = new ArrayList<>();
            while (spinners.size() < spinnersPerRank) {
                spinners.add(Thread.ofPlatform().start(() -> {
                    while (System.nanoTime() - endNs < 0) {
                        Thread.onSpinWait();
                    }
                }));
            }
            for (Thread spinner : spinners) {
                spinner.join();
            }
            assertThat(world.allReduce(1, Op.SUM)).isEqualTo(8);
        });
    }

    private static FaultyJob jobOf(int ranks, Topology topology) {
        return new FaultyJob(ranks, topology.config().failureTimeout(TIMEOUT));
    }
}
