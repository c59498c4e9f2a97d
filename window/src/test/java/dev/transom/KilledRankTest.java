package dev.transom;

import static dev.transom.FaultyJob.assertBlames;
import static dev.transom.FaultyJob.meet;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A rank's process is killed. The failure timeout is out of reach, so it is the end of the process that is noticed. */
class KilledRankTest {
    private static final int VICTIM = 1;
    private static final int BYTES = 1 << 20;

    enum Victim implements RankMain {
        STREAMS {
            @Override
            public void run(Communicator world) {
                Window window = world.allocateWindow(BYTES);
                world.duplicate();
                world.duplicate();
                window.lock(VICTIM, LockMode.EXCLUSIVE);
                world.barrier();
                MemorySegment block = MemorySegment.ofArray(new long[1024]);
                for (int i = 0; ; i++) {
                    window.accumulate(i % world.size(), 64, block, DataType.LONG, Op.SUM);
                }
            }
        },
        REDUCES {
            @Override
            public void run(Communicator world) {
                for (int round = 0; ; round++) {
                    reduce(world, round);
                }
            }
        },
        SERVES {
            @Override
            public void run(Communicator world) throws InterruptedException {
                world.createWindow(MemorySegment.ofArray(new long[1024]));
                Thread.sleep(Duration.ofMinutes(1));
            }
        },
        EXITS_WITH_GETS_PENDING {
            @Override
            public void run(Communicator world) {
                Window window = world.createWindow(MemorySegment.ofArray(new byte[BYTES]));
                while (window.getLong(0, 8) == 0) {
                    Thread.onSpinWait();
                }
                for (int i = 0; i < 100; i++) {
                    window.get(0, 0, MemorySegment.ofArray(new byte[BYTES]), Request.create());
                }
                System.exit(3);
            }
        }
    }

    @OnEveryPath
    void everyKindOfWaitEndsAndNamesARankKilledInMidStream(Topology topology) throws Exception {
        try (FaultyJob job = jobOf(3, topology)) {
            ChildJvm victim = job.spawn(VICTIM, Victim.STREAMS);
            job.runOthers(world -> {
                Window window = world.allocateWindow(BYTES);
                Map<String, Runnable> waits = waitsOnTheVictim(window, world.duplicate(), world.duplicate());
                world.barrier();
                meet();
                List<CompletableFuture<?>> waiters = new ArrayList<>();
                waits.forEach((name, wait) -> waiters.add(CompletableFuture.runAsync(
                        () -> assertBlames(VICTIM, wait::run),
                        task -> Thread.ofPlatform().name(name).daemon().start(task))));
                if (world.rank() == 0) {
                    Thread.sleep(100);
                    victim.kill();
                }
                for (CompletableFuture<?> waiter : waiters) {
                    waiter.get();
                }
                waits.values().forEach(wait -> assertBlames(VICTIM, wait::run));

                int other = 2 - world.rank();
                window.putLong(other, 8, 100 + world.rank());
                window.flush(other);
                world.shrink().barrier();
                assertThat(window.getLong(world.rank(), 8)).isEqualTo(100 + other);
            });
        }
    }

    @OnEveryPath
    void aCollectiveGivesTheExactResultOrNamesTheRankKilledInIt(Topology topology) throws Exception {
        try (FaultyJob job = jobOf(5, topology)) {
            ChildJvm victim = job.spawn(VICTIM, Victim.REDUCES);
            job.runOthers(world -> assertBlames(VICTIM, () -> {
                for (int round = 0; ; round++) {
                    if (round == 2 && world.rank() == 0) {
                        Thread.startVirtualThread(victim::kill);
                    }
                    reduce(world, round);
                }
            }));
        }
    }

