package dev.transom;

import static dev.transom.Arithmetic.SAMPLES;
import static dev.transom.Arithmetic.canonical;
import static dev.transom.Segments.EMPTY;
import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.inParallel;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Accumulates, fetches and compare-and-exchange: their arithmetic, order and atomicity. */
class AtomicsTest {
    private static final int PAIRINGS = SAMPLES * SAMPLES;

    @OnEveryPath
    void everyLegalTypeAndOperatorGivesPlainJavaArithmeticAndTheOthersThrow(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(16L * PAIRINGS);
            int next = (world.rank() + 1) % 3;
            for (DataType type : DataType.values()) {
                for (Op op : Op.values()) {
                    assertThat(type.supports(op)).isEqualTo(Arithmetic.isLegal(type, op));
                    if (type.supports(op)) {
                        checkBulk(window, next, type, op);
                    } else {
                        assertThatIllegalArgumentException()
                                .isThrownBy(() -> window.accumulate(next, 0, zeros(16), type, op))
                                .withMessageContainingAll(type.name(), op.name());
                    }
                }
            }
        });
    }

    @OnEveryPath
    void longRunsOfBytesAndShortsGetTheirMinimaAndMaxima(Topology topology) {
        MemorySegment old = Segments.noise(40_006, 1);
        MemorySegment given = Segments.noise(40_006, 2);
        topology.run(2, world -> {
            Window window = world.allocateWindow(2 * old.byteSize());
            window.put(1 - world.rank(), 0, old);
            window.put(1 - world.rank(), old.byteSize(), old);
            window.accumulate(1 - world.rank(), 0, given, DataType.BYTE, Op.MIN);
            window.accumulate(1 - world.rank(), old.byteSize(), given, DataType.SHORT, Op.MAX);
            window.fence();
            ByteBuffer result = window.memory().asByteBuffer().order(ByteOrder.nativeOrder());
            for (int at = 0; at < old.byteSize(); at++) {
                assertThat((int) result.get(at)).isEqualTo(Math.min(old.get(JAVA_BYTE, at), given.get(JAVA_BYTE, at)));
            }
            for (int at = 0; at < old.byteSize(); at += 2) {
                assertThat((int) result.getShort((int) old.byteSize() + at))
                        .isEqualTo(Math.max(old.get(JAVA_SHORT_UNALIGNED, at), given.get(JAVA_SHORT_UNALIGNED, at)));
            }
        });
    }

    @OnEveryPath
    void theScalarFormsGiveTheSameArithmetic(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8L * PAIRINGS);
            for (DataType type : List.of(DataType.INT, DataType.LONG, DataType.DOUBLE)) {
                for (Op op : Op.values()) {
                    if (type.supports(op) && world.rank() == 0) {
                        checkScalars(window, type, op);
                    }
                }
            }
        });
    }

    @OnEveryPath
    void ofEqualValuesTheLowerIndexWinsInMinLocAndMaxLoc(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(32);
            window.memory().copyFrom(longs(5, 11, 5, 11));
            window.fence();
            window.accumulate(0, 0, longs(5, 10 + world.rank()), DataType.LONG_LONG, Op.MIN_LOC);
            window.accumulate(0, 16, longs(5, 12 - world.rank()), DataType.LONG_LONG, Op.MAX_LOC);
            window.fence();
            if (world.rank() == 0) {
                assertThat(longsOf(window.memory())).containsExactly(5, 10, 5, 10);
            }
        });
    }

    @OnEveryPath
    void aCompareAndExchangeReturnsTheOldValueAndStoresOnlyOnAMatch(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(24);
            int next = (world.rank() + 1) % 3;
            var request = Request.create();
            assertThat(window.compareAndExchangeLong(next, 0, 0, -5)).isZero();
            assertThat(window.compareAndExchangeLong(next, 0, -5 + (1L << 32), 6))
                    .isEqualTo(-5);
            window.compareAndExchangeLong(next, 0, -5, 7, request).await();
            assertThat(request.longValue()).isEqualTo(-5);

            assertThat(window.compareAndExchangeInt(next, 8, 0, -5)).isZero();
            assertThat(window.compareAndExchangeInt(next, 8, 5, 6)).isEqualTo(-5);
            assertThat(window.getInt(next, 12)).isZero();
            window.compareAndExchangeInt(next, 8, -5, 8, request).await();
            assertThat(request.intValue()).isEqualTo(-5);

            assertThat(window.compareAndExchangeDouble(next, 16, -0.0, 1)).isZero();
            assertThat(window.compareAndExchangeDouble(next, 16, 0.0, Double.NaN))
                    .isZero();
            window.compareAndExchangeDouble(next, 16, Double.NaN, 9, request).await();
            assertThat(request.doubleValue()).isNaN();
            window.fence();
            assertThat(window.memory().get(JAVA_LONG, 0)).isEqualTo(7);
            assertThat(window.memory().get(JAVA_INT, 8)).isEqualTo(8);
            assertThat(window.memory().get(JAVA_DOUBLE, 16)).isEqualTo(9);
        });
    }

    /** In a mixed job, rank 1 comes over UDP and rank 2 directly. They swap roles, and the owner joins in. */
    @OnEveryPath
    void bulkAndSingleAdditionsLoseNothing(Topology topology) {
        int rounds = 1000;
        topology.run(3, world -> {
            for (int bulkRank = 1; bulkRank <= 2; bulkRank++) {
                Window window = world.allocateWindow(8 * 1024);
                MemorySegment ones = repeated(1024, 1);
                for (int i = 0; i < rounds; i++) {
                    if (world.rank() == bulkRank) {
                        window.accumulate(0, 0, ones, DataType.LONG, Op.SUM);
                    } else if (world.rank() != 0) {
                        window.getAndAccumulateLong(0, 0, 1, Op.SUM);
                    } else {
                        incrementByCompareAndExchange(window, 8 * 1023);
                    }
                }
                window.fence();
                if (world.rank() == 0) {
                    MemorySegment expected = repeated(1024, rounds);
                    expected.setAtIndex(JAVA_LONG, 0, 2L * rounds);
                    expected.setAtIndex(JAVA_LONG, 1023, 2L * rounds);
                    assertSameBytes(window.memory(), expected);
                }
            }
        });
    }

    @OnEveryPath
    void aSharedCounterHandsEachNumberToOneThread(Topology topology) {
        Set<Long> taken = ConcurrentHashMap.newKeySet();
        topology.run(3, world -> {
            Window window = world.allocateWindow(8);
            inParallel(4, thread -> {
                for (int i = 0; i < 200; i++) {
                    taken.add(window.getAndAccumulateLong(0, 0, 1, Op.SUM));
                }
            });
        });
        assertThat(taken).isEqualTo(LongStream.range(0, 2400).boxed().collect(Collectors.toSet()));
    }

    @OnEveryPath
    void smallReplacementsNeverOvertakeALargeOne(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(8 * 8192);
            int next = (world.rank() + 1) % 3;
            MemorySegment expected = repeated(8192, 1);
            expected.asSlice(8 * 8189).copyFrom(longs(3, 3, 2));
            for (int round = 0; round < 50; round++) {
                window.accumulate(next, 0, repeated(8192, 1), DataType.LONG, Op.REPLACE, Request.create());
                window.accumulateLong(next, 8 * 8191, 2, Op.REPLACE);
                window.accumulate(next, 8 * 8189, longs(3, 3), DataType.LONG, Op.REPLACE);
                window.fence();
                assertSameBytes(window.memory(), expected);
                window.fence();
            }
        });
    }

    @OnEveryPath
    void theHalvesOfAPairAlwaysMatch(Topology topology) {
        int pairs = 5000;
        topology.run(3, world -> {
            Window window = world.allocateWindow(16L * pairs);
            long[] seen = new long[2 * pairs];
            for (int k = 1; k <= 100; k++) {
                if (world.rank() == k % 3) {
                    window.accumulate(0, 0, repeated(2 * pairs, k), DataType.LONG_LONG, Op.REPLACE);
                }
                window.getAndAccumulate(0, 0, EMPTY, longs(seen), DataType.LONG_LONG, Op.NO_OP);
                window.flush(0);
                assertThat(IntStream.range(0, pairs)
                                .filter(i -> seen[2 * i] != seen[2 * i + 1])
                                .count())
                        .isZero();
            }
        });
    }

    private static void incrementByCompareAndExchange(Window window, long offset) {
        long expected;
        long found = 0;
        do {
            expected = found;
            found = window.compareAndExchangeLong(0, offset, expected, expected + 1);
        } while (found != expected);
    }

    private static MemorySegment olds(DataType type) {
        return Arithmetic.samples(type, PAIRINGS, i -> i / SAMPLES, i -> 1);
    }

    private static MemorySegment givens(DataType type) {
        return Arithmetic.samples(type, PAIRINGS, i -> i % SAMPLES, i -> i % 3 - 1 + i % 2);
    }

    private static void checkBulk(Window window, int target, DataType type, Op op) {
        MemorySegment old = olds(type);
        MemorySegment previous = zeros(old.byteSize());
        window.put(target, 0, old);
        window.accumulate(target, 0, givens(type), type, op);
        checkCombined(window, target, type, op);
        window.put(target, 0, old);
        window.getAndAccumulate(target, 0, givens(type), previous, type, op);
        checkCombined(window, target, type, op);
        assertSameBytes(previous, old);
    }

    private static void checkScalars(Window window, DataType type, Op op) {
        MemorySegment given = givens(type);
        MemorySegment previous = olds(type);
        window.put(1, 0, previous);
        for (int i = 0; i < PAIRINGS; i++) {
            long at = (long) i * type.byteSize();
            // Most take the form that need not wait.
            int form = i % 16;
            if (type == DataType.INT) {
                previous.set(JAVA_INT, at, applyInt(window, at, given.get(JAVA_INT, at), op, form, previous));
            } else if (type == DataType.LONG) {
                previous.set(JAVA_LONG, at, applyLong(window, at, given.get(JAVA_LONG, at), op, form, previous));
            } else {
                previous.set(JAVA_DOUBLE, at, applyDouble(window, at, given.get(JAVA_DOUBLE, at), op, form, previous));
            }
        }
        checkCombined(window, 1, type, op);
        assertSameBytes(previous, olds(type));
    }

    private static int applyInt(Window window, long at, int value, Op op, int form, MemorySegment known) {
        if (form == 0) {
            return window.getAndAccumulateInt(1, at, value, op);
        } else if (form == 1) {
            var request = Request.create();
            window.getAndAccumulateInt(1, at, value, op, request).await();
            return request.intValue();
        }
        window.accumulateInt(1, at, value, op);
        return known.get(JAVA_INT, at);
    }

    private static long applyLong(Window window, long at, long value, Op op, int form, MemorySegment known) {
        if (form == 0) {
            return window.getAndAccumulateLong(1, at, value, op);
        } else if (form == 1) {
            var request = Request.create();
            window.getAndAccumulateLong(1, at, value, op, request).await();
            return request.longValue();
        }
        window.accumulateLong(1, at, value, op);
        return known.get(JAVA_LONG, at);
    }

    private static double applyDouble(Window window, long at, double value, Op op, int form, MemorySegment known) {
        if (form == 0) {
            return window.getAndAccumulateDouble(1, at, value, op);
        } else if (form == 1) {
            var request = Request.create();
            window.getAndAccumulateDouble(1, at, value, op, request).await();
            return request.doubleValue();
        }
        window.accumulateDouble(1, at, value, op);
        return known.get(JAVA_DOUBLE, at);
    }

    private static void checkCombined(Window window, int target, DataType type, Op op) {
        MemorySegment expected = olds(type);
        Arithmetic.combine(expected, givens(type), type, op);
        MemorySegment actual = zeros(expected.byteSize());
        window.get(target, 0, actual);
        window.flush(target);
        assertSameBytes(canonical(actual, type), canonical(expected, type), op + " of " + type);
    }
}
