package dev.transom;

import static dev.transom.Segments.EMPTY;
import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.eventually;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;

/** Puts and gets: what arrives, when, and in which order. With three ranks, a mixed job uses both paths. */
class TransferTest {
    private static final int LARGE = 3 << 20;

    @OnEveryPath
    void bytesOfEverySizeAndAlignmentArriveAndComeBack(Topology topology) {
        long[] sizes = {1, 7, 8, 9, 511, 4096, 65_400, 65_430, 65_440, 65_472, 65_536, 200_001, LARGE};
        topology.run(3, world -> {
            Window window = world.allocateWindow(LARGE + 32);
            int next = (world.rank() + 1) % 3;
            int previous = (world.rank() + 2) % 3;
            MemorySegment model = zeros(LARGE + 32);
            for (long bytes : sizes) {
                long offset = bytes % 13;
                window.put(next, offset, noise(bytes, bytes + world.rank()));
                window.fence();
                model.asSlice(offset).copyFrom(noise(bytes, bytes + previous));
                assertSameBytes(window.memory(), model);
                MemorySegment back = zeros(bytes);
                window.get(next, offset, back);
                window.fence();
                assertSameBytes(back, noise(bytes, bytes + world.rank()));
            }
        });
    }

    @OnEveryPath
    void scalarsOfEachTypeKeepTheirBitsAtAnyOffset(Topology topology) {
        double oddNan = Double.longBitsToDouble(0x7FF8_0000_0000_1234L);
        topology.run(3, world -> {
            Window window = world.allocateWindow(3 * 21);
            long at = world.rank() * 21L;
            var request = Request.create();
            for (int target = 0; target < 3; target++) {
                window.putLong(target, at + 1, Long.MIN_VALUE + target);
                window.putDouble(target, at + 13, oddNan);
                window.putInt(target, at + 9, -7 - target);
                assertThat(window.getLong(target, at + 1)).isEqualTo(Long.MIN_VALUE + target);
                assertThat(window.getInt(target, at + 9)).isEqualTo(-7 - target);
                assertThat(Double.doubleToRawLongBits(window.getDouble(target, at + 13)))
                        .isEqualTo(0x7FF8_0000_0000_1234L);
                window.getLong(target, at + 1, request).await();
                assertThat(request.longValue()).isEqualTo(Long.MIN_VALUE + target);
                window.getInt(target, at + 9, request).await();
                assertThat(request.intValue()).isEqualTo(-7 - target);
                window.getDouble(target, at + 13, request).await();
                assertThat(request.doubleValue()).isNaN();
            }
        });
    }

    @OnEveryPath
    void operationsCompleteThoughNeitherSideCallsAgain(Topology topology) {
        CountDownLatch finished = new CountDownLatch(3);
        topology.run(3, world -> {
            Window window = world.allocateWindow(16 + LARGE);
            MemorySegment memory = window.memory();
            int next = (world.rank() + 1) % 3;
            window.putLong(next, 0, 42);
            eventually(() -> memory.get(JAVA_LONG, 0) == 42);
            window.accumulateLong(next, 8, 43, Op.SUM);
            eventually(() -> memory.get(JAVA_LONG, 8) == 43);

            CountDownLatch called = new CountDownLatch(2);
            MemorySegment back = zeros(LARGE);
            window.put(next, 16, noise(LARGE, 1), Request.of(called, (request, latch) -> latch.countDown()));
            window.get(next, 16, back, Request.of(called, (request, latch) -> latch.countDown()));
            called.await();
            assertSameBytes(back, noise(LARGE, 1));
            finished.countDown();
            finished.await();
        });
    }

    @OnEveryPath
    void whatIsDoneIsSeenByAThirdRankThatIsToldAfterwards(Topology topology) {
        int bytes = 300_000;
        CyclicBarrier told = new CyclicBarrier(2);
        topology.run(3, world -> {
            Window window = world.allocateWindow(bytes);
            for (int round = 0; round < 20 && world.rank() != 2; round++) {
                MemorySegment data = noise(bytes, round);
                if (world.rank() == 1) {
                    putAndFinish(window, data, round % 4);
                }
                told.await();
                if (world.rank() == 0) {
                    MemorySegment seen = zeros(bytes);
                    window.get(2, 0, seen);
                    window.flush(2);
                    assertSameBytes(seen, data);
                }
                told.await();
            }
            world.barrier();
        });
    }

    @OnEveryPath
    void afterAFenceTheOperationsOfEveryRankAreComplete(Topology topology) {
        int ranks = 5;
        topology.run(ranks, world -> {
            Window window = world.allocateWindow(ranks * 8L);
            for (long round = 1; round <= 100; round++) {
                for (int target = 0; target < ranks; target++) {
                    window.putLong(target, world.rank() * 8L, round);
                }
                window.fence();
                MemorySegment elsewhere = zeros(ranks * 8L);
                window.get((world.rank() + 2) % ranks, 0, elsewhere);
                assertThat(longsOf(window.memory())).containsOnly(round);
                window.fence();
                assertThat(longsOf(elsewhere)).containsOnly(round);
            }
        });
    }

