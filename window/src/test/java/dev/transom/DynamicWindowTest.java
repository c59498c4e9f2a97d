package dev.transom;

import static dev.transom.Segments.EMPTY;
import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

class DynamicWindowTest {
    @OnEveryPath
    void adjacentRegionsAreDetachedInRandomOrderWhileTheOthersWork(Topology topology) {
        int regions = 1000;
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, regions).boxed().toList());
        Collections.shuffle(order, new Random(1));
        topology.run(2, world -> {
            Window window = world.createDynamicWindow();
            order.reversed().forEach(region -> window.attach(16L * region, longs(region, 0)));
            assertThat(window.size(0) + window.memory().byteSize()).isZero();
            for (int detached = 0; detached <= regions; detached += 200) {
                window.fence();
                for (int target = 0; target < 2; target++) {
                    assertOnlyTheRestAnswer(window, target, order, detached);
                }
                window.fence();
                order.stream().skip(detached).limit(200).forEach(region -> window.detach(16L * region));
            }
        });
    }

    @OnEveryPath
    void aRefusalOutlivesAFenceThatThrowsForAnotherCause(Topology topology) {
        topology.run(2, world -> {
            try (Window window = world.createDynamicWindow()) {
                if (world.rank() == 0) {
                    window.putLong(0, 64, 1);
                    assertThatThrownBy(window::fence).isInstanceOf(PeerFailedException.class);
                    assertThatThrownBy(window::flushAll).hasMessageContaining("offset 64");
                }
            }
        });
    }

    @OnEveryPath
    void aSignalNeedsNothingButItsOwnWordToBeWritable(Topology topology) {
        topology.run(2, world -> {
            Window window = world.createDynamicWindow();
            MemorySegment word = zeros(8);
            window.attach(0, zeros(8).asReadOnly());
            window.attach(1024, word);
            window.fence();
            window.signal(0, 1024, 1, Op.SUM);
            window.signal(1, 1024, 1, Op.SUM);
            window.fence();
            assertSameBytes(word, longs(2));
        });
    }

    @OnEveryPath
    void aBadAttachOrDetachThrowsAndChangesNothing(Topology topology) {
        topology.run(2, world -> {
            Window window = world.createDynamicWindow();
            window.attach(64, longs(1, 2));
            for (long offset : new long[] {41, 60, 64, 79}) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> window.attach(offset, zeros(24)))
                        .withMessageContainingAll("offset " + offset, "attached at 64");
            }
            assertThatIllegalArgumentException().isThrownBy(() -> window.attach(-8, zeros(8)));
            assertThatIllegalArgumentException().isThrownBy(() -> window.attach(Long.MAX_VALUE, zeros(8)));
            assertThatIllegalArgumentException().isThrownBy(() -> window.attach(0, EMPTY));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> window.detach(72))
                    .withMessageContaining("72");
            try (Arena arena = Arena.ofConfined()) {
                assertThatIllegalArgumentException()
                        .isThrownBy(() -> window.attach(0, arena.allocate(8)))
                        .withMessageContaining("confined");
            }
            window.fence();
            assertThat(window.getLong(1 - world.rank(), 72)).isEqualTo(2);
            window.fence();
        });
    }

    @OnEveryPath
    void aRefusedOperationWithoutARequestFailsTheNextFlushFenceUnlockOrCloseOnce(Topology topology) {
        topology.run(2, world -> {
            Window window = world.createDynamicWindow();
            MemorySegment memory = zeros(200_000);
            window.attach(0, memory.asSlice(0, 100_000));
            window.attach(100_000, memory.asSlice(100_000));
            window.fence();
            for (int rank = 0; rank < 2; rank++) {
                int target = rank;
                window.lock(target, LockMode.SHARED);
                for (ThrowingCallable report : List.<ThrowingCallable>of(
                        () -> window.flush(target), window::flushAll, window::fence, () -> window.unlock(target))) {
                    // Across two regions, so that its first part alone would fit.
                    window.put(target, 8, noise(150_000, 1));
                    assertThatThrownBy(report)
                            .isInstanceOf(TransomException.class)
                            .hasMessageContainingAll("rank " + target, "150000 bytes at offset 8");
                    window.flush(target);
                }
            }
            window.fence();
            assertSameBytes(memory, zeros(200_000));
            window.get(1 - world.rank(), 1 << 20, zeros(8));
            assertThatThrownBy(window::close)
                    .isInstanceOf(TransomException.class)
                    .hasMessageContaining("refused");
        });
    }

    @OnEveryPath
    void aReadOnlyRegionRefusesWritesFromEveryRankItsOwnIncluded(Topology topology) {
        topology.run(2, world -> {
            Window window = world.createDynamicWindow();
            MemorySegment writable = zeros(8);
            window.attach(0, longs(5).asReadOnly());
            window.attach(8, writable);
            window.fence();
            for (int target = 0; target < 2; target++) {
                for (var request : List.of(
                        window.put(target, 0, longs(1), Request.of("put", (done, context) -> {})),
                        window.putAndSignal(
                                target, 8, longs(1), 0, 1, Op.SUM, Request.of("signal", (done, context) -> {})))) {
                    assertThatThrownBy(request::await)
                            .isInstanceOf(TransomException.class)
                            .hasMessageContaining("read-only");
                }
                assertThat(window.getAndAccumulateLong(target, 0, 1, Op.NO_OP)).isEqualTo(5);
            }
            window.fence();
        });
    }

    @OnEveryPath
    void aLargeAccumulateIsExactInARegionThatStartsBetweenElements(Topology topology) {
        int count = 20_000;
        topology.run(2, world -> {
            Window window = world.createDynamicWindow();
            MemorySegment memory = zeros(5 + 8L * count);
            window.attach(3, memory);
            window.fence();
            for (int target = 0; target < 2; target++) {
                window.accumulate(target, 8, repeated(count, -1), DataType.LONG, Op.SUM);
            }
            window.fence();
            assertSameBytes(memory.asSlice(5), repeated(count, -2));
        });
    }

    private static void assertOnlyTheRestAnswer(Window window, int target, List<Integer> order, int detached) {
        List<Request<Integer>> requests = order.stream()
                .map(region -> window.getLong(target, 16L * region, Request.of(region, (request, context) -> {})))
                .toList();
        window.flush(target);
        for (int i = 0; i < order.size(); i++) {
            if (i < detached) {
                assertThat(requests.get(i).failure()).hasMessageContaining("attached region");
            } else {
                assertThat(requests.get(i).longValue()).isEqualTo((long) order.get(i));
            }
        }
    }
}
