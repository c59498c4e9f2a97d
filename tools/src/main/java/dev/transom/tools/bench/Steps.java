package dev.transom.tools.bench;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.DataType;
import dev.transom.LockMode;
import dev.transom.Op;
import dev.transom.Shape;
import dev.transom.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/**
 * The timed code. Each workload has its own counted loop in its own method, so that the JIT compiles it as it would in
 * an application, with no dispatch between steps.
 */
final class Steps {
    static final int ORIGIN = 0;
    static final int TARGET = 1;

    /** The longs in each rank's window. */
    static final int WORDS = 1 << 20;

    static final int BATCH = 1024;
    static final int COLUMN = 1024;
    static final int PAGES = 64;
    static final int PAGE_WORDS = 512;

    private static final long PAGE = (long) PAGE_WORDS * Long.BYTES;
    private static final long MIB = 1 << 20;
    private static final int MIBS = 8;
    private static final Shape COLUMN_AT_TARGET = Shape.strided(COLUMN, Long.BYTES, 1024L * Long.BYTES);
    private static final Shape COLUMN_AT_ORIGIN = Shape.contiguous((long) COLUMN * Long.BYTES);

    private final Window window;
    private final boolean origin;
    private final MemorySegment result;
    private final MemorySegment sourceMib;
    private final MemorySegment sourcePage;
    private final MemorySegment sourceColumn;
    private final MemorySegment[] resultWords;
    private final MemorySegment[] resultMibs;

    Steps(Window window, int rank, Arena arena) {
        this.window = window;
        origin = rank == ORIGIN;
        result = arena.allocate(JAVA_LONG, WORDS);
        sourceMib = arena.allocate(MIB, Long.BYTES);
        fill(sourceMib, 1);
        sourcePage = sourceMib.asSlice(0, PAGE);
        sourceColumn = sourceMib.asSlice(0, (long) COLUMN * Long.BYTES);
        resultWords = slices(result, BATCH, Long.BYTES);
        resultMibs = slices(result, MIBS, MIB);
    }

    static void fill(MemorySegment memory, long value) {
        for (long offset = 0; offset < memory.byteSize(); offset += Long.BYTES) {
            memory.set(JAVA_LONG, offset, value);
        }
    }

    private static MemorySegment[] slices(MemorySegment whole, int count, long bytes) {
        MemorySegment[] slices = new MemorySegment[count];
        for (int i = 0; i < count; i++) {
            slices[i] = whole.asSlice(i * bytes, bytes);
        }
        return slices;
    }

    /** Where the workloads that read leave what they read. */
    MemorySegment result() {
        return result;
    }

    /** Takes {@code count} steps, after the {@code first} that have been taken. */
    void take(Workload workload, long first, int count) {
        switch (workload) {
            case PUT_LATENCY -> putLatency(count);
            case GET_LATENCY, GET_BUSY_TARGET -> getLatency(count);
            case FETCH_ADD_LATENCY -> fetchAddLatency(first, count);
            case CAS_LATENCY -> casLatency(first, count);
            case LOCK_PUT_UNLOCK -> lockPutUnlock(count);
            case PUT_FENCE, FENCE_8_RANKS -> putFence(count);
            case PUT_COLUMN -> putColumn(count);
            case PUT_RATE -> putRate(first, count);
            case GET_RATE -> getRate(first, count);
            case ACCUMULATE_RATE -> accumulateRate(first, count);
            case PUT_4K -> put4k(count);
            case PUT_1M -> put1m(count);
            case GET_1M -> get1m(count);
            case ACCUMULATE_1M -> accumulate1m(count);
        }
    }

    /** The offset of the n-th of a sequence of longs that covers the window evenly, by Fibonacci hashing. */
    private static long scattered(long n) {
        return ((n * 0x9E3779B97F4A7C15L) >>> 44) * Long.BYTES;
    }

    private static void expect(long fetched, long expected) {
        if (fetched != expected) {
            throw new IllegalStateException("wrong result: fetched " + fetched + " instead of " + expected);
        }
    }

    private void putLatency(int count) {
        for (int step = 0; step < count; step++) {
            window.putLong(TARGET, 0, 1);
            window.flush(TARGET);
        }
    }

    private void getLatency(int count) {
        for (int step = 0; step < count; step++) {
            result.set(JAVA_LONG, 0, window.getLong(TARGET, 0));
            window.flush(TARGET);
        }
    }

    private void fetchAddLatency(long first, int count) {
        for (int step = 0; step < count; step++) {
            long previous = window.getAndAccumulateLong(TARGET, 0, 1, Op.SUM);
            window.flush(TARGET);
            expect(previous, first + step);
        }
    }

    private void casLatency(long first, int count) {
        for (int step = 0; step < count; step++) {
            long previous = window.compareAndExchangeLong(TARGET, 0, first + step, first + step + 1);
            window.flush(TARGET);
            expect(previous, first + step);
        }
    }

    private void lockPutUnlock(int count) {
        for (int step = 0; step < count; step++) {
            window.lock(TARGET, LockMode.EXCLUSIVE);
            window.putLong(TARGET, 0, 1);
            window.unlock(TARGET);
        }
    }

    private void putFence(int count) {
        for (int step = 0; step < count; step++) {
            if (origin) {
                window.putLong(TARGET, 0, 1);
            }
            window.fence();
        }
    }

    private void putColumn(int count) {
        for (int step = 0; step < count; step++) {
            window.put(TARGET, 0, COLUMN_AT_TARGET, sourceColumn, COLUMN_AT_ORIGIN);
            window.flush(TARGET);
        }
    }

    private void putRate(long first, int count) {
        for (int step = 0; step < count; step++) {
            long base = (first + step) * BATCH;
            for (int i = 0; i < BATCH; i++) {
                window.putLong(TARGET, scattered(base + i), 1);
            }
            window.flush(TARGET);
        }
    }

    private void getRate(long first, int count) {
        for (int step = 0; step < count; step++) {
            long base = (first + step) * BATCH;
            for (int i = 0; i < BATCH; i++) {
                window.get(TARGET, scattered(base + i), resultWords[i]);
            }
            window.flush(TARGET);
        }
    }

    private void accumulateRate(long first, int count) {
        for (int step = 0; step < count; step++) {
            long base = (first + step) * BATCH;
            for (int i = 0; i < BATCH; i++) {
                window.accumulateLong(TARGET, scattered(base + i), 1, Op.SUM);
            }
            window.flush(TARGET);
        }
    }

    private void put4k(int count) {
        for (int step = 0; step < count; step++) {
            for (int i = 0; i < PAGES; i++) {
                window.put(TARGET, i * PAGE, sourcePage);
            }
            window.flush(TARGET);
        }
    }

    private void put1m(int count) {
        for (int step = 0; step < count; step++) {
            for (int i = 0; i < MIBS; i++) {
                window.put(TARGET, i * MIB, sourceMib);
            }
            window.flush(TARGET);
        }
    }

    private void get1m(int count) {
        for (int step = 0; step < count; step++) {
            for (int i = 0; i < MIBS; i++) {
                window.get(TARGET, i * MIB, resultMibs[i]);
            }
            window.flush(TARGET);
        }
    }

    private void accumulate1m(int count) {
        for (int step = 0; step < count; step++) {
            for (int i = 0; i < MIBS; i++) {
                window.accumulate(TARGET, i * MIB, sourceMib, DataType.LONG, Op.SUM);
            }
            window.flush(TARGET);
        }
    }
}
