package dev.transom;

import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.zeros;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/**
 * Random programs against a plain array model. Each rank has an area of its own in every window, so program order alone
 * decides the result, while the ranks share links and locks.
 */
class RandomProgramTest {
    private static final int RANKS = 3;
    private static final int AREA_BYTES = 1 << 20;
    private static final List<DataType> TYPES =
            List.of(DataType.BYTE, DataType.SHORT, DataType.INT, DataType.LONG, DataType.INT_INT, DataType.LONG_LONG);

    enum Verb {
        PUT,
        GET,
        ACCUMULATE,
        FETCH,
        FETCH_ADD,
        FLUSH,
        FENCE
    }

    /** The seed gives the target, the data and the shapes. */
    record Step(Verb verb, DataType type, int rows, int columns, boolean shaped, boolean request, long seed) {}

    @Property(seed = "1", tries = 9, shrinking = ShrinkingMode.OFF)
    void aRandomProgramLeavesWhatThePlainModelDoes(
            @ForAll Topology topology, @ForAll boolean borrowed, @ForAll("programs") List<Step> program) {
        check(topology, borrowed, program);
    }

    @net.jqwik.api.Tag("soak")
    @Property(seed = "2", tries = 500, shrinking = ShrinkingMode.OFF)
    void manyRandomProgramsLeaveWhatThePlainModelDoes(
            @ForAll Topology topology, @ForAll boolean borrowed, @ForAll("programs") List<Step> program) {
        check(topology, borrowed, program);
    }

    @Provide
    Arbitrary<List<Step>> programs() {
        Arbitrary<Integer> side = Arbitraries.of(0, 1, 1, 2, 3, 7, 20, 71);
        Arbitrary<Boolean> flag = Arbitraries.of(false, true);
        return Combinators.combine(
                        Arbitraries.of(Verb.class),
                        Arbitraries.of(TYPES),
                        side,
                        side,
                        flag,
                        flag,
                        Arbitraries.randomValue(Random::nextLong))
                .as(Step::new)
                .list()
                .ofMinSize(100)
                .ofMaxSize(200);
    }

    private static void check(Topology topology, boolean borrowed, List<Step> program) {
        assertTimeoutPreemptively(
                Duration.ofSeconds(60),
                () -> topology.run(RANKS, world -> {
                    long bytes = (long) RANKS * AREA_BYTES;
                    Window window = borrowed ? world.createWindow(zeros(bytes)) : world.allocateWindow(bytes);
                    try (Arena arena = world.rank() == 1 ? Arena.ofConfined() : Arena.ofShared()) {
                        Interpreter interpreter = new Interpreter(window, world.rank(), arena);
                        program.forEach(interpreter::run);
                        interpreter.finish();
                    }
                }));
    }

    /** Takes each step on the window and on the model. */
    private static final class Interpreter {
        private final Window window;
        private final int rank;
        private final Arena arena;
        private final List<MemorySegment> models =
                Stream.generate(() -> zeros(AREA_BYTES)).limit(RANKS).toList();
        private final List<Runnable> checks = new ArrayList<>();

        Interpreter(Window window, int rank, Arena arena) {
            this.window = window;
            this.rank = rank;
            this.arena = arena;
        }

        void run(Step step) {
            SplittableRandom random = new SplittableRandom(step.seed + rank);
            int target = random.nextInt(RANKS);
            switch (step.verb) {
                case FLUSH -> window.flush(target);
                case FENCE -> window.fence();
                case FETCH_ADD -> {
                    long offset = 8L * random.nextInt(32);
                    long old = models.get(target).get(JAVA_LONG, offset);
                    models.get(target).set(JAVA_LONG, offset, old + step.seed);
                    var request = Request.create();
                    window.getAndAccumulateLong(target, inArea(offset), step.seed, Op.SUM, request);
                    checks.add(
                            () -> assertThat(request.longValue()).as("%s", step).isEqualTo(old));
                }
                default -> transfer(step, target, random);
            }
        }

