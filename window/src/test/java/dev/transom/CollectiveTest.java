package dev.transom;

import static dev.transom.Segments.EMPTY;
import static dev.transom.Segments.assertSameBytes;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.noise;
import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Every collective against a serial model. A rank's input follows from its number, so each can work out the result. */
class CollectiveTest {
    /** Nothing; what travels with the ranks' agreement; more than that; more than a channel holds. */
    private static final int[] SIZES = {0, 48, 9008, 300_016};

    static Stream<Arguments> jobs() {
        return Stream.of(Topology.values())
                .flatMap(topology -> IntStream.of(1, 2, 3, 5, 8).mapToObj(ranks -> Arguments.of(topology, ranks)));
    }

    @ParameterizedTest(name = "{0}, {1} ranks")
    @MethodSource("jobs")
    void everyCollectiveAgreesWithASerialModel(Topology topology, int ranks) {
        AtomicInteger arrived = new AtomicInteger();
        topology.run(ranks, world -> {
            arrived.incrementAndGet();
            world.barrier();
            assertThat(arrived).hasValue(ranks);
            assertThat(world.allReduce(world.rank() + 1, Op.SUM)).isEqualTo(ranks * (ranks + 1) / 2);
            assertThat(world.allReduce(-0.5 * world.rank(), Op.MIN)).isEqualTo(-0.5 * (ranks - 1));
            for (int bytes : SIZES) {
                for (int root : bytes < 100_000 ? IntStream.range(0, ranks).toArray() : new int[] {ranks / 2}) {
                    checkRooted(world, root, bytes);
                }
                checkReductions(world, bytes);
                checkAllGather(world, bytes);
                checkAllToAll(world, bytes / ranks);
            }
        });
    }

    @Test
    void collectivesThatRunAtOnceDoNotShareTheRoomThatDataPassesThrough() {
        Transom.runLocal(5, Config.defaults(), world -> {
            List<Communicator> teams = List.of(world.duplicate(), world.duplicate());
            inParallel(2, thread -> {
                for (int i = 0; i < 10; i++) {
                    checkAllToAll(teams.get(thread), 20_000 + 8000 * thread);
                }
            });
        });
    }

    @OnEveryPath
    void everyTypeAndOperatorReduces(Topology topology) {
        topology.run(2, world -> {
            for (DataType type : DataType.values()) {
                for (Op op : Op.values()) {
                    if (type.supports(op) && op != Op.REPLACE && op != Op.NO_OP) {
                        checkArithmetic(world, type, op, 225);
                        checkArithmetic(world, type, op, 4500);
                    } else {
                        assertThatIllegalArgumentException()
                                .isThrownBy(() -> world.allReduce(zeros(16), zeros(16), type, op))
                                .withMessageContaining(op.name());
                    }
                }
            }
        });
    }

    @Test
    void floatingSumsHaveTheSameBitsOnEveryRankPathAndRun() {
        Map<Integer, Set<List<Long>>> resultsByCount = new ConcurrentHashMap<>();
        for (Topology topology : Topology.values()) {
            topology.run(5, world -> {
                for (int count : new int[] {20, 5000, 20, 5000}) {
                    double[] values = new SplittableRandom(world.rank())
                            .doubles(count)
                            .map(x -> Math.pow(-10, (int) (x * 1000) % 12) * x)
                            .toArray();
                    // The ranks arrive in another order each time.
                    Thread.sleep(new SplittableRandom().nextInt(3));
                    MemorySegment sums = MemorySegment.ofArray(values);
                    world.allReduce(sums, sums, DataType.DOUBLE, Op.SUM);
                    resultsByCount
                            .computeIfAbsent(count, _ -> ConcurrentHashMap.newKeySet())
                            .add(LongStream.of(longsOf(sums)).boxed().toList());
                }
            });
        }
        assertThat(resultsByCount.values().stream().map(Set::size)).containsExactly(1, 1);
    }

