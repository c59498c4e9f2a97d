package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.inParallel;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.agrona.concurrent.Agent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every rank gets on, whatever the others do. */
class ProgressTest {
    @OnEveryPath
    void aRankPollsItsOwnFlagAtomicallyWhileThreeAddToIt(Topology topology) {
        topology.run(4, world -> {
            Window window = world.allocateWindow(8);
            for (int i = 0; i < 100 && world.rank() != 0; i++) {
                window.getAndAccumulateLong(0, 0, 1, Op.SUM);
            }
            spinUntil(() -> world.rank() != 0 || window.getAndAccumulateLong(0, 0, 0, Op.NO_OP) >= 300);
            window.fence();
            assertThat(window.getLong(0, 0)).isEqualTo(300);
        });
    }

    @OnEveryPath
    void aRankPollsOneWindowWhileAPeerReadsItsOther(Topology topology) {
        topology.run(2, world -> {
            Window flag = world.allocateWindow(8);
            Window data = world.createWindow(noise(1 << 20, 1));
            if (world.rank() == 0) {
                spinUntil(() -> flag.getLong(0, 0) != 0);
            } else {
                MemorySegment seen = zeros(1 << 20);
                data.get(0, 0, seen);
                data.flush(0);
                flag.putLong(0, 0, 1);
                assertSameBytes(seen, noise(1 << 20, 1));
            }
        });
    }

    @OnEveryPath
    void eightRanksDoAThousandFences(Topology topology) {
        topology.run(8, world -> {
            Window window = world.allocateWindow(16);
            for (long round = 1; round <= 1000; round++) {
                window.putLong((world.rank() + 1) % 8, round % 2 * 8, round);
                window.fence();
                assertThat(window.memory().get(JAVA_LONG, round % 2 * 8)).isEqualTo(round);
            }
        });
    }

    @OnEveryPath
    void fiveRanksFloodOneThatHasSmallSocketBuffers(Topology topology) {
        flood(topology, 6, 200);
    }

