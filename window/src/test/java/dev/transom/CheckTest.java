package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** A bad argument throws at the call, names the values and changes nothing. */
class CheckTest {
    private static final Shape WORDS = Shape.strided(2, 8, 16);
    private static final Shape SIXTEEN = Shape.contiguous(16);

    /** A call with one of its arguments left open. It may use the request, which must stay free. */
    private interface Attempt {
        void make(Window window, int target, long offset, Request<String> request);
    }

    private static final List<Attempt> ATOMICS = List.of(
            (w, t, at, r) -> w.accumulate(t, at, longs(1), DataType.LONG, Op.SUM),
            (w, t, at, r) -> w.accumulate(t, at, longs(1), DataType.LONG, Op.SUM, r),
            (w, t, at, r) -> w.accumulate(t, at, WORDS, longs(1, 1), SIXTEEN, DataType.LONG, Op.SUM),
            (w, t, at, r) -> w.accumulate(t, at, WORDS, longs(1, 1), SIXTEEN, DataType.LONG, Op.SUM, r),
            (w, t, at, r) -> w.getAndAccumulate(t, at, longs(1), longs(1), DataType.LONG, Op.SUM),
            (w, t, at, r) -> w.getAndAccumulate(t, at, longs(1), longs(1), DataType.LONG, Op.SUM, r),
            (w, t, at, r) -> w.getAndAccumulate(t, at, WORDS, longs(1, 1), zeros(16), SIXTEEN, DataType.LONG, Op.SUM),
            (w, t, at, r) ->
                    w.getAndAccumulate(t, at, WORDS, longs(1, 1), zeros(16), SIXTEEN, DataType.LONG, Op.SUM, r),
            (w, t, at, r) -> w.accumulateLong(t, at, 1, Op.SUM),
            (w, t, at, r) -> w.accumulateInt(t, at, 1, Op.SUM),
            (w, t, at, r) -> w.accumulateDouble(t, at, 1, Op.SUM),
            (w, t, at, r) -> w.getAndAccumulateLong(t, at, 1, Op.SUM),
            (w, t, at, r) -> w.getAndAccumulateInt(t, at, 1, Op.SUM, r),
            (w, t, at, r) -> w.getAndAccumulateDouble(t, at, 1, Op.SUM),
            (w, t, at, r) -> w.compareAndExchangeLong(t, at, 0, 1, r),
            (w, t, at, r) -> w.compareAndExchangeInt(t, at, 0, 1),
            (w, t, at, r) -> w.compareAndExchangeDouble(t, at, 0, 1),
            (w, t, at, r) -> w.signal(t, at, 1, Op.SUM),
            (w, t, at, r) -> w.putAndSignal(t, 0, longs(1), at, 1, Op.SUM),
            (w, t, at, r) -> w.putAndSignal(t, 0, longs(1), at, 1, Op.SUM, r));
    private static final List<Attempt> PUTS = List.of(
            (w, t, at, r) -> w.put(t, at, longs(1)),
            (w, t, at, r) -> w.put(t, at, longs(1), r),
            (w, t, at, r) -> w.put(t, at, WORDS, longs(1, 1), SIXTEEN),
            (w, t, at, r) -> w.put(t, at, WORDS, longs(1, 1), SIXTEEN, r),
            (w, t, at, r) -> w.putLong(t, at, 1),
            (w, t, at, r) -> w.putInt(t, at, 1),
            (w, t, at, r) -> w.putDouble(t, at, 1),
            (w, t, at, r) -> w.putAndSignal(t, at, longs(1), 0, 1, Op.SUM));
    private static final List<Attempt> GETS = List.of(
            (w, t, at, r) -> w.get(t, at, longs(1)),
            (w, t, at, r) -> w.get(t, at, longs(1), r),
            (w, t, at, r) -> w.get(t, at, WORDS, longs(1, 1), SIXTEEN),
            (w, t, at, r) -> w.get(t, at, WORDS, longs(1, 1), SIXTEEN, r),
            (w, t, at, r) -> w.getLong(t, at),
            (w, t, at, r) -> w.getInt(t, at, r),
            (w, t, at, r) -> w.getDouble(t, at));
    private static final List<Attempt> ALL =
            Stream.of(ATOMICS, PUTS, GETS).flatMap(List::stream).toList();

