package dev.transom.tools.observe.check;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;

/** The posts of a window, or its completes. A rank's n-th notice to another meets that rank's n-th wait for it. */
final class Notices {
    private record Pair(int sender, int receiver) {}

    private final Knowledge knowledge;
    private final Map<Pair, Queue<Clock>> underWay = new HashMap<>();

    Notices(Knowledge knowledge) {
        this.knowledge = knowledge;
    }

    void send(int sender, List<Integer> receivers) {
        receivers.forEach(receiver -> between(sender, receiver).add(knowledge.of(sender)));
    }

    void receive(int receiver, List<Integer> senders) {
        for (int sender : senders) {
            Clock notice = between(sender, receiver).poll();
            if (notice != null) {
                knowledge.learn(receiver, notice);
            }
        }
    }

    private Queue<Clock> between(int sender, int receiver) {
        return underWay.computeIfAbsent(new Pair(sender, receiver), _ -> new ArrayDeque<>());
    }
}
