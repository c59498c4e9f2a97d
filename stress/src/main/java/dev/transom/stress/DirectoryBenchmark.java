package dev.transom.stress;

import dev.transom.transport.RankDirectory;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Times the rank directory and weighs it, with 64 ranks a host and with one. Host ids are random 64-bit numbers. */
public final class DirectoryBenchmark {
    private static final int REPEATS = 9;
    private static final int LOOKUPS = 1 << 22;

    /** Small directories are built many times over, so that every sample covers this many ranks. */
    private static final int RANKS_PER_SAMPLE = 4_000_000;

    private DirectoryBenchmark() {}

    public static void main(String[] arguments) {
        System.out.printf("%9s %9s %14s %12s %11s%n", "ranks", "hosts", "build ns/rank", "look-up ns", "bytes/rank");
        for (int ranks : new int[] {1000, 1_000_000}) {
            measure(ranks, Math.ceilDiv(ranks, 64));
            measure(ranks, ranks);
        }
    }

    private static void measure(int ranks, int hosts) {
        SplittableRandom random = new SplittableRandom(1);
        long[] idOfHost = random.longs(hosts).toArray();
        long[] hostIds = IntStream.range(0, ranks)
                .mapToLong(rank -> idOfHost[rank % hosts])
                .toArray();
        int[] asked = random.ints(LOOKUPS, 0, ranks).toArray();
        long expected = IntStream.of(asked).mapToLong(rank -> rank % hosts).sum();

        RankDirectory[] built = new RankDirectory[RANKS_PER_SAMPLE / ranks];
        long emptyBytes = heapBytes();
        double buildNs = medianNs(() -> Arrays.setAll(built, _ -> new RankDirectory(hostIds)));
        long bytes = heapBytes() - emptyBytes;
        double lookUpNs = medianNs(() -> lookUp(built[0], asked, expected));
        System.out.printf(
                Locale.ROOT,
                "%9d %9d %14.1f %12.2f %11.1f%n",
                ranks,
                built[0].hosts(),
                buildNs / RANKS_PER_SAMPLE,
                lookUpNs / LOOKUPS,
                (double) bytes / RANKS_PER_SAMPLE);
        Reference.reachabilityFence(idOfHost);
        Reference.reachabilityFence(hostIds);
    }

    private static void lookUp(RankDirectory directory, int[] asked, long expected) {
        long sum = 0;
        for (int rank : asked) {
            sum += directory.hostOf(rank);
        }
        if (sum != expected) {
            throw new IllegalStateException("the hosts add up to " + sum + ", not " + expected);
        }
    }

    private static double medianNs(Runnable work) {
        long[] times = new long[REPEATS];
        for (int i = 0; i < REPEATS; i++) {
            long startNs = System.nanoTime();
            work.run();
            times[i] = System.nanoTime() - startNs;
        }
        Arrays.sort(times);
        return times[REPEATS / 2];
    }

    private static long heapBytes() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }
}
