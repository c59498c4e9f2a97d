package dev.transom.stress;

import static dev.transom.stress.Cells.LAST;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;
import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE_INTERESTING;

import dev.transom.DataType;
import dev.transom.Op;
import java.lang.foreign.MemorySegment;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.Arbiter;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.JJ_Result;

/** Bulk and single atomics exclude each other. Any outcome that is not listed fails. */
public final class AtomicsStress {
    private static final MemorySegment TENS = Cells.filledWith(10);

    private AtomicsStress() {}

    /** What a single operation fetched, and what its element holds in the end. */
    public abstract static class Race {
        final long cell = Cells.take();

        final void addTensDirectly() {
            Cells.direct().accumulate(0, cell, TENS, DataType.LONG, Op.SUM);
        }

        final long last() {
            return Cells.owner().getLong(0, cell + LAST);
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"0, 11", "10, 11"},
            expect = ACCEPTABLE,
            desc = "One after the other")
    public static class BulkSumAndOwnersFetchAdd extends Race {
        @Actor
        public void bulk() {
            addTensDirectly();
        }

        @Actor
        public void single(JJ_Result result) {
            result.r1 = Cells.owner().getAndAccumulateLong(0, cell + LAST, 1, Op.SUM);
        }

        @Arbiter
        public void end(JJ_Result result) {
            result.r2 = last();
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"0, 11", "10, 10"},
            expect = ACCEPTABLE,
            desc = "One after the other")
    public static class BulkSumAndCompareAndExchange extends Race {
        @Actor
        public void bulk() {
            addTensDirectly();
        }

        @Actor
        public void single(JJ_Result result) {
            result.r1 = Cells.owner().compareAndExchangeLong(0, cell + LAST, 0, 1);
        }

        @Arbiter
        public void end(JJ_Result result) {
            result.r2 = last();
        }
    }

    /** The direct origin goes on adding while the datagram travels, or the two would never meet. */
    @JCStressTest
    @State
    @Outcome(id = "0, 1", expect = ACCEPTABLE, desc = "No addition was lost")
    public static class DirectBulkSumsAndFetchAddOverUdp extends Race {
        private static final int MAX_SUMS = 1000;
        private volatile boolean answered;
        private long added;

        @Actor
        public void bulk() {
            for (int i = 0; i < MAX_SUMS && !answered; i++) {
                addTensDirectly();
                added += 10;
            }
        }

        @Actor
        public void single(JJ_Result result) {
            result.r1 = Cells.udp().getAndAccumulateLong(0, cell + LAST, 1, Op.SUM) % 10;
            answered = true;
        }

        @Arbiter
        public void end(JJ_Result result) {
            result.r2 = last() - added;
        }
    }

    @JCStressTest
    @State
    @Outcome(
            id = {"0, 0", "10, 10"},
            expect = ACCEPTABLE,
            desc = "The halves match")
    public static class BulkReplaceAndFetchOfAPair extends Race {
        @Actor
        public void bulk() {
            Cells.direct().accumulate(0, cell, TENS, DataType.LONG_LONG, Op.REPLACE);
        }

        @Actor
        public void single(JJ_Result result) {
            long[] pair = new long[2];
            MemorySegment previous = MemorySegment.ofArray(pair);
            Cells.owner()
                    .getAndAccumulate(0, cell + LAST - Long.BYTES, previous, previous, DataType.LONG_LONG, Op.NO_OP);
            Cells.owner().flush(0);
            result.r1 = pair[0];
            result.r2 = pair[1];
        }
    }

    /** Shows that these races are close enough to lose an update, when one side is not atomic. */
    @JCStressTest
    @State
    @Outcome(
            id = {"0, 11", "10, 11"},
            expect = ACCEPTABLE,
            desc = "One after the other")
    @Outcome(
            id = {"0, 1", "0, 10"},
            expect = ACCEPTABLE_INTERESTING,
            desc = "An update was lost")
    public static class BulkSumAndPlainGetAndPut extends Race {
        @Actor
        public void bulk() {
            addTensDirectly();
        }

        @Actor
        public void single(JJ_Result result) {
            result.r1 = last();
            Cells.owner().putLong(0, cell + LAST, result.r1 + 1);
        }

        @Arbiter
        public void end(JJ_Result result) {
            result.r2 = last();
        }
    }
}
