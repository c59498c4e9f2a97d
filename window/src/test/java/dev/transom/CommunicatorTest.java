package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.stream.IntStream;

class CommunicatorTest {
    @OnEveryPath
    void aSplitOrdersByKeyThenRankAndItsWindowsUseItsNumbers(Topology topology) {
        int[] colors = {-7, Integer.MAX_VALUE, -7, -7, -7};
        int[] keys = {Integer.MAX_VALUE, 0, 3, Integer.MIN_VALUE, 3};
        topology.run(5, world -> {
            Communicator part = world.split(colors[world.rank()], keys[world.rank()]);
            Window window = part.allocateWindow(8L * part.size());
            for (int member = 0; member < part.size(); member++) {
                window.putLong(member, 8L * part.rank(), world.rank());
            }
            window.fence();
            assertThat(longsOf(window.memory()))
                    .isEqualTo(world.rank() == 1 ? new long[] {1} : new long[] {3, 2, 4, 0});
            assertThat(part.duplicate().allReduce(world.rank(), Op.SUM)).isEqualTo(world.rank() == 1 ? 1 : 9);
            assertThat(part.transom()).isSameAs(world.transom());
            assertThat(world.transom().world()).isSameAs(world);
        });
    }

    @OnEveryPath
    void duplicatesAreIndependentOfEachOther(Topology topology) {
        topology.run(3, world -> {
            List<Communicator> both = List.of(world.duplicate(), world.duplicate());
            List<MemorySegment> sums = List.of(repeated(50_000, 1), repeated(50_000, 2));
            int first = world.rank() % 2;
            var pending = both.get(first)
                    .allReduce(sums.get(first), sums.get(first), DataType.LONG, Op.SUM, Request.create());
            both.get(1 - first).allReduce(sums.get(1 - first), sums.get(1 - first), DataType.LONG, Op.SUM);
            pending.await();
            assertSameBytes(sums.get(0), repeated(50_000, 3));
            assertSameBytes(sums.get(1), repeated(50_000, 6));
        });
    }

    @OnEveryPath
    void closingFailsWhatIsPendingTellsTheOthersAndLeavesItsWindowsOpen(Topology topology) {
        topology.run(3, world -> {
            Communicator copy = world.duplicate();
            Window window = copy.allocateWindow(8);
            if (world.rank() == 0) {
                var pending = copy.barrier(Request.create());
                copy.close();
                copy.close();
                assertThat(pending.failure()).hasMessageContaining("closed");
                assertThatIllegalStateException().isThrownBy(copy::barrier).withMessageContaining("closed");
                assertThatIllegalStateException().isThrownBy(copy::duplicate).withMessageContaining("closed");
            }
            world.barrier();
            if (world.rank() != 0) {
                assertThatThrownBy(() -> {
                            copy.barrier();
                            copy.barrier();
                        })
                        .isInstanceOf(PeerFailedException.class)
                        .hasMessageContaining("rank 0");
            }
            window.accumulateLong(0, 0, 1, Op.SUM);
            window.fence();
            assertThat(window.getLong(0, 0)).isEqualTo(3);
        });
    }

    @OnEveryPath
    void survivorsHearOfAFailureOnceAndShrinkPastIt(Topology topology) {
        List<Integer> heard = new CopyOnWriteArrayList<>();
        List<Long> sums = new CopyOnWriteArrayList<>();
        CyclicBarrier joined = new CyclicBarrier(3);
        assertThatThrownBy(() -> topology.run(3, world -> {
                    if (world.rank() != 1) {
                        world.onFailure(failure -> heard.add(failure.rank()));
                    }
                    joined.await();
                    if (world.rank() == 1) {
                        throw new IOException("rank 1 gives up");
                    }
                    assertThatThrownBy(world::barrier).isInstanceOf(PeerFailedException.class);
                    sums.add(world.shrink().allReduce(10 + world.rank(), Op.SUM));
                    assertThatIllegalStateException().isThrownBy(world::shrink);
                }))
                .hasMessageContaining("rank 1 gives up")
                .hasNoSuppressedExceptions();
        assertThat(heard).containsExactly(1, 1);
        assertThat(sums).containsExactly(22L, 22L);
    }

    /** Communicator k has all ranks but k. Each rank starts its threads in another order. */
    @OnEveryPath
    void threadsCreateWindowsAndCommunicatorsAtOnceOnOverlappingCommunicators(Topology topology) {
        topology.run(4, world -> {
            List<Communicator> parts = IntStream.range(0, 4)
                    .mapToObj(k -> world.split(world.rank() == k ? 1 : 0, 0))
                    .toList();
            inParallel(4, thread -> {
                int k = (thread + world.rank()) % 4;
                Thread.sleep(thread);
                for (int round = 0; round < 6; round++) {
                    long mark = 100L * k + round;
                    try (Communicator copy = round % 2 == 0
                                    ? parts.get(k).duplicate()
                                    : parts.get(k).split(0, -world.rank());
                            Window window = round % 3 == 0 ? copy.createWindow(zeros(8)) : copy.allocateWindow(8)) {
                        window.accumulateLong((copy.rank() + 1) % copy.size(), 0, mark, Op.SUM);
                        window.fence();
                        assertThat(longsOf(window.memory())).containsExactly(mark);
                        assertThat(copy.allReduce(mark, Op.SUM)).isEqualTo(mark * copy.size());
                    }
                }
            });
        });
    }
}
