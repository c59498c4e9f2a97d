package dev.transom;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.foreign.MemorySegment;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.concurrent.FutureTask;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Two ranks send each other real requests and answers, which are damaged on the way. */
class FrameFuzzTest {
    private static final int BYTES = 4096;
    private static final int GUARD_BYTES = 64;
    private static final byte UNTOUCHED = 0x5a;
    private static final long MAX_ALLOCATION_PER_STEP = 4 << 20;
    private static final long[] EDGES = {
        0,
        1,
        2,
        4,
        7,
        8,
        -1,
        -8,
        BYTES - 8,
        BYTES - 1,
        BYTES,
        0x7fff,
        0xffff,
        Integer.MAX_VALUE,
        Integer.MIN_VALUE,
        Long.MAX_VALUE,
        Long.MAX_VALUE - 7,
        Long.MIN_VALUE
    };
    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    /** Why requests failed, without the numbers. */
    private final Set<String> complaints = new TreeSet<>();

    private long damagedFrames;

    @Test
    void noDamagedFrameCrashesARankOrWritesOutsideAWindow() throws Exception {
        fuzz(600);
    }

    @Test
    @Tag("soak")
    @Timeout(900)
    void norDoesOneOfManyMore() throws Exception {
        fuzz(Integer.getInteger("fuzz.seeds", 30_000));
        IO.println(damagedFrames + " frames were damaged");
    }

    private void fuzz(int seeds) throws Exception {
        try (LogCapture log = new LogCapture()) {
            for (int seed = 0; seed < seeds; seed++) {
                try {
                    new Round(seed).play();
                    assertThat(log.lines()).isEmpty();
                } catch (RuntimeException | AssertionError e) {
                    throw new AssertionError("seed " + seed, e);
                }
            }
        }
        assertThat(String.join("\n", complaints))
                .contains(
                        "is out of sequence",
                        "a record has a wrong length",
                        "unknown kind",
                        "unknown action",
                        "an access has the wrong length",
                        "a run starts out of reach",
                        "a listed block is out of reach",
                        "a reply has the wrong length",
                        "was not sent",
                        "outside the window",
                        "not aligned",
                        "one attached region",
                        "has closed the window");
    }

    /** One rank, with a writable, a read-only and a dynamic window. */
    private static final class Side {
        final List<byte[]> guarded = new ArrayList<>();
        final MemorySegment readOnly = guardedMemory(BYTES);
        final Transom transom;
        final List<Window> windows;
        boolean locked;

        Side(MemoryPair pair, int rank) {
            transom = pair.join(rank);
            Communicator world = transom.world();
            windows = List.of(
                    world.createWindow(guardedMemory(BYTES)),
                    world.createWindow(readOnly, Access.READ_ONLY),
                    world.createDynamicWindow());
            windows.getLast().attach(0, guardedMemory(BYTES));
        }

        MemorySegment guardedMemory(int bytes) {
            byte[] array = new byte[bytes + 2 * GUARD_BYTES];
            Arrays.fill(array, UNTOUCHED);
            guarded.add(array);
            return MemorySegment.ofArray(array).asSlice(GUARD_BYTES, bytes);
        }

        void assertUnharmed() {
            for (byte[] array : guarded) {
                assertUntouched(MemorySegment.ofArray(array).asSlice(0, GUARD_BYTES));
                assertUntouched(MemorySegment.ofArray(array).asSlice(array.length - GUARD_BYTES));
            }
            assertUntouched(readOnly);
        }

        private static void assertUntouched(MemorySegment memory) {
            MemorySegment expected =
                    MemorySegment.ofArray(new byte[(int) memory.byteSize()]).fill(UNTOUCHED);
            assertThat(memory.mismatch(expected)).isNegative();
        }
    }

    /** Lasts until a rank has found its peer out, which is final. */
    private final class Round {
        private final MemoryPair pair = new MemoryPair();
        private final SplittableRandom random;
        private final List<Side> sides;
        private int pending;
        private boolean broken;

        Round(int seed) throws Exception {
            random = new SplittableRandom(seed);
            FutureTask<Side> second = new FutureTask<>(() -> new Side(pair, 1));
            Thread.ofPlatform().daemon().start(second);
            sides = List.of(new Side(pair, 0), second.get());
        }