    @OnEveryPath
    void collectivesWithRequestsAreDrivenByCallbacksAlone(Topology topology) {
        CountDownLatch finished = new CountDownLatch(5);
        topology.run(5, world -> {
            MemorySegment data = repeated(50_000, world.rank());
            Request<Integer> steps = Request.of(0, (request, step) -> {
                switch (step) {
                    case 0 -> world.broadcast(3, data, request.context(1));
                    case 1 -> world.allReduce(data, data, DataType.LONG, Op.SUM, request.context(2));
                    default -> finished.countDown();
                }
            });
            world.barrier(steps);
            finished.await();
            assertSameBytes(data, repeated(50_000, 15));
        });
    }

    @OnEveryPath
    void queuedCollectivesOnConfinedBuffersRunInOrder(Topology topology) {
        topology.run(3, world -> {
            try (Arena arena = Arena.ofConfined()) {
                MemorySegment data = arena.allocate(400_000).copyFrom(repeated(50_000, world.rank()));
                var first = world.broadcast(2, data, Request.create());
                var second = world.allReduce(data, data, DataType.LONG, Op.PRODUCT, Request.create());
                world.scan(data, data, DataType.LONG, Op.SUM);
                assertThat(first.isDone() && second.isDone()).isTrue();
                assertSameBytes(data, repeated(50_000, 8L * (world.rank() + 1)));
            }
        });
    }

    @OnEveryPath
    void badArgumentsThrowAtTheCallAndTakeNoTurn(Topology topology) {
        topology.run(2, world -> {
            List<ThrowingCallable> calls = List.of(
                    () -> world.broadcast(2, zeros(8)),
                    () -> world.reduce(-1, zeros(8), zeros(8), DataType.LONG, Op.SUM),
                    () -> world.allReduce(1.0, Op.BIT_OR),
                    () -> world.allReduce(zeros(12), zeros(12), DataType.LONG, Op.SUM),
                    () -> world.scan(zeros(8), zeros(16), DataType.LONG, Op.SUM),
                    () -> world.allGather(zeros(8), zeros(8)),
                    () -> world.allGather(zeros(8), zeros(16).asReadOnly()),
                    () -> world.gather(0, zeros(8), zeros(8), new long[] {8}),
                    () -> world.scatter(0, zeros(0), zeros(8), new long[] {8, -8}),
                    () -> world.allToAll(zeros(7), zeros(7)));
            for (int i = 0; i < calls.size() && world.rank() == 0; i++) {
                assertThatIllegalArgumentException().as("call %d", i).isThrownBy(calls.get(i));
            }
            assertThat(world.allReduce(1, Op.SUM)).isEqualTo(2);
        });
    }

    private static void checkArithmetic(Communicator world, DataType type, Op op, int count) {
        int samples = Arithmetic.SAMPLES;
        MemorySegment first = Arithmetic.samples(type, count, i -> i / samples % samples, i -> 1);
        MemorySegment second = Arithmetic.samples(type, count, i -> i % samples, i -> i % 4);
        MemorySegment result = zeros(first.byteSize());
        world.allReduce(world.rank() == 0 ? first : second, result, type, op);
        Arithmetic.combine(first, second, type, op);
        assertSameBytes(Arithmetic.canonical(result, type), Arithmetic.canonical(first, type), op + " of " + type);
    }

    private static void checkRooted(Communicator world, int root, int bytes) {
        boolean isRoot = world.rank() == root;
        MemorySegment data = isRoot ? noise(bytes + 1, root) : zeros(bytes + 1);
        world.broadcast(root, data);
        assertSameBytes(data, noise(bytes + 1, root), "broadcast");

        MemorySegment sum = isRoot ? zeros(bytes) : EMPTY;
        world.reduce(root, noise(bytes, world.rank()).asReadOnly(), sum, DataType.LONG, Op.SUM);
        assertSameBytes(sum, isRoot ? sumOfFirst(world.size(), bytes) : EMPTY, "reduce");

        for (boolean varying : new boolean[] {false, true}) {
            long[] sizes = sizes(world, bytes, varying);
            MemorySegment own = noise(sizes[world.rank()], world.rank());
            MemorySegment all = isRoot ? joined(world, rank -> noise(sizes[rank], rank)) : EMPTY;
            MemorySegment gathered = zeros(all.byteSize());
            MemorySegment dealt = zeros(own.byteSize());
            if (varying) {
                world.gather(root, own, gathered, sizes);
                world.scatter(root, all, dealt, sizes);
            } else {
                world.gather(root, own, gathered);
                world.scatter(root, all, dealt);
            }
            assertSameBytes(gathered, all, "gather");
            assertSameBytes(dealt, own, "scatter");
        }
    }

