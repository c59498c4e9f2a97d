package dev.transom.io;

import dev.transom.Communicator;
import dev.transom.DataType;
import dev.transom.Op;
import dev.transom.PeerFailedException;
import dev.transom.Request;
import dev.transom.TransomException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The ranks of a file, on a communicator of their own, and how they come to one outcome. For one thread at a time.
 *
 * <p>No wait here ends at an interrupt, since a rank that dropped out of a call would leave the others in it.
 */
final class Team {
    /** What a rank tells the others at the start of a call. The call gives the words their meaning. */
    record Card(long first, long second, long third) {
        static final Card BLANK = new Card(0, 0, 0);
    }

    private static final int CARD_WORDS = 4;
    private static final long FAILED = -1;

    final Communicator communicator;
    final Path path;

    Team(Communicator communicator, Path path) {
        this.communicator = communicator;
        this.path = path;
    }

    boolean isLeader() {
        return communicator.rank() == 0;
    }

    /** The first step of every collective call, alike in all so that it can tell which calls the ranks are in. */
    List<Card> begin(FileCall call, Card own, @Nullable Throwable failure) {
        long[] words = new long[CARD_WORDS * communicator.size()];
        long[] ownWords = {failure == null ? call.ordinal() : FAILED, own.first, own.second, own.third};
        System.arraycopy(ownWords, 0, words, CARD_WORDS * communicator.rank(), CARD_WORDS);
        MemorySegment table = MemorySegment.ofArray(words);
        Request<?> request = Request.create();
        await(communicator.allReduce(table, table, DataType.LONG, Op.BIT_OR, request));
        for (int rank = 0; rank < communicator.size(); rank++) {
            if (words[CARD_WORDS * rank] == FAILED) {
                throw failureOn(rank, call, failure);
            }
        }
        requireSame(
                call, rank -> words[CARD_WORDS * rank], ordinal -> "called " + FileCall.values()[(int) ordinal].method);
        return IntStream.range(0, communicator.size())
                .map(rank -> CARD_WORDS * rank)
                .mapToObj(at -> new Card(words[at + 1], words[at + 2], words[at + 3]))
                .toList();
    }

    /** Every rank does {@code work}, and all throw if it fails on one. */
    void together(FileCall call, Failures.Work work) {
        check(call, Failures.of(work));
    }

    /** Rank 0 does {@code work}, and all throw if it fails. */
    void asLeader(FileCall call, Failures.Work work) {
        check(call, isLeader() ? Failures.of(work) : null);
    }

    /** Throws on all ranks if one passes a failure. */
    void check(FileCall call, @Nullable Throwable failure) {
        Round round = new Round(this, call);
        round.fail(failure);
        round.release(Pieces.NO_MORE);
        round.await();
    }

    /** Collective, once all ranks know that {@code culprit} has failed. */
    FileException failureOn(int culprit, FileCall call, @Nullable Throwable own) {
        byte[] reason = Failures.encode(own);
        Request<?> request = Request.create();
        await(communicator.broadcast(culprit, MemorySegment.ofArray(reason), request));
        return new FileException(call, path, culprit, Failures.decode(reason), own);
    }

    /** Throws unless each rank's word is rank 0's. {@code deed} says what a rank with that word did. */
    void requireSame(FileCall call, IntToLongFunction wordOf, LongFunction<String> deed) {
        long leaders = wordOf.applyAsLong(0);
        for (int rank = 1; rank < communicator.size(); rank++) {
            long word = wordOf.applyAsLong(rank);
            if (word != leaders) {
                throw new FileException(
                        call, path, rank, "it " + deed.apply(word) + ", but rank 0 " + deed.apply(leaders), null);
            }
        }
    }

    /** The exception for this rank's caller, which names the call and the path. */
    TransomException explained(FileCall call, Throwable failure) {
        if (failure instanceof FileException named) {
            return named;
        } else if (failure instanceof PeerFailedException peer) {
            TransomException named =
                    new PeerFailedException(peer.rank(), call.method + " of " + path + " failed: " + peer.getMessage());
            named.initCause(peer);
            return named;
        }
        return new FileException(call, path, communicator.rank(), Failures.reason(failure), failure);
    }

    static void await(Request<?> request) {
        awaitEnd(request);
        TransomException failure = request.failure();
        if (failure != null) {
            throw failure;
        }
    }

    /** Waits until the request is done, however it ends. The thread keeps its interrupt flag. */
    static void awaitEnd(Request<?> request) {
        boolean interrupted = false;
        try {
            while (!request.isDone()) {
                interrupted |= Thread.interrupted();
                try {
                    request.await();
                } catch (TransomException interruptedOrFailed) {
                    // The loop tells the two apart.
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
