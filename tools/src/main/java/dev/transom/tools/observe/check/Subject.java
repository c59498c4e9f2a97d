package dev.transom.tools.observe.check;

import dev.transom.CallEvent;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** A window or communicator in the replay. It says what each kind of call completes, tells and learns. */
final class Subject {
    final Shadow shadow;

    private final Meetings meetings;
    private final Meetings shrinks;
    private final Locks locks;
    private final Notices posts;
    private final Notices completes;
    private final Map<Integer, List<Integer>> postedTo = new HashMap<>();
    private final Map<Integer, List<Integer>> startedWith = new HashMap<>();
    private final BitSet closedBy = new BitSet();

    Subject(Knowledge knowledge, Conflicts conflicts) {
        shadow = new Shadow(knowledge, conflicts);
        meetings = new Meetings(knowledge);
        shrinks = new Meetings(knowledge);
        locks = new Locks(knowledge);
        posts = new Notices(knowledge);
        completes = new Notices(knowledge);
    }

    int closings() {
        return closedBy.cardinality();
    }

    /** A call completes and tells at its start, and learns at its finish, which this returns. */
    Consumer<Entry.Finish> start(Entry.Start call) {
        int rank = call.rank();
        return switch (call.statement().kind()) {
            case PUT, GET, ACCUMULATE, GET_AND_ACCUMULATE, COMPARE_AND_EXCHANGE, SIGNAL -> shadow.transfer(call);
            case WAIT_UNTIL -> onSuccess(finish -> shadow.onWordSeen(rank, finish.offset()));
            case FLUSH -> flush(call);
            case FENCE -> flush(call).andThen(meetings.attend(call));
            // The survivors of a failure may have begun different numbers of other collectives.
            case COLLECTIVE -> (call.statement().method().equals("shrink") ? shrinks : meetings).attend(call);
            case LOCK ->
                onSuccess(finish ->
                        locks.acquire(rank, call.target(), call.statement().modifies()));
            case UNLOCK -> {
                Consumer<Entry.Finish> flushed = flush(call);
                locks.release(rank, call.target());
                yield flushed;
            }
            case POST -> {
                postedTo.put(rank, call.peers());
                posts.send(rank, call.peers());
                yield _ -> {};
            }
            case START -> {
                startedWith.put(rank, call.peers());
                yield onSuccess(_ -> posts.receive(rank, call.peers()));
            }
            case COMPLETE -> {
                List<Integer> targets = startedWith.getOrDefault(rank, List.of());
                Consumer<Entry.Finish> flushed = shadow.flush(rank, targets::contains);
                completes.send(rank, targets);
                yield flushed;
            }
            case AWAIT_COMPLETE -> onSuccess(_ -> completes.receive(rank, postedTo.getOrDefault(rank, List.of())));
            case CLOSE -> {
                Consumer<Entry.Finish> flushed = flush(call);
                locks.releaseAllOf(rank);
                closedBy.set(rank);
                yield flushed;
            }
            case ATTACH, DETACH, FORCE, AWAIT, JOIN, LEAVE, SCOPE -> _ -> {};
        };
    }

    private Consumer<Entry.Finish> flush(Entry.Start call) {
        return shadow.flush(call.rank(), target -> call.target() == CallEvent.NONE || call.target() == target);
    }

    private static Consumer<Entry.Finish> onSuccess(Consumer<Entry.Finish> action) {
        return finish -> {
            if (finish.succeeded()) {
                action.accept(finish);
            }
        };
    }
}
