package dev.transom;

import static dev.transom.Segments.zeros;
import static dev.transom.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.util.concurrent.CountDownLatch;

/** A thread ends while its confined buffer is lent. Nobody can touch the buffer any more, so nobody may wait for it. */
class AbandonedBufferTest {
    @OnEveryPath
    void aTransferFailsAndHoldsUpNoFence(Topology topology) {
        int bytes = 24 << 20;
        CountDownLatch ended = new CountDownLatch(1);
        Threads.runWithManualRank(topology, 2, 1, world -> {
            Window window = world.createWindow(zeros(bytes));
            world.barrier();
            var get = Request.create();
            var put = Request.create();
            if (world.rank() == 0) {
                inParallel(1, thread -> {
                    try (Arena arena = Arena.ofConfined()) {
                        window.get(1, 0, arena.allocate(8), get);
                        window.put(1, 0, arena.allocate(bytes), put);
                    }
                });
                ended.countDown();
            }
            ended.await();
            window.fence();
            if (world.rank() == 0) {
                assertThatThrownBy(get::await).hasMessageContaining("confined");
                assertThatThrownBy(put::await).hasMessageContaining("confined");
            }
        });
    }

    @OnEveryPath
    void aCollectiveFailsOnEveryRank(Topology topology) {
        topology.run(2, world -> {
            Communicator copy = world.duplicate();
            var request = Request.create();
            if (world.rank() == 0) {
                inParallel(1, thread -> {
                    try (Arena arena = Arena.ofConfined()) {
                        copy.broadcast(0, arena.allocate(100_000), request);
                    }
                });
            }
            world.barrier();
            if (world.rank() == 0) {
                assertThatThrownBy(request::await).hasMessageContaining("confined");
            } else {
                assertThatThrownBy(() -> copy.broadcast(0, zeros(100_000))).isInstanceOf(PeerFailedException.class);
            }
        });
    }
}
