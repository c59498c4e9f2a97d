package dev.transom.tools.observe.check;

import java.util.List;

/** What a rank's log says happened. */
sealed interface Entry {
    long timeNs();

    /**
     * A call starts.
     *
     * @param offset and {@code bytes} are those of the call's event
     * @param runs of its shape; none if it has no shape
     */
    record Start(
            long timeNs,
            int rank,
            long id,
            Statement statement,
            int target,
            long offset,
            long bytes,
            long signalOffset,
            List<Run> runs,
            List<Integer> peers)
            implements Entry {
        /** Passes on each range of the target's memory that the data covers. None is empty. */
        void forEachRange(RangeVisitor visitor) {
            if (runs.isEmpty() && bytes > 0) {
                visitor.visit(offset, offset + bytes);
            }
            for (Run run : runs) {
                for (long block = 0; block < run.count; block++) {
                    long start = offset + run.offset + block * run.strideBytes;
                    visitor.visit(start, start + run.blockBytes);
                }
            }
        }
    }

    /**
     * A call that waits returns, or a request completes.
     *
     * @param offset the word that a wait saw
     */
    record Finish(long timeNs, long id, boolean succeeded, long offset) implements Entry {}

    /** The log ends. Unless the rank {@code left} the job, it may have made calls from this time on. */
    record End(long timeNs, boolean left) implements Entry {}

    record Run(long offset, long count, long blockBytes, long strideBytes) {}

    interface RangeVisitor {
        void visit(long start, long end);
    }
}