    @OnEveryPath
    void aBadRankRangeOrAlignmentIsRefusedByEveryOperation(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(64);
            for (int target = 0; target < 3 && world.rank() == 0; target++) {
                for (long offset : new long[] {-8, 64, 1L << 32, Long.MAX_VALUE - 3, Long.MIN_VALUE}) {
                    assertRefused(
                            ALL,
                            window,
                            target,
                            offset,
                            IndexOutOfBoundsException.class,
                            "offset " + offset,
                            "rank " + target,
                            "64 bytes");
                }
                assertRefused(ATOMICS, window, target, 2, IllegalArgumentException.class, "offset 2 ", "multiple");
            }
            for (int stranger : new int[] {-1, 3}) {
                assertRefused(ALL, window, stranger, 0, IllegalArgumentException.class, "no rank " + stranger);
                List<Attempt> others = List.of(
                        (w, t, at, r) -> w.flush(t),
                        (w, t, at, r) -> w.size(t),
                        (w, t, at, r) -> w.sharedMemory(t),
                        (w, t, at, r) -> w.lock(t, LockMode.SHARED),
                        (w, t, at, r) -> w.unlock(t));
                assertRefused(others, window, stranger, 0, IllegalArgumentException.class, "no rank " + stranger);
            }
            assertThatIndexOutOfBoundsException().isThrownBy(() -> window.waitUntil(64, value -> true));
            assertThatIllegalArgumentException().isThrownBy(() -> window.waitUntil(4, value -> true));
            assertThatIllegalArgumentException().isThrownBy(() -> window.waitUntilAny(new long[0], value -> true));
            window.fence();
            assertSameBytes(window.memory(), zeros(64));
        });
    }

    @OnEveryPath
    void aReadOnlyWindowRefusesEveryWriteOfAPeerAndServesReads(Topology topology) {
        topology.run(3, world -> {
            for (Window window : List.of(
                    world.allocateWindow(64, Access.READ_ONLY), world.createWindow(zeros(64), Access.READ_ONLY))) {
                window.putLong(world.rank(), 0, 7);
                window.fence();
                int next = (world.rank() + 1) % 3;
                assertRefused(ATOMICS, window, next, 0, IllegalArgumentException.class, "read-only");
                assertRefused(PUTS, window, next, 0, IllegalArgumentException.class, "read-only");
                assertThat(window.sharedMemory(next)
                                .map(MemorySegment::isReadOnly)
                                .orElse(true))
                        .isTrue();
                assertThat(window.getLong(next, 0)).isEqualTo(7);
                assertThat(window.getAndAccumulateLong(next, 0, 1, Op.NO_OP)).isEqualTo(7);
                window.fence();
            }
        });
    }

    @OnEveryPath
    void everyOperationThrowsAfterClose(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(64);
            window.close();
            window.close();
            List<Attempt> others = List.of(
                    (w, t, at, r) -> w.flush(t),
                    (w, t, at, r) -> w.flushAll(),
                    (w, t, at, r) -> w.fence(),
                    (w, t, at, r) -> w.memory(),
                    (w, t, at, r) -> w.size(t),
                    (w, t, at, r) -> w.sharedMemory(t),
                    (w, t, at, r) -> w.lock(t, LockMode.SHARED),
                    (w, t, at, r) -> w.lockAll(),
                    (w, t, at, r) -> w.post(t),
                    (w, t, at, r) -> w.start(t),
                    (w, t, at, r) -> w.testComplete(),
                    (w, t, at, r) -> w.attach(at, longs(1)),
                    (w, t, at, r) -> w.force(),
                    (w, t, at, r) -> w.waitUntil(at, value -> true));
            for (int target = 0; target < 2; target++) {
                assertRefused(ALL, window, target, 0, IllegalStateException.class, "closed");
                assertRefused(others, window, target, 0, IllegalStateException.class, "closed");
            }
        });
    }

    @OnEveryPath
    void aBadBufferShapeOrOperatorIsRefused(Topology topology) {
        Shape overlapping = Shape.strided(2, 8, 0);
        MemorySegment both = repeated(3, 1);
        MemorySegment closed;
        try (Arena arena = Arena.ofShared()) {
            closed = arena.allocate(8);
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment foreign = arena.allocate(8);
            Map<String, Attempt> byMessage = new HashMap<>();
            byMessage.put("source is closed", (w, t, at, r) -> w.put(t, at, closed));
            byMessage.put("destination is closed", (w, t, at, r) -> w.get(t, at, closed, r));
            byMessage.put("source is confined to another thread", (w, t, at, r) -> w.put(t, at, foreign, r));
            byMessage.put("destination is confined to another thread", (w, t, at, r) -> w.get(t, at, foreign));
            byMessage.put("destination is read-only", (w, t, at, r) -> w.get(t, at, both.asReadOnly()));
            byMessage.put("12 bytes", (w, t, at, r) -> w.accumulate(t, at, both.asSlice(12), DataType.LONG, Op.SUM));
            byMessage.put(
                    "24 bytes, not 8",
                    (w, t, at, r) -> w.getAndAccumulate(t, at, both, longs(1), DataType.LONG, Op.SUM));
            byMessage.put(
                    "result overlap",
                    (w, t, at, r) ->
                            w.getAndAccumulate(t, at, both.asSlice(8), both.asSlice(0, 16), DataType.LONG, Op.SUM));
            byMessage.put("BIT_OR", (w, t, at, r) -> w.accumulateDouble(t, at, 1, Op.BIT_OR));
            byMessage.put("MIN_LOC", (w, t, at, r) -> w.putAndSignal(t, at, both, 32, 1, Op.MIN_LOC, r));
            byMessage.put(
                    "16 bytes, and the local one 8", (w, t, at, r) -> w.put(t, at, WORDS, both, Shape.contiguous(8)));
            byMessage.put("target's shape overlap", (w, t, at, r) -> w.put(t, at, overlapping, both, SIXTEEN));
            byMessage.put("destination's shape overlap", (w, t, at, r) -> w.get(t, at, SIXTEEN, both, overlapping, r));
            byMessage.put(
                    "whole elements",
                    (w, t, at, r) ->
                            w.accumulate(t, at, Shape.strided(2, 8, 12), both, SIXTEEN, DataType.LONG, Op.SUM));
            byMessage.put(
                    "type LONG",
                    (w, t, at, r) -> w.accumulate(t, at, SIXTEEN, both, Shape.strided(4, 4, 5), DataType.LONG, Op.SUM));
            List<Attempt> tooShort = List.of(
                    (w, t, at, r) -> w.put(t, at, SIXTEEN, longs(1, 1), WORDS),
                    (w, t, at, r) -> w.get(t, at, SIXTEEN, longs(1, 1), WORDS, r));
            topology.run(3, world -> {
                Window window = world.allocateWindow(64);
                int next = (world.rank() + 1) % 3;
                byMessage.forEach((message, attempt) ->
                        assertRefused(List.of(attempt), window, next, 0, IllegalArgumentException.class, message));
                assertRefused(tooShort, window, next, 0, IndexOutOfBoundsException.class, "16 bytes", "24");
                window.fence();
                assertSameBytes(window.memory(), zeros(64));
            });
        }
    }

    private static void assertRefused(
            List<Attempt> attempts, Window window, int target, long offset, Class<?> type, String... words) {
        AtomicInteger callbacks = new AtomicInteger();
        Request<String> request = Request.of("unused", (done, context) -> callbacks.incrementAndGet());
        for (Attempt attempt : attempts) {
            assertThat(catchThrowable(() -> attempt.make(window, target, offset, request)))
                    .as("attempt %d on rank %d at %d", attempts.indexOf(attempt), target, offset)
                    .isInstanceOf(type)
                    .hasMessageContainingAll(words);
        }
        assertThat(request.isDone()).isTrue();
        assertThat(callbacks).hasValue(0);
    }
}
