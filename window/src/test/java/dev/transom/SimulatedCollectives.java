package dev.transom;

import static dev.transom.Simulation.oneOf;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Makes random collective calls, on data that every rank can work out for every other. */
final class SimulatedCollectives {
    private final SimulatedRank rank;
    private final Communicator communicator;
    private final SplittableRandom script;
    private final int self;
    private final int size;
    private long salt;

    SimulatedCollectives(SimulatedRank rank, Communicator communicator, SplittableRandom script) {
        this.rank = rank;
        this.communicator = communicator;
        this.script = script;
        self = communicator.rank();
        size = communicator.size();
    }

    void runSeveral() {
        for (int calls = 1 + script.nextInt(5); calls > 0; calls--) {
            if (script.nextInt(6) == 0) {
                runInChild();
            } else {
                runOne();
            }
        }
    }

    void runOne() {
        rank.step();
        salt = script.nextLong();
        int root = script.nextInt(size);
        int bytes = script.nextInt(rank.simulation.heavy ? 400_000 : oneOf(script, 8, 8, 200, 200, 200, 6000));
        Call call = Call.ALL.get(script.nextInt(Call.ALL_TO_ALL.ordinal() + 1));
        boolean varying = script.nextBoolean();
        long[] sizes = varying ? script.longs(size, 0, bytes / size + 1).toArray() : new long[size];
        if (!varying) {
            Arrays.fill(sizes, bytes / size);
        }
        if (size > 1 && script.nextInt(20) == 0) {
            mismatch(root);
            return;
        }
        rank.simulation.count(call.method);
        switch (call) {
            case BARRIER -> barrier();
            case BROADCAST -> {
                MemorySegment data = rank.buffer(self == root ? data(root, 0, bytes) : new byte[bytes]);
                either(
                        () -> communicator.broadcast(root, data),
                        request -> communicator.broadcast(root, data, request));
                requireResult(data, data(root, 0, bytes));
            }
            case REDUCE, ALL_REDUCE, SCAN -> reduce(call, root, bytes);
            case ALL_TO_ALL -> allToAll(sizes, varying);
            default -> movePieces(call, root, sizes, varying);
        }
    }

    private void barrier() {
        BitSet arrived = rank.simulation.shared(List.of(salt), BitSet::new);
        arrived.set(self);
        either(communicator::barrier, communicator::barrier);
        rank.require(arrived.cardinality() == size, "a barrier ended before every rank had come");
    }

    private void reduce(Call call, int root, int bytes) {
        MemorySegment source = rank.buffer(data(self, 0, bytes));
        MemorySegment result = rank.random.nextBoolean() ? source : rank.buffer(new byte[bytes]);
        switch (call) {
            case REDUCE -> communicator.reduce(root, source, result, DataType.BYTE, Op.SUM);
            case SCAN -> communicator.scan(source, result, DataType.BYTE, Op.SUM);
            default ->
                either(
                        () -> communicator.allReduce(source, result, DataType.BYTE, Op.SUM),
                        request -> communicator.allReduce(source, result, DataType.BYTE, Op.SUM, request));
        }
        if (call != Call.REDUCE || self == root) {
            byte[] sum = new byte[bytes];
            for (int member = 0; member < (call == Call.SCAN ? self + 1 : size); member++) {
                byte[] given = data(member, 0, bytes);
                for (int i = 0; i < bytes; i++) {
                    sum[i] += given[i];
                }
            }
            requireResult(result, sum);
        }
    }

    private void movePieces(Call call, int root, long[] sizes, boolean varying) {
        byte[] own = data(self, 0, sizes[self]);
        byte[] all = joined(member -> data(member, 0, sizes[member]));
        byte[] expected = call == Call.SCATTER ? own : all;
        MemorySegment source = rank.buffer(call == Call.SCATTER ? all : own);
        MemorySegment result = rank.buffer(new byte[expected.length]);
        if (varying) {
            switch (call) {
                case GATHER -> communicator.gather(root, source, result, sizes);
                case SCATTER -> communicator.scatter(root, source, result, sizes);
                default -> communicator.allGather(source, result, sizes);
            }
        } else {
            switch (call) {
                case GATHER -> communicator.gather(root, source, result);
                case SCATTER -> communicator.scatter(root, source, result);
                default -> communicator.allGather(source, result);
            }
        }
        if (call != Call.GATHER || self == root) {
            requireResult(result, expected);
        }
    }

    /** What two ranks exchange has the same size both ways. */
    private void allToAll(long[] table, boolean varying) {
        long[] sizes = IntStream.range(0, size)
                .mapToLong(member -> table[(self + member) % size])
                .toArray();
        MemorySegment source = rank.buffer(joined(member -> data(self, member, sizes[member])));
        MemorySegment result = rank.buffer(new byte[(int) source.byteSize()]);
        if (varying) {
            communicator.allToAll(source, sizes, result, sizes);
        } else {
            communicator.allToAll(source, result);
        }
        requireResult(result, joined(member -> data(member, self, sizes[member])));
    }

    private void mismatch(int oddOneOut) {
        try {
            if (self == oddOneOut) {
                communicator.barrier();
            } else {
                communicator.allReduce(1, Op.SUM);
            }
            rank.require(false, "mismatched collectives went through");
        } catch (TransomException e) {
            if (!String.valueOf(e.getMessage()).matches("mismatched.*barrier.*|mismatched.*allReduce.*barrier")) {
                throw e;
            }
            rank.simulation.count("mismatched collectives");
        }
    }

    private void runInChild() {
        rank.step();
        boolean splits = script.nextBoolean();
        int[] colors = script.ints(size, 0, splits ? 2 : 1).toArray();
        SplittableRandom childScript = new SplittableRandom(script.nextLong() + colors[self]);
        rank.simulation.count(splits ? "split" : "duplicate");
        try (Communicator child = splits ? communicator.split(colors[self], -self) : communicator.duplicate()) {
            long before = IntStream.range(0, size)
                    .filter(member -> colors[member] == colors[self] && (splits ? member > self : member < self))
                    .count();
            rank.require(child.rank() == before, "a new communicator is in the wrong order");
            rank.guarded(new SimulatedCollectives(rank, child, childScript)::runOne);
        }
    }

    /** Ranks need not agree on whether they wait in the call or for a request. */
    private void either(Runnable waiting, Consumer<Request<String>> starting) {
        if (rank.random.nextBoolean()) {
            waiting.run();
            return;
        }
        Request<String> request = Request.of("a collective", (done, context) -> rank.callback(() -> {}));
        rank.expectCallback();
        starting.accept(request);
        rank.step();
        request.await();
    }

    private void requireResult(MemorySegment result, byte[] expected) {
        rank.require(Arrays.equals(result.toArray(JAVA_BYTE), expected), "a collective's result is wrong");
    }

    private byte[] data(int from, int to, long bytes) {
        byte[] data = new byte[(int) bytes];
        new SplittableRandom(salt + from * 1000L + to).nextBytes(data);
        return data;
    }

    private byte[] joined(IntFunction<byte[]> pieceOf) {
        List<byte[]> pieces = IntStream.range(0, size).mapToObj(pieceOf).toList();
        ByteBuffer all = ByteBuffer.allocate(
                pieces.stream().mapToInt(piece -> piece.length).sum());
        pieces.forEach(all::put);
        return all.array();
    }
}
