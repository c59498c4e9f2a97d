package dev.transom.tools.bench;

import dev.transom.Communicator;
import dev.transom.Op;
import java.lang.management.CompilationMXBean;
import java.lang.management.ManagementFactory;

/** Counts the rounds in a row in which no rank's JIT finished anything of note. */
final class JitWatch {
    private static final long QUIET_COMPILATION_MS = 2;

    private final Communicator world;
    private long compiledMs;
    private int quietRounds;

    JitWatch(Communicator world) {
        this.world = world;
    }

    /** Collective. */
    void onRound() {
        CompilationMXBean jit = ManagementFactory.getCompilationMXBean();
        long ownMs = jit != null && jit.isCompilationTimeMonitoringSupported() ? jit.getTotalCompilationTime() : 0;
        long before = compiledMs;
        compiledMs = world.allReduce(ownMs, Op.SUM);
        quietRounds = compiledMs - before <= QUIET_COMPILATION_MS ? quietRounds + 1 : 0;
    }

    int quietRounds() {
        return quietRounds;
    }
}
