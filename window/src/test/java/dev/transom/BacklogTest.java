package dev.transom;

import static dev.transom.Segments.zeros;
import static dev.transom.Threads.inParallel;
import static dev.transom.Threads.runWithManualRank;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Operations that queue at rank 0, because rank 1 serves nothing until they all have been issued. */
class BacklogTest {
    private static final int BYTES = 24 << 20;

    private final CountDownLatch outside = new CountDownLatch(2);
    private final CountDownLatch issued = new CountDownLatch(1);

    @Test
    void whatQueuedBehindAConfinedSourceNeedsItsThreadNoLongerOnceThatHasLeft() {
        runWithManualRank(Topology.UDP, 2, 1, world -> {
            Window window = world.createWindow(zeros(BYTES));
            pauseTarget(world);
            if (world.rank() == 0) {
                try (Arena arena = Arena.ofConfined()) {
                    var confined = window.put(1, 0, arena.allocate(BYTES).fill((byte) 1), Request.create());
                    var behind = window.put(1, 0, zeros(BYTES).fill((byte) 2), Request.create());
                    issued.countDown();
                    confined.await();
                    behind.toFuture().get();
                }
            }
            issued.await();
            world.barrier();
            if (world.rank() == 1) {
                assertThat(window.memory().mismatch(zeros(BYTES).fill((byte) 2)))
                        .isEqualTo(-1);
            }
        });
    }

    @Test
    void aFenceDoesNotWaitForAConfinedSourceOfAnotherWindow() {
        runWithManualRank(Topology.UDP, 2, 1, world -> {
            Window fenced = world.allocateWindow(8);
            Window other = world.createWindow(zeros(BYTES));
            pauseTarget(world);
            try (Arena arena = Arena.ofConfined()) {
                if (world.rank() == 0) {
                    var _ = other.put(1, 0, arena.allocate(BYTES).fill((byte) 1), Request.create());
                    issued.countDown();
                }
                issued.await();
                inParallel(1, thread -> fenced.fence());
                other.fence();
            }
            assertThat(other.memory().get(JAVA_BYTE, BYTES - 1)).isEqualTo((byte) world.rank());
        });
    }

    @Test
    void aRefusedPutIsReportedThoughTheOperationBehindItFailsBeforeItLeaves() {
        runWithManualRank(Topology.UDP, 2, 1, world -> {
            Window window = world.createWindow(zeros(InFlight.CREDIT_BYTES));
            Window unattached = world.createDynamicWindow();
            pauseTarget(world);
            if (world.rank() == 0) {
                var usesUpTheCredit = window.get(1, 0, zeros(InFlight.CREDIT_BYTES), Request.create());
                unattached.putLong(1, 0, 1);
                var withdrawn = Request.create();
                try (Arena arena = Arena.ofShared()) {
                    var _ = window.put(1, 0, arena.allocate(8), withdrawn);
                }
                issued.countDown();
                usesUpTheCredit.await();
                assertThatThrownBy(withdrawn::await).hasMessageContaining("closed");
                assertThatThrownBy(() -> unattached.flush(1)).isInstanceOf(TransomException.class);
            }
            issued.await();
            world.barrier();
        });
    }

    private void pauseTarget(Communicator world) throws InterruptedException {
        world.barrier();
        outside.countDown();
        outside.await();
    }
}
