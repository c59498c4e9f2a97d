package dev.transom.tools.bench;

import dev.transom.DataType;
import dev.transom.Op;
import dev.transom.Request;
import dev.transom.Shape;
import dev.transom.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The sweep's cases for one size of transfer from rank 0 to rank 1. A step is a batch of operations and a flush. */
final class TransferCases {
    static final int THREADS = 4;

    private static final int TARGET = 1;
    private static final int MAX_BATCH = 256;
    private static final long BATCH_BYTES = 1 << 20;
    private static final long MAX_INDEXED_BYTES = 1 << 20;

    /** Positive as every type, so that each operator below turns zeroed memory into the source. */
    private static final byte PATTERN = 0x21;

    private final Window window;
    private final long bytes;
    private final long slotBytes;
    private final int batch;
    private final MemorySegment source;
    private final MemorySegment result;
    private final List<Request<Integer>> requests;
    private long callbacks;

    TransferCases(Window window, long bytes, Arena shared) {
        this.window = window;
        this.bytes = bytes;
        // A shaped transfer spreads over twice its bytes, and pairs need an offset that is a multiple of 16.
        slotBytes = Math.ceilDiv(2 * bytes, 16) * 16;
        batch = Math.clamp(BATCH_BYTES / bytes, 1, MAX_BATCH);
        source = shared.allocate(bytes, Long.BYTES).fill(PATTERN);
        result = shared.allocate(bytes, Long.BYTES);
        requests = IntStream.range(0, batch)
                .mapToObj(slot -> Request.of(slot, (request, context) -> callbacks++))
                .toList();
    }

    /** What a window needs for transfers of up to {@code bytes}. */
    static long windowBytes(long bytes) {
        return 2 * Math.max(bytes, BATCH_BYTES) + MAX_BATCH * 16L + Long.BYTES;
    }

    List<SweepCase> basic(String suffix) {
        return List.of(
                write("put" + suffix, slot -> window.put(TARGET, at(slot), source)),
                read("get" + suffix, result, slot -> window.get(TARGET, at(slot), result)),
                write(
                        "accumulate" + suffix,
                        slot -> window.accumulate(TARGET, at(slot), source, DataType.INT, Op.SUM)));
    }

    List<SweepCase> variants(Arena confined, Executor threads) {
        List<SweepCase> cases = new ArrayList<>();
        long signalOffset = window.size(TARGET) - Long.BYTES;
        cases.add(write(
                "get_and_accumulate",
                slot -> window.getAndAccumulate(TARGET, at(slot), source, result, DataType.INT, Op.SUM)));
        cases.add(write(
                "put_and_signal", slot -> window.putAndSignal(TARGET, at(slot), source, signalOffset, 1, Op.SUM)));
        cases.add(calledBack(write("put_request", slot -> window.put(TARGET, at(slot), source, requests.get(slot)))));
        cases.add(calledBack(
                read("get_request", result, slot -> window.get(TARGET, at(slot), result, requests.get(slot)))));
        for (var kind : List.of(
                Map.entry("_heap", MemorySegment.ofArray(new byte[(int) bytes])),
                Map.entry("_confined", confined.allocate(bytes, Long.BYTES)))) {
            MemorySegment buffer = kind.getValue().fill(PATTERN);
            cases.add(write("put" + kind.getKey(), slot -> window.put(TARGET, at(slot), buffer)));
            cases.add(write(
                    "accumulate" + kind.getKey(),
                    slot -> window.accumulate(TARGET, at(slot), buffer, DataType.INT, Op.SUM)));
            cases.add(read("get" + kind.getKey(), buffer, slot -> window.get(TARGET, at(slot), buffer)));
        }
        cases.addAll(shaped("_strided", Shape.strided(bytes / Integer.BYTES, Integer.BYTES, Long.BYTES)));
        if (bytes <= MAX_INDEXED_BYTES) {
            cases.addAll(shaped("_indexed", irregular()));
        }
        cases.add(threaded(threads));
        return cases;
    }

