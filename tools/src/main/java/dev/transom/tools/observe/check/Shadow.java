package dev.transom.tools.observe.check;

import dev.transom.CallEvent;
import dev.transom.CallEvent.Kind;
import dev.transom.tools.observe.check.Access.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.agrona.collections.Int2ObjectHashMap;

/** The accesses to one window's memory: finds their conflicts, and what a rank learns by reading what they wrote. */
final class Shadow {
    private final Knowledge knowledge;
    private final Conflicts conflicts;
    private final Int2ObjectHashMap<List<Lane>> byTarget = new Int2ObjectHashMap<>();
    private final Int2ObjectHashMap<List<Lane>> byOrigin = new Int2ObjectHashMap<>();

    Shadow(Knowledge knowledge, Conflicts conflicts) {
        this.knowledge = knowledge;
        this.conflicts = conflicts;
    }

    /** Checks and records a transfer, and returns what to do when it finishes. */
    Consumer<Entry.Finish> transfer(Entry.Start call) {
        Statement statement = call.statement();
        Kind kind = statement.kind();
        Lane lane = laneOf(call);
        boolean atomic = kind != Kind.PUT && kind != Kind.GET && kind != Kind.SIGNAL;
        Access data = lane.next(statement, Mode.of(statement.modifies() || kind == Kind.SIGNAL, atomic), knowledge);
        call.forEachRange((start, end) -> record(data, start, end));
        Access last = call.signalOffset() == CallEvent.NONE ? data : signal(lane, call);
        boolean fetches = kind == Kind.GET_AND_ACCUMULATE || kind == Kind.COMPARE_AND_EXCHANGE;
        if (fetches && !statement.finishes()) {
            lane.fetches.add(call);
        }
        return finish -> {
            data.witness(call.rank(), knowledge);
            last.witness(call.rank(), knowledge);
            if (fetches && finish.succeeded()) {
                learnFrom(call);
            }
        };
    }

    /** Completes the origin's accesses to some targets, and returns what to do when that has finished. */
    Consumer<Entry.Finish> flush(int origin, IntPredicate targets) {
        List<Entry.Start> fetches = new ArrayList<>();
        for (Lane lane : lanes(byOrigin, origin)) {
            if (targets.test(lane.target)) {
                fetches.addAll(lane.flush(knowledge));
            }
        }
        return _ -> fetches.forEach(this::learnFrom);
    }

    /** A wait of {@code rank} has seen its own word at {@code offset}, which a plain put may have set. */
    void onWordSeen(int rank, long offset) {
        reveal(rank, rank, Mode.ATOMIC_WRITE, offset, offset + Long.BYTES);
        reveal(rank, rank, Mode.WRITE, offset, offset + Long.BYTES);
    }

    /** As {@link Lane#forget}. */
    long forget(Clock common) {
        return byOrigin.values().stream()
                .flatMap(List::stream)
                .mapToLong(lane -> lane.forget(common))
                .sum();
    }

    private Access signal(Lane lane, Entry.Start call) {
        Access signal = lane.nextSignal(call.statement(), knowledge);
        record(signal, call.signalOffset(), call.signalOffset() + Long.BYTES);
        return signal;
    }

    private void record(Access access, long start, long end) {
        Lane own = access.lane;
        Clock clock = knowledge.of(own.origin);
        for (Lane other : lanes(byTarget, own.target)) {
            if (other.origin != own.origin) {
                other.forEachConflict(
                        access.mode,
                        start,
                        end,
                        clock,
                        (earlier, from, to) -> conflicts.add(earlier, access, from, to));
            }
        }
        own.spans(access.mode).put(start, end, access);
    }

    private void learnFrom(Entry.Start fetch) {
        fetch.forEachRange((start, end) -> reveal(fetch.rank(), fetch.target(), Mode.ATOMIC_WRITE, start, end));
    }

    /** The log does not say which writes had arrived, so all that had started count. That can only hide a conflict. */
    private void reveal(int reader, int target, Mode mode, long start, long end) {
        for (Lane lane : lanes(byTarget, target)) {
            lane.spans(mode).forEachOverlap(start, end, (write, _, _) -> write.revealTo(reader, knowledge));
        }
    }

    private Lane laneOf(Entry.Start call) {
        for (Lane lane : lanes(byOrigin, call.rank())) {
            if (lane.target == call.target()) {
                return lane;
            }
        }
        Lane lane = new Lane(call.rank(), call.target());
        lanes(byOrigin, lane.origin).add(lane);
        lanes(byTarget, lane.target).add(lane);
        return lane;
    }

    private static List<Lane> lanes(Int2ObjectHashMap<List<Lane>> byRank, int rank) {
        return byRank.computeIfAbsent(rank, _ -> new ArrayList<>());
    }
}
