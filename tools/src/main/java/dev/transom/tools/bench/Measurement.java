package dev.transom.tools.bench;

import static dev.transom.tools.bench.Steps.ORIGIN;
import static dev.transom.tools.bench.Steps.TARGET;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.Window;
import dev.transom.tools.bench.Workload.Effect;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** Warms one workload up, times it and checks what it did. Every rank of the job runs one, in step. */
final class Measurement {
    static final int TIMED_ROUNDS = 5;

    /** Warm-up ends after this many full rounds in a row in which no rank's JIT finished anything of note. */
    private static final int QUIET_ROUNDS = 3;

    private static final int MIN_WARM_UP_ROUNDS = 6;
    private static final int MAX_WARM_UP_ROUNDS_PER_RANK = 20;

    /** A loop that is entered this often is compiled as a whole method, and not replaced while it runs. */
    private static final int CALLS_PER_ROUND = 1024;

    /** Only steps that do nothing, and that the JIT has therefore removed, get this far. The check then fails. */
    private static final long MAX_STEPS_PER_ROUND = 1L << 36;

    private static final long READ_VALUE = 7;
    private static final long ROUND_OVER_OFFSET = (Steps.WORDS - 1L) * Long.BYTES;
    private static final VarHandle LONG = JAVA_LONG.varHandle();

    private final Communicator world;
    private final Window window;
    private final Steps steps;
    private final Workload workload;
    private final long roundNs;
    private long stepsPerRound = 1;
    private long stepsTaken;

    Measurement(Communicator world, Window window, Steps steps, Workload workload, long roundNs) {
        this.world = world;
        this.window = window;
        this.steps = steps;
        this.workload = workload;
        this.roundNs = roundNs;
    }

    /**
     * The median round's figure, in the workload's unit. Throws if the memory is not as it should be afterwards. One
     * more round fills {@code latencies}, if given, with the times of single steps, each with one reading of the clock.
     */
    double run(@Nullable Histogram latencies) {
        Steps.fill(window.memory(), workload.effect == Effect.READS && world.rank() == TARGET ? READ_VALUE : 0);
        world.barrier();
        warmUp();
        // What is checked must come from the timed rounds.
        steps.result().fill((byte) 0);
        long[] roundsNs = new long[TIMED_ROUNDS];
        Arrays.setAll(roundsNs, index -> round(this::takeSteps));
        if (latencies != null) {
            round(() -> takeStepsSingly(latencies));
        }
        verify();
        Arrays.sort(roundsNs);
        return workload.figure((double) roundsNs[TIMED_ROUNDS / 2] / stepsPerRound);
    }

    /** Doubles the round until it is long enough, which it may cease to be as the code gets faster. */
    private void warmUp() {
        long spentNs = 0;
        JitWatch jit = new JitWatch(world);
        while (true) {
            long elapsedNs = round(this::takeSteps);
            spentNs += elapsedNs;
            if (stepsPerRound == MAX_STEPS_PER_ROUND) {
                return;
            } else if (elapsedNs < roundNs) {
                stepsPerRound *= 2;
                continue;
            }
            jit.onRound();
            // Each JVM compiles for itself, and on few cores they take turns.
            int mostRounds = MAX_WARM_UP_ROUNDS_PER_RANK * world.size();
            if (spentNs >= roundNs * (jit.quietRounds() >= QUIET_ROUNDS ? MIN_WARM_UP_ROUNDS : mostRounds)) {
                return;
            }
        }
    }

    /** The origin's time for one round. A rank with no steps to take waits in the collective that shares it. */
    private long round(Runnable allSteps) {
        long startNs = System.nanoTime();
        if (world.rank() == ORIGIN || workload.isCollective()) {
            allSteps.run();
        }
        long elapsedNs = System.nanoTime() - startNs;
        stepsTaken += stepsPerRound;
        if (workload == Workload.GET_BUSY_TARGET) {
            keepTargetBusy();
        }
        return world.allReduce(world.rank() == ORIGIN ? elapsedNs : 0, Op.MAX);
    }

    private void takeSteps() {
        long stepsPerCall = Math.ceilDiv(stepsPerRound, CALLS_PER_ROUND);
        for (long done = 0; done < stepsPerRound; done += stepsPerCall) {
            steps.take(workload, stepsTaken + done, Math.toIntExact(stepsPerCall));
        }
    }

    private void takeStepsSingly(Histogram latencies) {
        long lastNs = System.nanoTime();
        for (long done = 0; done < stepsPerRound; done++) {
            steps.take(workload, stepsTaken + done, 1);
            long nowNs = System.nanoTime();
            latencies.recordValue(nowNs - lastNs);
            lastNs = nowNs;
        }
    }

    /** The target keeps its core busy, with no call to the library, until the origin marks the round as over. */
    private void keepTargetBusy() {
        long mark = -stepsTaken;
        if (world.rank() == ORIGIN) {
            window.putLong(TARGET, ROUND_OVER_OFFSET, mark);
            window.flush(TARGET);
            return;
        }
        MemorySegment memory = window.memory();
        while ((long) LONG.getVolatile(memory, ROUND_OVER_OFFSET) != mark) {
            // No spin hint: a computation would not give way either.
        }
    }

    private void verify() {
        long words = workload.wordsPerStep;
        if (workload.effect == Effect.READS && world.rank() == ORIGIN) {
            for (long i = 0; i < words; i++) {
                long value = steps.result().getAtIndex(JAVA_LONG, i);
                check(value == READ_VALUE, "read", value, READ_VALUE);
            }
        } else if (workload.effect == Effect.WRITES && world.rank() == TARGET) {
            long sum = sum(window.memory());
            check(sum >= words, "left a sum of", sum, words);
        } else if (workload.effect == Effect.ADDS && world.rank() == TARGET) {
            long sum = sum(window.memory());
            check(sum == stepsTaken * words, "left a sum of", sum, stepsTaken * words);
        }
        // No figure is shown until every rank's check has passed.
        world.barrier();
    }

    private void check(boolean holds, String verb, long found, long expected) {
        if (!holds) {
            throw new IllegalStateException(
                    "wrong result: " + workload.label() + " " + verb + " " + found + " instead of " + expected);
        }
    }

    private static long sum(MemorySegment memory) {
        long sum = 0;
        for (long i = 0; i < Steps.WORDS; i++) {
            sum += memory.getAtIndex(JAVA_LONG, i);
        }
        return sum;
    }
}