    @Test
    void closingWithAThousandRequestsPendingOnADeadRankFailsEachOnce() throws Exception {
        try (FaultyJob job = jobOf(2, Topology.UDP)) {
            ChildJvm victim = job.spawn(VICTIM, Victim.SERVES);
            AtomicIntegerArray failures = new AtomicIntegerArray(1000);
            job.runOthers(world -> {
                MemorySegment buffer = MemorySegment.ofArray(new long[1024]);
                Window window = world.createWindow(MemorySegment.ofArray(new long[1]));
                window.getLong(VICTIM, 0);
                victim.stop();
                for (int i = 0; i < failures.length(); i++) {
                    Request<Integer> request = Request.of(i, (done, index) -> {
                        boolean named = done.failure() instanceof PeerFailedException peer && peer.rank() == VICTIM;
                        failures.addAndGet(index, named ? 1 : -1000);
                    });
                    switch (i % 3) {
                        case 0 -> window.put(VICTIM, 0, buffer, request);
                        case 1 -> window.get(VICTIM, 0, buffer, request);
                        default -> window.getAndAccumulateLong(VICTIM, 0, 1, Op.SUM, request);
                    }
                }
                victim.kill();
                window.close();
                assertThat(IntStream.range(0, 1000).map(failures::get)).containsOnly(1);
            });
            assertThat(IntStream.range(0, 1000).map(failures::get)).containsOnly(1);
        }
    }

    @Test
    void aTargetReportsOnceAnOriginThatExitsWithGetsPendingAndGoesOnServing() throws Exception {
        try (FaultyJob job = jobOf(3, Topology.UDP);
                LogCapture log = new LogCapture()) {
            ChildJvm victim = job.spawn(VICTIM, Victim.EXITS_WITH_GETS_PENDING);
            job.runOthers(world -> {
                BlockingQueue<PeerFailedException> reports = new LinkedBlockingQueue<>();
                world.onFailure(reports::add);
                Window window = world.createWindow(MemorySegment.ofArray(new byte[BYTES]));
                meet();
                window.putLong(world.rank(), 8, 1);
                assertThat(reports.take()).hasMessage("rank 1 died: its process has ended");
                window.accumulateLong(0, 0, 1, Op.SUM);
                window.flush(0);
                world.shrink().barrier();
                assertThat(window.getLong(0, 0)).isEqualTo(2);
                assertThat(reports).isEmpty();
                meet();
            });
            victim.awaitExit(3);
            assertThat(log.lines()).isEmpty();
        }
    }

    private static FaultyJob jobOf(int ranks, Topology topology) {
        return new FaultyJob(ranks, topology.config().failureTimeout(Duration.ofHours(1)));
    }

    private static Map<String, Runnable> waitsOnTheVictim(Window window, Communicator one, Communicator another) {
        MemorySegment block = MemorySegment.ofArray(new byte[BYTES / 2]);
        Map<String, Runnable> waits = new LinkedHashMap<>();
        waits.put("getLong", forEver(() -> window.getLong(VICTIM, 0)));
        waits.put("compareAndExchange", forEver(() -> window.compareAndExchangeLong(VICTIM, 0, 1, 2)));
        waits.put(
                "await",
                forEver(() -> window.get(VICTIM, 0, block, Request.create()).await()));
        waits.put("flush", forEver(() -> {
            window.put(VICTIM, BYTES / 2, block);
            window.flush(VICTIM);
        }));
        waits.put("fence", window::fence);
        waits.put("lock", () -> window.lock(VICTIM, LockMode.SHARED));
        waits.put("start", () -> window.start(VICTIM));
        waits.put("awaitComplete", () -> {
            window.post(VICTIM);
            try {
                window.awaitComplete();
            } finally {
                assertThat(window.testComplete()).as("the rest of the epoch").isTrue();
            }
        });
        waits.put("waitUntil", () -> window.waitUntil(16, value -> value != 0));
        waits.put("barrier", () -> one.barrier(Request.create()).await());
        waits.put("allocateWindow", () -> another.allocateWindow(8));
        return waits;
    }

    private static Runnable forEver(Runnable step) {
        return () -> {
            while (true) {
                step.run();
                LockSupport.parkNanos(100_000);
            }
        };
    }

    private static void reduce(Communicator world, int round) {
        long[] values = new long[BYTES / Long.BYTES];
        Arrays.fill(values, round + 1L);
        world.allReduce(MemorySegment.ofArray(values), MemorySegment.ofArray(values), DataType.LONG, Op.SUM);
        assertThat(Arrays.stream(values).allMatch(sum -> sum == (round + 1L) * world.size()))
                .isTrue();
    }
}
