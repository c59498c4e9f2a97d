package dev.transom.tools.observe.check;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** The fences of a window, or the collectives of a communicator. In each, every rank hears from every other. */
final class Meetings {
    private static final class Meeting {
        Clock shared = Clock.NOTHING;
        int departed;
    }

    private final Knowledge knowledge;
    private final Map<Integer, Long> attendedByRank = new HashMap<>();
    private final Map<Long, Meeting> open = new HashMap<>();

    Meetings(Knowledge knowledge) {
        this.knowledge = knowledge;
    }

    /** Returns what to do when the call finishes. */
    Consumer<Entry.Finish> attend(Entry.Start call) {
        long number = attendedByRank.merge(call.rank(), 1L, Long::sum);
        Meeting meeting = open.computeIfAbsent(number, _ -> new Meeting());
        meeting.shared = meeting.shared.join(knowledge.of(call.rank()));
        return finish -> {
            if (finish.succeeded()) {
                knowledge.learn(call.rank(), meeting.shared);
            }
            if (++meeting.departed == call.statement().subjectSize()) {
                open.remove(number);
            }
        };
    }
}
