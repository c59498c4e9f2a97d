package dev.transom.tools.observe.check;

import dev.transom.CallEvent.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.function.Consumer;

/** Goes through all the ranks' logs in the order of time. For one use. */
final class Replay {
    private static final long MIN_SWEEP_INTERVAL = 1 << 16;

    private record CallId(int rank, long id) {}

    private final Knowledge knowledge;
    private final Conflicts conflicts;
    private final Map<String, Subject> subjects = new HashMap<>();
    private final Map<CallId, Consumer<Entry.Finish>> unfinished = new HashMap<>();
    private long nextSweep = MIN_SWEEP_INTERVAL;

    Replay(int ranks, Conflicts conflicts) {
        knowledge = new Knowledge(ranks);
        this.conflicts = conflicts;
    }

    /**
     * Returns the rank whose log ended early, if one did. The replay stops there, because the calls that are missing
     * may have ordered what follows.
     */
    OptionalInt run(List<InputStream> logs) throws IOException {
        PriorityQueue<LogReader> readers = new PriorityQueue<>(
                Comparator.comparingLong(reader -> reader.next().timeNs()));
        for (int rank = 0; rank < logs.size(); rank++) {
            readers.add(new LogReader(rank, logs.get(rank)));
        }
        for (LogReader reader; (reader = readers.poll()) != null; ) {
            switch (reader.next()) {
                case Entry.Start call -> start(call);
                case Entry.Finish finish -> finish(reader.rank, finish);
                case Entry.End end -> {
                    if (end.left()) {
                        continue;
                    }
                    return OptionalInt.of(reader.rank);
                }
            }
            reader.advance();
            readers.add(reader);
        }
        return OptionalInt.empty();
    }

    private void start(Entry.Start call) {
        Statement statement = call.statement();
        Subject subject = subjects.computeIfAbsent(statement.subjectId(), _ -> new Subject(knowledge, conflicts));
        Consumer<Entry.Finish> onFinish = subject.start(call);
        if (statement.finishes()) {
            unfinished.put(new CallId(call.rank(), call.id()), onFinish);
        }
        if (statement.kind() == Kind.CLOSE && subject.closings() == statement.subjectSize()) {
            subjects.remove(statement.subjectId());
        } else if (statement.kind().isTransfer() && ++conflicts.checked >= nextSweep) {
            sweep();
        }
    }

    private void finish(int rank, Entry.Finish finish) {
        Consumer<Entry.Finish> onFinish = unfinished.remove(new CallId(rank, finish.id()));
        if (onFinish != null) {
            onFinish.accept(finish);
        }
    }

    /** Spaced by the number of ranges that stay, so that its cost for each access is constant. */
    private void sweep() {
        Clock common = knowledge.common();
        long left = subjects.values().stream()
                .mapToLong(subject -> subject.shadow.forget(common))
                .sum();
        nextSweep = conflicts.checked + Math.max(MIN_SWEEP_INTERVAL, 2 * left);
    }
}
