package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.host.Departure;
import org.jspecify.annotations.Nullable;

/**
 * Ends one use of a {@link Request} that {@link Transom#begin} accepted for the work of a layer above. Thread-safe.
 *
 * <p>Only the first call counts, so a late one cannot end the request's next use. Neither call waits. The callback runs
 * as any other does, perhaps before the call returns.
 */
public final class Completer {
    private final Rank rank;
    private final Request<?> request;
    private final Unfinished unfinished;

    /** Needs the engine's lock. */
    private boolean ended;

    /** Needs the engine's lock. */
    Completer(Rank rank, Request<?> request, Runnable stop) {
        this.rank = rank;
        this.request = request;
        unfinished = new Unfinished(stop);
        request.begin(rank);
        request.operation.route = null;
        rank.enrol(unfinished);
    }

    /** Ends the request with success. Returns false if it had ended already. */
    public boolean complete() {
        return end(null);
    }

    /** Ends the request with {@code cause} as its failure. Returns false if it had ended already. */
    public boolean fail(TransomException cause) {
        return end(requireNonNull(cause, "cause"));
    }

    private boolean end(@Nullable TransomException outcome) {
        boolean first = rank.locked(() -> {
            if (ended) {
                return false;
            }
            ended = true;
            rank.strike(unfinished);
            request.complete(outcome);
            rank.engine.waiting().wakeDue();
            return true;
        });
        rank.callbacks.run();
        return first;
    }

    /** Lets a leaving rank find the work. */
    final class Unfinished implements Rank.Resident {
        private final Runnable stop;

        private Unfinished(Runnable stop) {
            this.stop = stop;
        }

        @Override
        public void onFailure(int worldRank, Departure departure) {}

        @Override
        public void close() {
            try {
                if (!rank.locked(() -> ended)) {
                    stop.run();
                }
            } finally {
                fail(new TransomException("rank " + rank.worldRank() + " left the job before the request was done"));
            }
        }
    }
}