    private static void checkReductions(Communicator world, int bytes) {
        for (boolean inPlace : new boolean[] {false, true}) {
            MemorySegment source = noise(bytes, world.rank());
            MemorySegment result = inPlace ? source : zeros(bytes);
            world.allReduce(source, result, DataType.LONG, Op.SUM);
            assertSameBytes(result, sumOfFirst(world.size(), bytes), "allReduce");
            if (inPlace) {
                source.copyFrom(noise(bytes, world.rank()));
            }
            world.scan(source, result, DataType.LONG, Op.SUM);
            assertSameBytes(result, sumOfFirst(world.rank() + 1, bytes), "scan");
        }
    }

    private static void checkAllGather(Communicator world, int bytes) {
        for (boolean varying : new boolean[] {false, true}) {
            long[] sizes = sizes(world, bytes, varying);
            MemorySegment own = noise(sizes[world.rank()], world.rank());
            MemorySegment all = zeros(LongStream.of(sizes).sum());
            if (varying) {
                world.allGather(own, all, sizes);
            } else {
                world.allGather(own, all);
            }
            assertSameBytes(all, joined(world, rank -> noise(sizes[rank], rank)), "allGather");
        }
    }

    private static void checkAllToAll(Communicator world, int bytes) {
        int self = world.rank();
        MemorySegment result = zeros((long) bytes * world.size());
        world.allToAll(joined(world, to -> noise(bytes, 10L * self + to)), result);
        assertSameBytes(result, joined(world, from -> noise(bytes, 10L * from + self)), "allToAll");

        long[] out = IntStream.range(0, world.size())
                .mapToLong(to -> varied(bytes, 2 * self + to))
                .toArray();
        long[] in = IntStream.range(0, world.size())
                .mapToLong(from -> varied(bytes, 2 * from + self))
                .toArray();
        result = zeros(LongStream.of(in).sum());
        world.allToAll(joined(world, to -> noise(out[to], 10L * self + to)), out, result, in);
        assertSameBytes(result, joined(world, from -> noise(in[from], 10L * from + self)), "varying allToAll");
    }

    private static long[] sizes(Communicator world, int bytes, boolean varying) {
        return IntStream.range(0, world.size())
                .mapToLong(rank -> varying ? varied(bytes, rank) : bytes)
                .toArray();
    }

    private static long varied(int bytes, int index) {
        return index % 3 == 1 ? 0 : bytes / (index % 4 + 1) + index;
    }

    private static MemorySegment joined(Communicator world, IntFunction<MemorySegment> piece) {
        List<MemorySegment> pieces =
                IntStream.range(0, world.size()).mapToObj(piece).toList();
        MemorySegment all =
                zeros(pieces.stream().mapToLong(MemorySegment::byteSize).sum());
        long at = 0;
        for (MemorySegment next : pieces) {
            all.asSlice(at).copyFrom(next);
            at += next.byteSize();
        }
        return all;
    }

    private static MemorySegment sumOfFirst(int ranks, int bytes) {
        long[] sum = new long[bytes / 8];
        for (int rank = 0; rank < ranks; rank++) {
            long[] values = longsOf(noise(bytes, rank));
            Arrays.setAll(sum, i -> sum[i] + values[i]);
        }
        return longs(sum);
    }
}
