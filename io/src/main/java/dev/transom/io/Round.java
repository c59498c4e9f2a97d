package dev.transom.io;

import dev.transom.DataType;
import dev.transom.Op;
import dev.transom.Request;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One step of a collective call: this rank's transfers, and then a vote on whether all went well and where to go on.
 *
 * <p>The callback of the last transfer casts the vote, so a round runs to its end while the thread that started it is
 * busy with the file. Only that thread calls these methods.
 */
final class Round {
    private static final int CULPRIT = 0;
    private static final int NEXT_OFFSET = 1;
    private static final long NOBODY = Long.MAX_VALUE;

    private final Team team;
    private final FileCall call;
    private final List<Request<Round>> transfers = new ArrayList<>();

    /** A call that fails abandons the round that is under way, so its end must need no asking. */
    private final Request<Round> vote = Request.of(this, (request, round) -> {});

    private final long[] ballot = new long[2];
    private final AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();

    /** The transfers in flight, and one until {@link #release}. */
    private final AtomicInteger holds = new AtomicInteger(1);

    private volatile @Nullable RuntimeException refusedVote;

    Round(Team team, FileCall call) {
        this.team = team;
        this.call = call;
    }

    /** Has {@code start} begin an operation with a request of this round. */
    void transfer(Consumer<Request<Round>> start) {
        Request<Round> request = Request.of(this, Round::onTransferred);
        holds.incrementAndGet();
        try {
            start.accept(request);
            transfers.add(request);
        } catch (RuntimeException refused) {
            fail(refused);
            letGo();
        }
    }

    /** Makes the round fail on all ranks, unless {@code cause} is null. */
    void fail(@Nullable Throwable cause) {
        failure.compareAndSet(null, cause);
    }

    /** Says that no more is added, and that this rank has nothing left before {@code nextOffset}. */
    void release(long nextOffset) {
        ballot[NEXT_OFFSET] = nextOffset;
        letGo();
    }

    /** Waits until every rank's transfers are done, and returns the lowest of their next offsets. */
    long await() {
        transfers.forEach(Team::awaitEnd);
        RuntimeException refused = refusedVote;
        if (refused != null) {
            throw refused;
        }
        Team.await(vote);
        if (ballot[CULPRIT] != NOBODY) {
            throw team.failureOn((int) ballot[CULPRIT], call, failure.get());
        }
        return ballot[NEXT_OFFSET];
    }

    private static void onTransferred(Request<Round> request, Round round) {
        round.fail(request.failure());
        round.letGo();
    }

    private void letGo() {
        if (holds.decrementAndGet() == 0) {
            ballot[CULPRIT] = failure.get() == null ? NOBODY : team.communicator.rank();
            MemorySegment words = MemorySegment.ofArray(ballot);
            try {
                team.communicator.allReduce(words, words, DataType.LONG, Op.MIN, vote);
            } catch (RuntimeException closed) {
                refusedVote = closed;
            }
        }
    }
}
