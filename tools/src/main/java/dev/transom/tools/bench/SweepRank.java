package dev.transom.tools.bench;

import dev.transom.Access;
import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.Transom;
import dev.transom.Window;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * Each rank's program for the sweep: many operations at many sizes, to find cliffs. All run in one JVM and through one
 * call site, so the JIT cannot specialise for any, as it cannot in a large application.
 */
public final class SweepRank {
    /** Ranks contribute their number as a byte. */
    public static final int MAX_RANKS = 64;

    private static final long[] SIZES = {8, 100, 5_000, 300_000, 64 << 20};
    private static final long REDUCTION_BYTES = 300_000;
    private static final long MAX_COLLECTIVE_BYTES = 128 << 20;
    private static final int QUIET_ROUNDS = 3;
    private static final int MAX_ROUNDS = 60;

    private final Communicator world;
    private final Format format;
    private final long roundNs;
    private final List<String> prefixes;
    private int rows;

    private SweepRank(Communicator world, Format format, long roundNs, List<String> prefixes) {
        this.world = world;
        this.format = format;
        this.roundNs = roundNs;
        this.prefixes = prefixes;
    }

    /** Takes a format, a round's milliseconds, and how the wanted rows' names start; none means all. */
    public static void main(String[] args) {
        long roundNs = TimeUnit.MILLISECONDS.toNanos(Integer.parseInt(args[1]));
        List<String> prefixes = args.length > 2 ? List.of(args).subList(2, args.length) : List.of("");
        Transom.run(world -> new SweepRank(world, Format.valueOf(args[0]), roundNs, prefixes).run());
    }

    static void require(boolean right, String label) {
        if (!right) {
            throw new IllegalStateException("wrong result: " + label);
        }
    }

    private void run() throws IOException {
        long windowBytes = world.rank() == 1 ? TransferCases.windowBytes(SIZES[SIZES.length - 1]) : 0;
        Path file = Files.createTempFile("transom-sweep", null);
        try (Arena exposed = Arena.ofShared();
                ExecutorService threads = Executors.newFixedThreadPool(TransferCases.THREADS);
                Window allocated = world.allocateWindow(windowBytes);
                Window borrowed = world.createWindow(exposed.allocate(windowBytes, Long.BYTES));
                Window dynamic = world.createDynamicWindow();
                Window mapped = world.mapWindow(file, 0, windowBytes, Access.READ_WRITE)) {
            Files.delete(file);
            if (windowBytes > 0) {
                dynamic.attach(0, borrowed.memory());
            }
            world.barrier();
            Stream.of(CollectiveCases.barrier(world, allocated))
                    .filter(this::isWanted)
                    .forEach(this::measure);
            for (long bytes : SIZES) {
                try (Arena shared = Arena.ofShared();
                        Arena confined = Arena.ofConfined()) {
                    TransferCases transfers = new TransferCases(allocated, bytes, shared);
                    List<SweepCase> cases = new ArrayList<>(transfers.basic(""));
                    cases.addAll(transfers.variants(confined, threads));
                    cases.addAll(new TransferCases(borrowed, bytes, shared).basic("_borrowed"));
                    cases.addAll(new TransferCases(dynamic, bytes, shared).basic("_dynamic"));
                    cases.addAll(new TransferCases(mapped, bytes, shared).basic("_file"));
                    cases.addAll(bytes == REDUCTION_BYTES ? transfers.reductions() : List.of());
                    if (bytes * world.size() <= MAX_COLLECTIVE_BYTES) {
                        cases.addAll(new CollectiveCases(world, bytes, shared).all());
                    }
                    cases.stream().filter(this::isWanted).forEach(this::measure);
                }
            }
        }
        if (rows == 0) {
            throw new IllegalArgumentException("no row of the sweep starts with " + String.join(" or ", prefixes));
        }
    }

    private boolean isWanted(SweepCase sweepCase) {
        return prefixes.stream().anyMatch((sweepCase.label() + "/")::startsWith);
    }

    /** Reports the best round: the others may have shared their core with the JIT. */
    private void measure(SweepCase sweepCase) {
        boolean takesPart = sweepCase.collective() || world.rank() == 0;
        double bestNs = Double.MAX_VALUE;
        long steps = 1;
        JitWatch jit = new JitWatch(world);
        for (int rounds = 0; jit.quietRounds() < QUIET_ROUNDS && rounds < MAX_ROUNDS; ) {
            long startNs = System.nanoTime();
            for (long step = 0; takesPart && step < steps; step++) {
                sweepCase.step().run();
            }
            long elapsedNs = world.allReduce(takesPart ? System.nanoTime() - startNs : 0, Op.MAX);
            if (elapsedNs < roundNs) {
                steps *= 2;
            } else {
                bestNs = Math.min(bestNs, (double) elapsedNs / steps / sweepCase.operations());
                jit.onRound();
                rounds++;
            }
        }
        if (takesPart) {
            sweepCase.check().run();
        }
        world.barrier();
        rows++;
        if (world.rank() == 0) {
            System.out.println(format.sweepRow(sweepCase, bestNs));
        }
    }
}