        void play() {
            pollBoth();
            sides.forEach(side -> side.transom.world().onFailure(this::onFailure));
            pair.inTransit = frame -> random.nextInt(4) == 0 ? damage(frame) : frame;
            for (int step = 0; step < 100 && !broken; step++) {
                long allocated = THREADS.getCurrentThreadAllocatedBytes();
                int origin = random.nextInt(2);
                for (int i = random.nextInt(3); i >= 0; i--) {
                    issue(sides.get(origin), 1 - origin);
                }
                pollBoth();
                assertThat(THREADS.getCurrentThreadAllocatedBytes() - allocated).isLessThan(MAX_ALLOCATION_PER_STEP);
            }
            for (Side side : sides) {
                side.transom.expel("is done");
                pollBoth();
            }
            assertThat(pending).as("requests without their one callback").isZero();
            for (Side side : sides) {
                side.assertUnharmed();
                attempt(side.transom::close);
            }
        }

        private void pollBoth() {
            for (int i = 0; i < 4; i++) {
                sides.get(i % 2).transom.poll();
            }
        }

        private void issue(Side side, int target) {
            Window window = side.windows.get(random.nextBoolean() ? 0 : 2);
            Window any = side.windows.get(random.nextInt(3));
            int blocks = 1 + random.nextInt(random.nextInt(8) == 0 ? 120 : 4);
            long offset = 8L * random.nextInt((BYTES - blocks * 32) / 8 + 1);
            MemorySegment source =
                    MemorySegment.ofArray(random.longs(2L * blocks).toArray());
            MemorySegment result = side.guardedMemory(16 * blocks);
            Shape spread = random.nextBoolean()
                    ? Shape.strided(blocks, 16, 32)
                    : Shape.indexed(
                            LongStream.range(0, blocks)
                                    .map(i -> 32 * (blocks - 1 - i))
                                    .toArray(),
                            LongStream.range(0, blocks).map(_ -> 16).toArray());
            Shape packed = Shape.strided(blocks, 16, 16);
            switch (random.nextInt(10)) {
                case 0 -> window.put(target, offset, source, request());
                case 1 -> any.get(target, offset, result, request());
                case 2 -> window.put(target, offset, spread, source, packed, request());
                case 3 -> any.get(target, offset, spread, result, packed, request());
                case 4 -> window.accumulate(target, offset, source, DataType.DOUBLE, Op.SUM, request());
                case 5 ->
                    window.getAndAccumulate(
                            target, offset, spread, source, result, packed, DataType.INT, Op.MAX, request());
                case 6 -> window.compareAndExchangeLong(target, offset, 0, 1, request());
                case 7 -> window.putAndSignal(target, offset, source, 0, 1, Op.SUM, request());
                case 8 -> window.accumulateLong(target, offset, 1, Op.BIT_XOR);
                default -> tryLock(side, target);
            }
        }

        /** It waits, so its cycles run the target's too, and the clock, in case the answer never comes. */
        private void tryLock(Side side, int target) {
            pair.onPoll = rank -> {
                if (rank != target) {
                    pair.nowNs.addAndGet(100_000_000);
                    sides.get(target).transom.poll();
                }
            };
            if (!side.locked) {
                attempt(() -> side.locked = side.windows.getFirst().tryLock(target, LockMode.SHARED, Duration.ZERO));
            }
            pair.onPoll = rank -> {};
        }

        private Request<String> request() {
            pending++;
            return Request.of("", (request, context) -> {
                pending--;
                if (request.failure() != null) {
                    note(request.failure());
                }
            });
        }

        private byte[] damage(byte[] frame) {
            damagedFrames++;
            // The headers of the first record come before any data.
            int at = random.nextInt(random.nextBoolean() ? frame.length : Math.min(frame.length, 64));
            switch (random.nextInt(8)) {
                case 0 -> frame = Arrays.copyOf(frame, random.nextInt(frame.length + 8));
                case 1, 2 -> frame[at] ^= (byte) (1 << random.nextInt(8));
                case 3 -> frame[at] = (byte) random.nextInt();
                default -> {
                    long edge = EDGES[random.nextInt(EDGES.length)];
                    int width = 1 << random.nextInt(4);
                    for (int i = 0; i < width && (at & -2) + i < frame.length; i++) {
                        frame[(at & -2) + i] = (byte) (edge >> (8 * i));
                    }
                }
            }
            return frame;
        }

        private void onFailure(PeerFailedException failure) {
            broken = true;
            note(failure);
        }

        private void attempt(Runnable call) {
            try {
                call.run();
            } catch (TransomException e) {
                note(e);
            }
        }

        private void note(TransomException failure) {
            String message = requireNonNull(failure.getMessage());
            // A damaged departure brings a text of its own.
            if (message.contains("malformed") || message.contains("refused")) {
                complaints.add(message.replaceAll("-?\\d+", "N"));
            }
        }
    }
}
