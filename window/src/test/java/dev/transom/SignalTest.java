package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SignalTest {
    private static final int BYTES = 1 << 20;

    @OnEveryPath
    void onceASignalShowsEveryByteBeforeItIsThere(Topology topology) {
        topology.run(3, world -> passRound(world, 9));
    }

    @ParameterizedTest
    @EnumSource(names = {"UDP", "MIXED"})
    void onceASignalShowsEveryByteIsThereThoughDatagramsWereLost(Topology topology) {
        AtomicLong dropped = new AtomicLong();
        Transom.runLocal(3, topology.config().loss(0.05).build(), world -> {
            passRound(world, 3);
            dropped.addAndGet(world.transom().statistics().datagramsDropped());
        });
        assertThat(dropped).hasPositiveValue();
    }

    @OnEveryPath
    void aWaitGivesTheValueOrTheIndexThatMetItsConditionOrTimesOut(Topology topology) {
        long[] offsets = {24, 8, 16};
        topology.run(3, world -> {
            Window dynamic = world.createDynamicWindow();
            dynamic.attach(8, zeros(24));
            Window unaligned =
                    world.createWindow(MemorySegment.ofArray(new byte[33]).asSlice(1));
            for (Window window : List.of(world.allocateWindow(32), unaligned, dynamic)) {
                assertThat(window.waitUntil(8, value -> value != 0, Duration.ofMillis(2)))
                        .isEmpty();
                assertThat(window.waitUntilAny(offsets, value -> value != 0, Duration.ZERO))
                        .isEqualTo(-1);
                world.barrier();
                for (int target = 0; target < 3; target++) {
                    window.signal(target, 16, 1L << world.rank(), Op.BIT_OR);
                }
                assertThat(window.waitUntilAny(offsets, value -> value == 7)).isEqualTo(2);
                assertThat(window.waitUntilAny(offsets, value -> value == 7, Duration.ofDays(1)))
                        .isEqualTo(2);
                assertThat(window.waitUntil(16, value -> value > 0)).isEqualTo(7);
                assertThat(window.waitUntil(16, value -> value > 0, Duration.ZERO))
                        .hasValue(7);
                window.fence();
            }
        });
    }

    @OnEveryPath
    void aSleepingWaitAlsoNoticesAPlainPut(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 0) {
                Thread.sleep(20);
                window.putLong(1, 0, 5);
                window.putLong(2, 0, 5);
            } else {
                assertThat(window.waitUntil(0, value -> value != 0)).isEqualTo(5);
            }
            world.barrier();
        });
    }

    @OnEveryPath
    void aSignalWhoseDataIsRefusedIsNotSeen(Topology topology) {
        topology.run(2, world -> {
            Window window = world.createDynamicWindow();
            MemorySegment flag = zeros(8);
            window.attach(0, flag);
            world.barrier();
            for (int target = 0; target < 2; target++) {
                for (int bytes : new int[] {8, BYTES}) {
                    var request = window.putAndSignal(target, 64, zeros(bytes), 0, 1, Op.SUM, Request.create());
                    assertThatThrownBy(request::await)
                            .isInstanceOf(TransomException.class)
                            .hasMessageContaining("offset 64");
                }
            }
            window.fence();
            assertThat(longsOf(flag)).containsExactly(0);
        });
    }

    /** The rest of a confined source waits for its thread, so the attach comes between two of its pieces. */
    @Test
    void anAttachInTheMiddleOfARefusedPutLetsNeitherItsRestNorItsSignalIn() {
        int bytes = 16 * BYTES;
        Topology.UDP.run(2, world -> {
            Window window = world.createDynamicWindow();
            MemorySegment flag = zeros(8);
            MemorySegment late = zeros(bytes);
            window.attach(0, flag);
            world.barrier();
            if (world.rank() == 1) {
                world.barrier();
                window.attach(64, late);
                world.barrier();
                window.fence();
                assertThat(longsOf(flag)).containsExactly(0);
                assertSameBytes(late, zeros(bytes));
                world.barrier();
                window.waitUntil(0, value -> value == 1);
                assertSameBytes(late, noise(bytes, 1));
            } else {
                try (Arena arena = Arena.ofConfined()) {
                    MemorySegment data = arena.allocate(bytes).copyFrom(noise(bytes, 1));
                    var request = window.putAndSignal(1, 64, data, 0, 1, Op.SUM, Request.create());
                    Threads.inParallel(1, _ -> {
                        // Another thread's pieces come in between, for the same range, and are refused too.
                        assertThatThrownBy(window.put(1, 64, zeros(bytes), Request.create())::await)
                                .hasMessageContaining("offset 64");
                        assertThatThrownBy(window.put(1, 128, zeros(BYTES), Request.create())::await)
                                .hasMessageContaining("offset 128");
                        world.barrier();
                        world.barrier();
                    });
                    assertThatThrownBy(request::await).hasMessageContaining("offset 64");
                    window.fence();
                    world.barrier();
                    window.putAndSignal(1, 64, data, 0, 1, Op.SUM, request).await();
                }
            }
            window.fence();
        });
    }

    /** Each rank sends to the next in three ways, and says when it has read what came. */
    private static void passRound(Communicator world, int rounds) {
        Window window = world.allocateWindow(16 + BYTES);
        int next = (world.rank() + 1) % 3;
        int previous = (world.rank() + 2) % 3;
        for (int i = 1; i <= rounds; i++) {
            long round = i;
            MemorySegment data = noise(BYTES, round);
            if (i % 3 == 0) {
                window.putAndSignal(next, 16, data, 0, round, Op.REPLACE);
            } else if (i % 3 == 1) {
                window.putAndSignal(next, 16, data, 0, 1, Op.SUM, Request.create());
            } else {
                window.put(next, 16, data, Request.create());
                window.signal(next, 0, round, Op.MAX);
            }
            window.waitUntil(0, value -> value == round);
            assertSameBytes(window.memory().asSlice(16), data);
            window.signal(previous, 8, round, Op.REPLACE);
            window.waitUntil(8, value -> value == round);
        }
    }
}
