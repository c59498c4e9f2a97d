package dev.transom;

import static dev.transom.FaultyJob.assertBlames;
import static dev.transom.FaultyJob.meet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.FaultyJob.Crash;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** What the survivors of a failure are told, and how they go on. */
class CarryOnTest {
    enum Victim implements RankMain {
        SHRINKS;

        @Override
        public void run(Communicator world) throws InterruptedException {
            assertBlames(4, world::barrier);
            IO.println("shrinking");
            world.shrink();
            Thread.sleep(Duration.ofMinutes(1));
        }
    }

    @OnEveryPath
    void everyRankBlamesTheFirstFailureThoughItFellOthersInTurn(Topology topology) throws Exception {
        try (FaultyJob job = new FaultyJob(7, topology.config())) {
            Map<Integer, Throwable> failures = job.attemptOthers(world -> {
                try (Window window = world.allocateWindow(8)) {
                    world.barrier();
                    meet();
                    if (world.rank() == 3) {
                        throw new Crash();
                    }
                    window.fence();
                }
            });
            assertThat(failures.remove(3)).isInstanceOf(Crash.class);
            assertThat(failures.values())
                    .hasSize(6)
                    .allSatisfy(failure -> assertBlames(3, () -> {
                        throw failure;
                    }));
        }
    }

    @OnEveryPath
    void soTheyDoIfTheFirstHasOnlyClosedItsWindowSoFar(Topology topology) throws Exception {
        CountDownLatch blamed = new CountDownLatch(1);
        try (FaultyJob job = new FaultyJob(3, topology.config())) {
            Map<Integer, Throwable> failures = job.attemptOthers(world -> {
                Window window = world.allocateWindow(8);
                meet();
                switch (world.rank()) {
                    case 0 -> {
                        window.close();
                        blamed.await();
                    }
                    case 1 -> window.fence();
                    default -> {
                        try {
                            assertBlames(0, () -> window.waitUntil(0, value -> value != 0));
                        } finally {
                            blamed.countDown();
                        }
                    }
                }
            });
            assertThat(failures).containsOnlyKeys(1);
        }
    }

    @OnEveryPath
    void aListenerHearsOnceOfEachFailedMemberAndOfNobodyElse(Topology topology) throws Exception {
        FaultyJob.run(4, topology.config(), world -> {
            BlockingQueue<Integer> inWorld = new LinkedBlockingQueue<>();
            BlockingQueue<Integer> inHalf = new LinkedBlockingQueue<>();
            BlockingQueue<Integer> late = new LinkedBlockingQueue<>();
            world.split(world.rank() / 2, 0).onFailure(failure -> inHalf.add(failure.rank()));
            world.onFailure(failure -> inWorld.add(failure.rank()));
            meet();
            if (world.rank() % 2 == 1) {
                throw new Crash();
            }
            assertThat(List.of(inWorld.take(), inWorld.take())).containsExactlyInAnyOrder(1, 3);
            world.onFailure(failure -> late.add(failure.rank()));
            assertThat(List.of(late.take(), late.take())).containsExactlyInAnyOrder(1, 3);
            assertThat(inHalf.take()).isEqualTo(world.rank() + 1);
            world.shrink().barrier();
            assertThat(List.of(inWorld, inHalf, late)).allMatch(BlockingQueue::isEmpty);
        });
    }

    @OnEveryPath
    void survivorsShrinkToACommunicatorThatDoesEverything(Topology topology) throws Exception {
        FaultyJob.run(5, topology.config().loss(0.05), world -> {
            if (world.rank() == 0) {
                throw new Crash();
            }
            assertBlames(0, world::barrier);
            Communicator survivors = world.shrink();
            assertThat(worldRanksOf(survivors, world)).containsExactly(1, 2, 3, 4);
            new CheckedTraffic(survivors, 1000).run(3);
        });
    }

    /** The first proposal is the lowest rank's, so that is the death that matters most. */
    @OnEveryPath
    void survivorsAgreeThoughTheLowestRankIsKilledWhileTheyShrink(Topology topology) throws Exception {
        try (FaultyJob job = new FaultyJob(5, topology.config())) {
            ChildJvm victim = job.spawn(0, Victim.SHRINKS);
            Set<Integer> sizes = ConcurrentHashMap.newKeySet();
            job.runOthers(world -> {
                if (world.rank() == 4) {
                    throw new Crash();
                }
                assertBlames(4, world::barrier);
                if (world.rank() == 3) {
                    victim.awaitOutput("shrinking");
                    victim.kill();
                }
                assertThat(shrinkUntilWhole(world, sizes)).containsExactly(1, 2, 3);
            });
            assertThat(sizes).hasSize(1);
        }
    }

    @OnEveryPath
    void survivorsAgreeWheneverASecondRankFails(Topology topology) throws Exception {
        for (int attempt = 0; attempt < 3; attempt++) {
            int second = attempt;
            long delayNs = 100_000L << (2 * attempt);
            Set<Integer> sizes = ConcurrentHashMap.newKeySet();
            CountDownLatch noticed = new CountDownLatch(4);
            FaultyJob.run(5, topology.config().loss(0.1).lossSeed(attempt), world -> {
                if (world.rank() == 4) {
                    throw new Crash();
                }
                assertBlames(4, world::barrier);
                noticed.countDown();
                noticed.await();
                if (world.rank() == second) {
                    Thread killer = Thread.ofPlatform().start(() -> {
                        LockSupport.parkNanos(delayNs);
                        world.transom().expel("was made to fail");
                    });
                    try {
                        world.shrink();
                    } catch (PeerFailedException own) {
                        assertThat(own.rank()).isEqualTo(second);
                    }
                    killer.join();
                    throw new Crash();
                }
                assertThat(shrinkUntilWhole(world, sizes))
                        .containsExactly(
                                IntStream.range(0, 4).filter(r -> r != second).toArray());
            });
            assertThat(sizes).hasSize(1);
        }
    }

    /** Notes the size of the first new communicator, and returns the world ranks of the last. */
    private static int[] shrinkUntilWhole(Communicator world, Set<Integer> sizes) {
        Communicator survivors = world.shrink();
        sizes.add(survivors.size());
        try {
            return worldRanksOf(survivors, world);
        } catch (PeerFailedException second) {
            return worldRanksOf(survivors.shrink(), world);
        }
    }

    private static int[] worldRanksOf(Communicator communicator, Communicator world) {
        int[] ranks = new int[communicator.size()];
        communicator.allGather(MemorySegment.ofArray(new int[] {world.rank()}), MemorySegment.ofArray(ranks));
        return ranks;
    }
}
