package dev.transom;

import static dev.transom.Segments.zeros;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntConsumer;
import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;

/** No allocation per operation in steady state, on any thread of any rank, while each rank works with three peers. */
class AllocationTest {
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    private static final int RANKS = 4;
    private static final int ROUNDS = 100;

    /** The smallest object has 16 bytes, so one per peer and round on every rank would make eight times this. */
    private static final long MAX_BYTES = 16L * ROUNDS * RANKS * (RANKS - 1) / 8;

    /** Buffers grow and the JDK links its method handles in the first passes, each at a time of its own. */
    private static final int MAX_PASSES = 60;

    @OnEveryPath
    void steadyWorkAllocatesNothing(Topology topology) {
        Map<String, Long> leastBytes = new ConcurrentHashMap<>();
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        topology.run(RANKS, world -> {
            try (Arena arena = Arena.ofConfined()) {
                for (Workload workload : workloads(world, arena)) {
                    long least = Long.MAX_VALUE;
                    for (int pass = 0; pass < MAX_PASSES && least > MAX_BYTES; pass++) {
                        least = Math.min(least, measure(world, workload, before));
                    }
                    leastBytes.put(workload.name, least);
                }
                world.barrier();
            }
        });
        assertThat(leastBytes)
                .isNotEmpty()
                .allSatisfy((name, bytes) -> assertThat(bytes).as(name).isLessThanOrEqualTo(MAX_BYTES));
    }

    @Test
    void theMeasurementSeesOneObjectPerOperation() {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Topology.DIRECT.run(RANKS, world -> {
            AtomicReference<Object> escaped = new AtomicReference<>(world);
            assertThat(measure(world, new Workload("objects", _ -> escaped.set(new Object())), before))
                    .isGreaterThan(MAX_BYTES);
        });
    }

    /** {@code step} takes each peer in turn. */
    private record Workload(String name, IntConsumer step) {}

    private static List<Workload> workloads(Communicator world, Arena arena) {
        Window window = world.allocateWindow(1 << 17);
        Window dynamic = world.createDynamicWindow();
        dynamic.attach(1000, zeros(8));
        dynamic.attach(2000, zeros(8));
        MemorySegment small = zeros(64);
        MemorySegment confined = arena.allocate(64);
        MemorySegment large = arena.allocate(70_000);
        Shape strided = Shape.strided(4, 8, 16);
        Request<String> request = Request.of("context", (done, context) -> {});
        LongPredicate signalled = value -> value > 0;
        int[] next = {(world.rank() + 1) % RANKS};
        int[] previous = {(world.rank() + RANKS - 1) % RANKS};
        return List.of(
                new Workload("transfers", peer -> {
                    window.putLong(peer, 0, 1);
                    window.accumulateDouble(peer, 8, 1, Op.SUM);
                    window.put(peer, 64, small);
                    window.accumulate(peer, 64, small, DataType.INT, Op.MAX);
                    window.get(peer, 64, confined);
                    window.getAndAccumulate(peer, 64, small, confined, DataType.LONG, Op.SUM);
                    window.put(peer, 64, strided, small, strided);
                    window.get(peer, 64, strided, confined, strided);
                    window.flush(peer);
                }),
                new Workload("large transfers", peer -> {
                    window.put(peer, 128, large);
                    window.get(peer, 128, large, request).await();
                }),
                new Workload("fetches and requests", peer -> {
                    window.put(peer, 64, small, request);
                    window.getLong(peer, 0);
                    request.await();
                    window.compareAndExchangeLong(peer, 16, 0, 1, request);
                    window.getAndAccumulateInt(peer, 24, 1, Op.SUM);
                    window.flushAll();
                }),
                new Workload("signals, fences and epochs", peer -> {
                    window.putAndSignal(peer, 64, small, 32, 1, Op.SUM);
                    window.waitUntil(32, signalled);
                    window.fence();
                    window.post(previous);
                    window.start(next);
                    window.complete();
                    window.awaitComplete();
                }),
                new Workload("locks", peer -> {
                    window.lock(peer, peer % 2 == 0 ? LockMode.EXCLUSIVE : LockMode.SHARED);
                    window.unlock(peer);
                }),
                new Workload("barriers and reductions", _ -> {
                    world.barrier();
                    world.allReduce(1, Op.SUM);
                }),
                new Workload("attached regions", peer -> {
                    dynamic.putLong(peer, 1000, 1);
                    dynamic.putLong(peer, 2000, 1);
                    dynamic.flush(peer);
                }));
    }

    /** Returns what the job's threads allocated meanwhile, on every rank. */
    private static long measure(Communicator world, Workload workload, Set<Thread> strangers) {
        long[] ids = Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> !strangers.contains(thread))
                .mapToLong(Thread::threadId)
                .toArray();
        world.barrier();
        long start = allocatedBytes(world, ids);
        world.barrier();
        for (int round = 0; round < ROUNDS; round++) {
            for (int distance = 1; distance < RANKS; distance++) {
                workload.step.accept((world.rank() + distance) % RANKS);
            }
        }
        world.barrier();
        return world.allReduce(allocatedBytes(world, ids) - start, Op.SUM);
    }

    private static long allocatedBytes(Communicator world, long[] ids) {
        long total = 0;
        for (int i = 0; i < ids.length && world.rank() == 0; i++) {
            total += THREADS.getThreadAllocatedBytes(ids[i]);
        }
        return total;
    }
}