    /** An operator of each family on every type. */
    List<SweepCase> reductions() {
        return Stream.of(DataType.values())
                .filter(type -> bytes % type.byteSize() == 0)
                .flatMap(type -> Stream.of(Op.SUM, Op.MAX, Op.BIT_XOR, Op.MAX_LOC)
                        .filter(type::supports)
                        .map(op -> write(
                                ("accumulate_" + type + "_" + op).toLowerCase(Locale.ROOT),
                                slot -> window.accumulate(TARGET, at(slot), source, type, op))))
                .toList();
    }

    private List<SweepCase> shaped(String suffix, Shape shape) {
        Shape packed = Shape.contiguous(bytes);
        IntConsumer put = slot -> window.put(TARGET, at(slot), shape, source, packed);
        IntConsumer get = slot -> window.get(TARGET, at(slot), shape, result, packed);
        IntConsumer add = slot -> window.accumulate(TARGET, at(slot), shape, source, packed, DataType.INT, Op.SUM);
        return List.of(
                roundTrip("put" + suffix, put, put, get, result),
                roundTrip("get" + suffix, get, put, get, result),
                roundTrip("accumulate" + suffix, add, add, get, result));
    }

    private Shape irregular() {
        SplittableRandom random = new SplittableRandom(bytes);
        long blocks = bytes / Integer.BYTES;
        return Shape.indexed(
                LongStream.range(0, blocks)
                        .map(block -> block * Long.BYTES + random.nextInt(2) * 4L)
                        .toArray(),
                LongStream.range(0, blocks).map(block -> Integer.BYTES).toArray());
    }

    private SweepCase threaded(Executor threads) {
        SweepCase single = write("put_" + THREADS + "_threads", slot -> window.put(TARGET, at(slot), source));
        int repeats = bytes < BATCH_BYTES ? 32 : 1;
        Runnable share = () ->
                IntStream.range(0, repeats).forEach(repeat -> single.step().run());
        Runnable step = () -> CompletableFuture.allOf(IntStream.range(0, THREADS)
                        .mapToObj(thread -> CompletableFuture.runAsync(share, threads))
                        .toArray(CompletableFuture[]::new))
                .join();
        return new SweepCase(single.name(), bytes, THREADS * repeats * batch, false, step, single.check());
    }

    private SweepCase calledBack(SweepCase plain) {
        return new SweepCase(plain.name(), bytes, batch, false, plain.step(), () -> {
            long before = callbacks;
            plain.check().run();
            SweepRank.require(callbacks - before == batch, plain.label());
        });
    }

    private SweepCase write(String name, IntConsumer operation) {
        return roundTrip(name, operation, operation, slot -> window.get(TARGET, at(slot), result), result);
    }

    private SweepCase read(String name, MemorySegment destination, IntConsumer operation) {
        return roundTrip(name, operation, slot -> window.put(TARGET, at(slot), source), operation, destination);
    }

    /** Times one of the two operations, and checks that what {@code write} leaves in zeroed memory {@code read} finds. */
    private SweepCase roundTrip(
            String name, IntConsumer timed, IntConsumer write, IntConsumer read, MemorySegment destination) {
        return new SweepCase(name, bytes, batch, false, () -> step(timed), () -> {
            result.fill((byte) 0);
            step(slot -> {
                window.put(TARGET, at(slot), result);
                window.put(TARGET, at(slot) + bytes, result);
            });
            step(write);
            destination.fill((byte) 0);
            step(read);
            SweepRank.require(destination.mismatch(source) < 0, name + "/" + bytes);
        });
    }

    private void step(IntConsumer operation) {
        for (int slot = 0; slot < batch; slot++) {
            operation.accept(slot);
        }
        window.flush(TARGET);
    }

    private long at(int slot) {
        return slot * slotBytes;
    }
}