        void finish() {
            for (int target = 0; target < RANKS; target++) {
                MemorySegment model = models.get(target);
                MemorySegment actual = zeros(AREA_BYTES);
                window.get(target, inArea(0), actual);
                checks.add(() -> assertSameBytes(actual, model));
            }
            window.fence();
            checks.forEach(Runnable::run);
        }

        private void transfer(Step step, int target, SplittableRandom random) {
            int size = step.type.byteSize();
            Layout whole = Layout.strided(1, size * step.rows * step.columns, 0);
            Layout far = step.shaped ? Layout.random(random, size, step.rows, step.columns) : whole;
            Layout near = step.shaped ? Layout.random(random, size, step.columns, step.rows) : whole;
            List<Op> legal = Stream.of(Op.values())
                    .filter(op -> Arithmetic.isLegal(step.type, op))
                    .toList();
            Op op = step.verb == Verb.PUT
                    ? Op.REPLACE
                    : step.verb == Verb.GET ? Op.NO_OP : legal.get(random.nextInt(legal.size()));
            long offset = (long) size * random.nextInt(16);
            MemorySegment source = arena.allocate(near.extent()).copyFrom(noise(near.extent(), step.seed));
            MemorySegment expected = noise(near.extent(), 1);
            MemorySegment destination = arena.allocate(near.extent()).copyFrom(expected);

            MemorySegment model = models.get(target).asSlice(offset);
            MemorySegment elements = far.pack(model);
            if (step.verb == Verb.GET || step.verb == Verb.FETCH) {
                near.unpack(elements, expected);
            }
            Arithmetic.combine(elements, near.pack(source), step.type, op);
            far.unpack(elements, model);
            checks.add(() -> assertSameBytes(destination, expected, step));

            if (step.shaped) {
                issueShaped(step, target, inArea(offset), far.shape(), source, destination, near.shape(), op);
            } else {
                issue(step, target, inArea(offset), source, destination, op);
            }
            if (!step.request) {
                source.fill((byte) 0);
            }
        }

        private void issue(Step step, int target, long at, MemorySegment source, MemorySegment into, Op op) {
            if (step.request) {
                switch (step.verb) {
                    case PUT -> window.put(target, at, source, Request.create());
                    case GET -> window.get(target, at, into, Request.create());
                    case ACCUMULATE -> window.accumulate(target, at, source, step.type, op, Request.create());
                    default -> window.getAndAccumulate(target, at, source, into, step.type, op, Request.create());
                }
            } else {
                switch (step.verb) {
                    case PUT -> window.put(target, at, source);
                    case GET -> window.get(target, at, into);
                    case ACCUMULATE -> window.accumulate(target, at, source, step.type, op);
                    default -> window.getAndAccumulate(target, at, source, into, step.type, op);
                }
            }
        }

        private void issueShaped(
                Step step,
                int target,
                long at,
                Shape far,
                MemorySegment source,
                MemorySegment into,
                Shape near,
                Op op) {
            DataType type = step.type;
            if (step.request) {
                switch (step.verb) {
                    case PUT -> window.put(target, at, far, source, near, Request.create());
                    case GET -> window.get(target, at, far, into, near, Request.create());
                    case ACCUMULATE -> window.accumulate(target, at, far, source, near, type, op, Request.create());
                    default -> window.getAndAccumulate(target, at, far, source, into, near, type, op, Request.create());
                }
            } else {
                switch (step.verb) {
                    case PUT -> window.put(target, at, far, source, near);
                    case GET -> window.get(target, at, far, into, near);
                    case ACCUMULATE -> window.accumulate(target, at, far, source, near, type, op);
                    default -> window.getAndAccumulate(target, at, far, source, into, near, type, op);
                }
            }
        }

        private long inArea(long offset) {
            return (long) rank * AREA_BYTES + offset;
        }
    }
}
