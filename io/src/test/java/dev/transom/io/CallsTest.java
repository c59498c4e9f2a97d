package dev.transom.io;

import static dev.transom.io.Fixtures.assertReads;
import static dev.transom.io.Fixtures.cyclic;
import static dev.transom.io.Fixtures.filled;
import static dev.transom.io.Fixtures.open;
import static dev.transom.io.Fixtures.random;
import static dev.transom.io.Fixtures.run;
import static dev.transom.io.Fixtures.tapped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transom.Op;
import dev.transom.Request;
import dev.transom.Shape;
import dev.transom.Transport;
import dev.transom.Window;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests, order, interrupts and the end of a file. */
class CallsTest {
    @Test
    void modesAndTruncateSetTheSize(@TempDir Path folder) throws IOException {
        Path path = Files.writeString(folder.resolve("f"), "abcdef");
        run(2, world -> {
            try (ParallelFile file = ParallelFile.open(world, path, FileMode.UPDATE)) {
                assertThat(file.size()).isEqualTo(6);
                file.truncate(2);
                file.truncate(4);
                assertReads(file, 0, Shape.contiguous(4), new byte[] {'a', 'b', 0, 0});
            }
            try (ParallelFile file = ParallelFile.open(world, path, FileMode.CREATE)) {
                assertThat(file.size()).isZero();
            }
        });
    }

    @Test
    void callsWithRequestsReturnAtOnceRunInOrderAndHandBackTheirContexts(@TempDir Path folder) {
        run(2, world -> {
            CompletableFuture<Boolean> disk = new CompletableFuture<>();
            List<String> done = new CopyOnWriteArrayList<>();
            byte[] seen = new byte[4];
            try (ParallelFile file = open(world, folder.resolve("f"), (at, bytes) -> disk.join())) {
                file.write(2L * world.rank(), filled(2, 1), noting("write", done));
                file.writeAll(1L + world.rank(), filled(1, 2), noting("writeAll", done));
                file.sync(noting("sync", done));
                Request<String> last = file.readAll(0, MemorySegment.ofArray(seen), noting("readAll", done));
                assertThat(done).isEmpty();

                disk.complete(true);
                last.await();
            }
            assertThat(done).containsExactly("write", "writeAll", "sync", "readAll");
            assertThat(seen).containsExactly(1, 2, 2, 1);
        });
    }

    @Test
    void aCallThatWaitsItsTurnGoesOnSendingAConfinedSource(@TempDir Path folder) {
        int bytes = 32 << 20;
        run(2, Transport.UDP, world -> {
            Window window = world.allocateWindow(bytes + 8L);
            try (ParallelFile file = open(world, folder.resolve("f"), RawFile.Tap.NONE);
                    Arena arena = Arena.ofConfined()) {
                if (world.rank() == 0) {
                    var _ = window.putAndSignal(1, 8, arena.allocate(bytes), 0, 1, Op.REPLACE, Request.create());
                } else {
                    window.waitUntil(0, signal -> signal == 1);
                }
                Request<?> first = file.sync(Request.create());
                file.sync();
                assertThat(first.isDone()).isTrue();
            }
        });
    }

    @Test
    void aCallbackMayStartTheNextCallButNotWaitForOne(@TempDir Path folder) {
        Path path = folder.resolve("f");
        List<Throwable> refusals = new CopyOnWriteArrayList<>();
        run(1, world -> {
            try (ParallelFile file = open(world, path, RawFile.Tap.NONE)) {
                Request<Integer> chain = Request.of(1, (request, next) -> {
                    refusals.add(catchThrowable(() -> file.write(0, filled(1, 9))));
                    if (next < 3) {
                        file.write(next, filled(1, next), request.context(next + 1));
                    }
                });
                file.write(0, filled(1, 0), chain).await();
            }
        });
        assertThat(path).hasBinaryContent(new byte[] {0, 1, 2});
        assertThat(refusals)
                .hasSize(3)
                .allSatisfy(refusal -> assertThat(refusal)
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContaining("a callback must not"));
    }

    @Test
    void aRankThatLeavesWithoutClosingStillFinishesItsWrites(@TempDir Path folder) {
        Path path = folder.resolve("f");
        List<String> done = new CopyOnWriteArrayList<>();
        run(1, world -> {
            ParallelFile file = open(world, path, RawFile.Tap.NONE);
            file.write(0, Shape.strided(20_000, 1, 2), filled(20_000, 1), noting("write", done));
        });
        assertThat(done).containsExactly("write");
        assertThat(path).hasSize(39_999);
    }

    @ParameterizedTest
    @EnumSource
    void interruptsHarmNeitherTheCallNorTheFile(Transport transport, @TempDir Path folder) {
        run(2, transport, world -> {
            Thread self = Thread.currentThread();
            byte[] data = random(world.rank(), 2000);
            Path path = folder.resolve("f");
            self.interrupt();
            Opening.replace(
                    world,
                    path,
                    file -> {
                        file.writeAll(world.rank(), cyclic(world, 2000, 1), MemorySegment.ofArray(data));
                        file.sync();
                        assertReads(file, world.rank(), cyclic(world, 2000, 1), data);
                    },
                    tapped((at, bytes) -> self.interrupt()));

            assertThat(Thread.interrupted()).isTrue();
            assertThat(path).hasSize(4000);
        });
    }

    private static Request<String> noting(String name, List<String> done) {
        return Request.of(name, (request, context) -> done.add(request.failure() == null ? context : "failed"));
    }
}