    @Tag("soak")
    @OnEveryPath
    void fifteenRanksFloodOneThatHasSmallSocketBuffers(Topology topology) {
        flood(topology, 16, 5000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void withManualProgressARankServesInFencesAndBarriersThatNeedNotWait(boolean fences) {
        Transom.runLocal(2, Topology.UDP.config().progress(Progress.MANUAL).build(), world -> {
            Window served = world.allocateWindow(8);
            Communicator alone = world.split(world.rank(), 0);
            Window own = alone.allocateWindow(0);
            Runnable call = fences ? own::fence : alone::barrier;
            if (world.rank() == 0) {
                served.waitUntil(0, ready -> ready == 1);
                served.putLong(1, 0, 7);
                served.flush(1);
            } else {
                served.signal(0, 0, 1, Op.REPLACE);
                spinUntil(() -> {
                    call.run();
                    return served.getLong(1, 0) != 0;
                });
                assertThat(served.getLong(1, 0)).isEqualTo(7);
            }
        });
    }

    @OnEveryPath
    void withManualProgressThereIsNoThreadAndWaitsAndPollsDoEverything(Topology topology) {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Transom.runLocal(3, topology.config().progress(Progress.MANUAL).build(), world -> {
            Window window = world.allocateWindow(8 + (1 << 20));
            int next = (world.rank() + 1) % 3;
            List<Thread> callers = new ArrayList<>();
            Request<String> request = Request.of("", (done, context) -> callers.add(Thread.currentThread()));
            Agent agent = world.transom().agent();
            assertThat(agent.roleName()).isEqualTo("transom-rank-" + world.rank());

            window.put(next, 8, noise(1 << 20, 1), request);
            while (callers.isEmpty()) {
                agent.doWork();
            }
            world.barrier(request);
            spinUntil(() -> world.transom().poll() >= 0 && callers.size() == 2);
            assertSameBytes(window.memory().asSlice(8), noise(1 << 20, 1));
            window.getLong(next, 0, request);
            spinUntil(request::isDone);

            inParallel(2, thread -> {
                window.lock(0, LockMode.EXCLUSIVE);
                window.signal(next, 0, 1, Op.SUM);
                window.unlock(0);
                window.waitUntil(0, value -> value == 2);
            });
            assertThat(callers).hasSize(3).containsOnly(Thread.currentThread());
            assertThat(Thread.getAllStackTraces().keySet().stream()
                            .filter(thread -> !before.contains(thread))
                            .map(Thread::getName))
                    .noneMatch(name -> name.startsWith("transom-progress") || name.startsWith("transom-callbacks"));
            window.fence();
        });
    }

    @OnEveryPath
    void aThreadAsleepInAWaitIsNotWokenByTheTrafficOfAnother(Topology topology) {
        int gets = 5000;
        topology.run(2, world -> {
            Window window = world.createWindow(zeros(16));
            if (world.rank() == 0) {
                AtomicInteger looks = new AtomicInteger();
                Thread idle = Thread.ofVirtual()
                        .start(() -> window.waitUntil(0, value -> looks.incrementAndGet() > 0 && value != 0));
                Threads.eventually(() -> looks.get() > 0 && idle.getState() == Thread.State.TIMED_WAITING);
                window.getLong(1, 8);
                looks.set(0);
                for (int i = 0; i < gets; i++) {
                    window.getLong(1, 8);
                }
                int looked = looks.get();
                window.signal(0, 0, 1, Op.SUM);
                idle.join();
                assertThat(looked).isLessThan(gets / 2);
            }
            window.fence();
        });
    }

    @OnEveryPath
    void manyMoreVirtualThreadsThanCarriersWaitAtOnce(Topology topology) {
        int threads = 100;
        topology.run(2, world -> {
            Window window = world.allocateWindow(8L * threads);
            int peer = 1 - world.rank();
            // Each thread waits for the one that starts after it, on the other rank.
            inParallel(threads, thread -> {
                if (thread + 1 < threads) {
                    window.waitUntil(8L * (thread + 1), value -> value != 0);
                }
                window.signal(peer, 8L * thread, thread + 1, Op.REPLACE);
                assertThat(window.getLong(peer, 8L * thread)).isEqualTo(thread + 1);
            });
        });
    }

    @OnEveryPath
    void aThreadWhoseInterruptFlagIsSetKeepsItAndHarmsNothing(Topology topology) {
        topology.run(3, world -> {
            Thread.currentThread().interrupt();
            Window window = world.createWindow(zeros(8));
            Window allocated = world.allocateWindow(8);
            window.accumulateLong(0, 0, 1, Op.SUM);
            assertThatThrownBy(() -> allocated.waitUntil(0, value -> false))
                    .isInstanceOf(TransomException.class)
                    .hasCauseInstanceOf(InterruptedException.class);
            assertThat(Thread.interrupted()).isTrue();
            window.fence();
            assertThat(window.getLong(0, 0)).isEqualTo(3);
            window.fence();
        });
    }

    private static void flood(Topology topology, int ranks, int rounds) {
        Transom.runLocal(ranks, topology.config().socketBuffer(1 << 16).build(), world -> {
            Window window = world.allocateWindow(8 * 1024);
            MemorySegment ones = repeated(1024, 1);
            for (int i = 0; i < rounds && world.rank() != 0; i++) {
                window.accumulate(0, 0, ones, DataType.LONG, Op.SUM);
                window.accumulateLong(0, 8L * (i % 1024), 0, Op.SUM);
            }
            window.fence();
            assertThat(longsOf(window.memory())).containsOnly(world.rank() == 0 ? (ranks - 1L) * rounds : 0);
            // A window that overflowed its socket would have nearly every datagram sent again.
            assertThat(world.transom().statistics().retransmits()).isLessThan(rounds / 4);
        });
    }

    private static void spinUntil(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
        }
    }
}
