package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.inParallel;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.io.TempDir;

/** Heap, shared, mapped and confined buffers, and what happens when a target is slow to take them. */
class BufferTest {
    /** More than a link and its credit hold, so that operations have to queue. */
    private static final int FLOOD_BYTES = 24 << 20;

    private enum Kind {
        HEAP,
        SHARED,
        MAPPED,
        CONFINED
    }

    @TempDir
    Path directory;

    @OnEveryPath
    void everyKindOfBufferWorksWithAndWithoutRequests(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(1 << 20);
            for (Kind kind : Kind.values()) {
                for (int bytes : new int[] {8, 1000, 1 << 20}) {
                    roundTrip(window, (world.rank() + 1) % 3, 0, bytes, kind, false);
                    roundTrip(window, (world.rank() + 1) % 3, 0, bytes, kind, true);
                }
            }
        });
    }

    @OnEveryPath
    void platformAndVirtualThreadsPressBothWaysWithEveryKindOfBuffer(Topology topology) {
        int bytes = 2 << 20;
        topology.run(2, world -> {
            Window window = world.allocateWindow(8L * bytes);
            inParallel(8, thread -> {
                Kind kind = Kind.values()[thread / 2];
                roundTrip(window, 1 - world.rank(), (long) thread * bytes, bytes, kind, true);
                roundTrip(window, 1 - world.rank(), (long) thread * bytes, bytes, kind, false);
            });
        });
    }

    @OnEveryPath
    void requestsNeverBlockOnAPausedTargetAndKeepTheirOrder(Topology topology) {
        CountDownLatch issued = new CountDownLatch(1);
        Threads.runWithManualRank(topology, 2, 1, world -> {
            Window window = world.createWindow(zeros(FLOOD_BYTES));
            if (world.rank() == 1) {
                issued.await();
            } else {
                try (Arena arena = Arena.ofConfined()) {
                    MemorySegment data = noise(FLOOD_BYTES, 1);
                    MemorySegment back = arena.allocate(FLOOD_BYTES);
                    var first = window.put(1, 0, zeros(FLOOD_BYTES), Request.create());
                    window.put(1, 0, arena.allocate(FLOOD_BYTES).copyFrom(data), Request.create());
                    window.put(1, 0, longs(7), Request.create());
                    var last = window.get(1, 0, back, Request.create());
                    assertThat(first.isDone()).isFalse();
                    issued.countDown();
                    last.await();
                    data.set(JAVA_LONG, 0, 7);
                    assertSameBytes(back, data);
                }
            }
            window.fence();
        });
    }

    @OnEveryPath
    void aPausedTargetHoldsTheOriginBackAndLosesNothing(Topology topology) {
        int count = 2000;
        MemorySegment ones = repeated(4096, 1);
        AtomicInteger issued = new AtomicInteger();
        Threads.runWithManualRank(topology, 2, 1, world -> {
            Window window = world.createWindow(zeros(ones.byteSize()));
            if (world.rank() == 0) {
                for (; issued.get() < count; issued.incrementAndGet()) {
                    window.accumulate(1, 0, ones, DataType.LONG, Op.SUM);
                }
            } else {
                int before;
                do {
                    before = issued.get();
                    Thread.sleep(50);
                } while (before == 0 || issued.get() > before);
                assertThat(issued.get() * ones.byteSize()).isLessThan(FLOOD_BYTES);
            }
            window.fence();
            assertThat(longsOf(window.memory())).containsOnly(world.rank() * (long) count);
        });
    }

    @OnEveryPath
    void aConfinedDestinationIsFilledAtItsOwnersNextCall(Topology topology) {
        topology.run(2, world -> {
            Window window = world.createWindow(longs(40 + world.rank()));
            int peer = 1 - world.rank();
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment confined = arena.allocate(8);
                var request = window.get(peer, 0, confined, Request.create());
                // The reply to this comes after the other, and another thread takes both.
                inParallel(1, thread -> window.getLong(peer, 0));
                assertThat(request.await(Duration.ZERO)).isTrue();
                assertThat(longsOf(confined)).containsExactly(40 + peer);
            }
            window.fence();
        });
    }

    @OnEveryPath
    void aBufferThatIsClosedWhileLentFailsItsRequestAndNothingElse(Topology topology) {
        CountDownLatch closed = new CountDownLatch(1);
        Threads.runWithManualRank(topology, 2, 1, world -> {
            Window window = world.createWindow(zeros(FLOOD_BYTES));
            world.barrier();
            if (world.rank() == 1) {
                closed.await();
            } else {
                List<Request<?>> requests = new ArrayList<>();
                try (Arena shared = Arena.ofShared();
                        Arena confined = Arena.ofConfined()) {
                    requests.add(window.put(1, 0, shared.allocate(FLOOD_BYTES), Request.create()));
                    requests.add(window.get(1, 0, shared.allocate(8), Request.create()));
                    requests.add(window.put(1, 0, confined.allocate(8), Request.create()));
                    requests.add(window.get(1, 0, confined.allocate(8), Request.create()));
                }
                closed.countDown();
                for (Request<?> request : requests) {
                    assertThatThrownBy(request::await)
                            .isInstanceOf(TransomException.class)
                            .hasMessageContaining("closed");
                }
                window.putLong(1, 0, 3);
                assertThat(window.getLong(1, 0)).isEqualTo(3);
            }
            window.fence();
        });
    }

    private void roundTrip(Window window, int target, long offset, int bytes, Kind kind, boolean requests)
            throws IOException {
        try (Arena arena = kind == Kind.CONFINED ? Arena.ofConfined() : Arena.ofShared()) {
            MemorySegment data = noise(bytes, offset + kind.ordinal() + (requests ? 100 : 0));
            MemorySegment all = allocate(kind, arena, 3L * bytes);
            MemorySegment source = all.asSlice(0, bytes).copyFrom(data);
            MemorySegment previous = all.asSlice(bytes, bytes);
            MemorySegment back = all.asSlice(2L * bytes);
            if (requests) {
                window.put(target, offset, source.asReadOnly(), Request.create());
                window.getAndAccumulate(target, offset, source, previous, DataType.LONG, Op.BIT_XOR, Request.create());
                window.accumulate(target, offset, source, DataType.LONG, Op.SUM, Request.create());
                window.get(target, offset, back, Request.create()).await();
            } else {
                window.put(target, offset, source.asReadOnly());
                window.getAndAccumulate(target, offset, source, previous, DataType.LONG, Op.BIT_XOR);
                window.accumulate(target, offset, source, DataType.LONG, Op.SUM);
                // Without a request, a source is free at once.
                source.fill((byte) 0);
                window.get(target, offset, back);
                window.flush(target);
            }
            assertSameBytes(previous, data, kind);
            assertSameBytes(back, data, kind);
        }
    }

    private MemorySegment allocate(Kind kind, Arena arena, long bytes) throws IOException {
        if (kind != Kind.MAPPED) {
            return kind == Kind.HEAP ? MemorySegment.ofArray(new byte[(int) bytes]) : arena.allocate(bytes);
        }
        Path file = Files.createTempFile(directory, "buffer", "");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.READ, StandardOpenOption.WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, arena);
        }
    }
}