    @OnEveryPath
    void aLargeGetSeesTheOldDataWholeThoughItsTargetOverwritesAfterTheFence(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(LARGE);
            for (int target = 0; target < 3; target++) {
                window.memory().copyFrom(noise(LARGE, target));
                window.fence();
                MemorySegment seen = zeros(LARGE);
                if (world.rank() != target) {
                    window.get(target, 0, seen);
                }
                window.fence();
                window.memory().fill((byte) -1);
                if (world.rank() != target) {
                    assertSameBytes(seen, noise(LARGE, target));
                }
            }
        });
    }

    @OnEveryPath
    void overlappingOperationsOfOneThreadApplyInProgramOrder(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(LARGE);
            int next = (world.rank() + 1) % 3;
            long last = LARGE - 8;
            MemorySegment first = zeros(8);
            MemorySegment whole = zeros(LARGE);
            window.put(next, 0, repeated(LARGE / 8, 1), Request.create());
            window.get(next, last, first);
            window.putLong(next, last, 2);
            window.accumulateLong(next, last, 5, Op.PRODUCT);
            window.get(next, 0, whole, Request.create());
            window.put(next, last, longs(3));
            assertThat(window.getAndAccumulateLong(next, last, 1, Op.SUM)).isEqualTo(3);
            window.flush(next);

            MemorySegment expected = repeated(LARGE / 8, 1);
            expected.set(JAVA_LONG, last, 10);
            assertThat(longsOf(first)).containsExactly(1);
            assertSameBytes(whole, expected);
        });
    }

    @OnEveryPath
    void emptyWindowsEmptyOperationsAndEmptyGroupsAreLegal(Topology topology) {
        for (int ranks : new int[] {1, 3}) {
            topology.run(ranks, world -> {
                Window lopsided = world.allocateWindow(world.rank() == 0 ? 8 : 0);
                assertThat(lopsided.size(0)).isEqualTo(8);
                assertThat(lopsided.size(ranks - 1)).isEqualTo(ranks == 1 ? 8 : 0);
                for (Window window : List.of(
                        lopsided, world.allocateWindow(0), world.createWindow(EMPTY), world.createDynamicWindow())) {
                    useWithoutData(window, ranks);
                }
                lopsided.accumulateLong(0, 0, 1, Op.SUM);
                lopsided.fence();
                assertThat(lopsided.getLong(0, 0)).isEqualTo(ranks);
            });
        }
    }

    @OnEveryPath
    void noFlushReturnsEarlyWhenCountersPassTwoToThe31And32(Topology topology) {
        for (long first : new long[] {(1L << 31) - 40, (1L << 32) - 40}) {
            Map<Integer, MemorySegment> memories = new ConcurrentHashMap<>();
            Transom.runLocal(3, topology.config().firstSequence(first).build(), world -> {
                Window window = world.allocateWindow(8);
                memories.put(world.rank(), window.memory());
                world.barrier();
                int next = (world.rank() + 1) % 3;
                for (long round = 1; round <= 100; round++) {
                    window.putLong(next, 0, round);
                    window.flush(next);
                    assertThat(requireNonNull(memories.get(next)).get(JAVA_LONG, 0))
                            .isEqualTo(round);
                }
                window.fence();
            });
        }
    }

    @OnEveryPath
    void operationsTakeThePathThatTheTopologyNames(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(8);
            for (int target = 0; target < 3; target++) {
                boolean direct = target == world.rank()
                        || topology == Topology.DIRECT
                        || (topology == Topology.MIXED && (target + world.rank()) % 2 == 0);
                assertThat(window.sharedMemory(target).isPresent()).isEqualTo(direct);
            }
            Statistics statistics = world.transom().statistics();
            assertThat(statistics.datagramsSent() > 0).isEqualTo(topology != Topology.DIRECT);
            assertThat(statistics.links() > 0).isEqualTo(topology != Topology.DIRECT);
            assertThat(statistics.datagramsDropped()).isZero();
            window.fence();
        });
    }

    private static void putAndFinish(Window window, MemorySegment data, int way) {
        if (way == 0) {
            window.put(2, 0, data, Request.create()).await();
        } else if (way == 1) {
            window.lock(2, LockMode.SHARED);
            window.put(2, 0, data);
            window.unlock(2);
        } else if (way == 2) {
            window.put(2, 0, data);
            window.flush(2);
        } else {
            window.put(2, 0, data);
            window.flushAll();
        }
    }

    private static void useWithoutData(Window window, int ranks) {
        Shape none = Shape.contiguous(0);
        var request = Request.create();
        for (int target = 0; target < ranks; target++) {
            long end = window.size(target);
            window.put(target, end, EMPTY);
            window.get(target, end, EMPTY);
            window.accumulate(target, end, EMPTY, DataType.LONG, Op.SUM);
            window.getAndAccumulate(target, end, EMPTY, EMPTY, DataType.LONG, Op.SUM);
            window.put(target, end, none, EMPTY, none);
            window.put(target, end, EMPTY, request).await();
            window.get(target, end, EMPTY, request).await();
            window.get(target, end, none, EMPTY, none, request).await();
            window.getAndAccumulate(target, end, EMPTY, EMPTY, DataType.LONG, Op.SUM, request)
                    .await();
            window.lock(target, LockMode.EXCLUSIVE);
            window.unlock(target);
        }
        window.post();
        window.start();
        window.complete();
        window.awaitComplete();
        window.fence();
    }
}
