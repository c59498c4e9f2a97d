package dev.transom.tools.bench;

import static dev.transom.tools.bench.Steps.BATCH;
import static dev.transom.tools.bench.Steps.COLUMN;
import static dev.transom.tools.bench.Steps.PAGES;
import static dev.transom.tools.bench.Steps.PAGE_WORDS;
import static dev.transom.tools.bench.Steps.WORDS;

import java.util.Locale;

/** What can be measured. {@link Steps} has the code of each. */
public enum Workload {
    PUT_LATENCY(Effect.WRITES, 1, Unit.NANOSECONDS, "put 8 bytes and flush"),
    GET_LATENCY(Effect.READS, 1, Unit.NANOSECONDS, "get 8 bytes"),
    FETCH_ADD_LATENCY(Effect.ADDS, 1, Unit.NANOSECONDS, "atomic fetch and add"),
    CAS_LATENCY(Effect.ADDS, 1, Unit.NANOSECONDS, "atomic compare and exchange"),
    LOCK_PUT_UNLOCK(Effect.WRITES, 1, Unit.NANOSECONDS, "put 8 bytes under an exclusive lock"),
    PUT_FENCE(Effect.WRITES, 1, Unit.NANOSECONDS, "put 8 bytes, then both ranks fence"),
    PUT_COLUMN(Effect.WRITES, COLUMN, Unit.NANOSECONDS, "put a column of 1,024 longs and flush"),
    PUT_RATE(Effect.WRITES, BATCH, Unit.OPERATIONS, "scattered 8-byte puts, 1,024 to a flush"),
    GET_RATE(Effect.READS, BATCH, Unit.OPERATIONS, "scattered 8-byte gets, 1,024 to a flush"),
    ACCUMULATE_RATE(Effect.ADDS, BATCH, Unit.OPERATIONS, "scattered atomic adds, 1,024 to a flush"),
    PUT_4K(Effect.WRITES, PAGES * PAGE_WORDS, Unit.BYTES, "4 KiB puts, 64 to a flush"),
    PUT_1M(Effect.WRITES, WORDS, Unit.BYTES, "1 MiB puts, 8 to a flush"),
    GET_1M(Effect.READS, WORDS, Unit.BYTES, "1 MiB gets, 8 to a flush"),
    ACCUMULATE_1M(Effect.ADDS, WORDS, Unit.BYTES, "1 MiB sums of longs, 8 to a flush"),
    GET_BUSY_TARGET(Effect.READS, 1, Unit.NANOSECONDS, "get 8 bytes while the target computes"),
    FENCE_8_RANKS(Effect.WRITES, 1, Unit.NANOSECONDS, "put 8 bytes, then eight ranks fence");

    /** What a workload does to the target's memory, and so how it is checked. */
    enum Effect {
        READS,
        WRITES,
        ADDS
    }

    enum Unit {
        NANOSECONDS("ns"),
        OPERATIONS("Mops/s"),
        BYTES("MB/s");

        final String symbol;

        Unit(String symbol) {
            this.symbol = symbol;
        }
    }

    final Effect effect;
    final int wordsPerStep;
    final Unit unit;
    final String summary;

    Workload(Effect effect, int wordsPerStep, Unit unit, String summary) {
        this.effect = effect;
        this.wordsPerStep = wordsPerStep;
        this.unit = unit;
        this.summary = summary;
    }

    /** The name that users type and read. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** The size of the job that runs it. */
    public int ranks() {
        return this == FENCE_8_RANKS ? 8 : 2;
    }

    /** Whether every rank takes the steps, and not the origin alone. */
    boolean isCollective() {
        return this == PUT_FENCE || this == FENCE_8_RANKS;
    }

    /** The figure to report, in this workload's unit. */
    double figure(double stepNs) {
        double wordsPerMicrosecond = wordsPerStep * 1e3 / stepNs;
        return switch (unit) {
            case NANOSECONDS -> stepNs;
            case OPERATIONS -> wordsPerMicrosecond;
            case BYTES -> wordsPerMicrosecond * Long.BYTES;
        };
    }
}
