package dev.transom.tools.observe.check;

import java.util.Arrays;

/** Every rank's {@link Clock} at the current point of the replay. The threads of a rank share theirs. */
final class Knowledge {
    private final Clock[] byRank;
    private int places;

    Knowledge(int ranks) {
        byRank = new Clock[ranks];
        Arrays.fill(byRank, Clock.NOTHING);
        places = ranks;
    }

    Clock of(int rank) {
        return byRank[rank];
    }

    void learn(int rank, Clock news) {
        byRank[rank] = byRank[rank].join(news);
    }

    void learn(int rank, int place, long value) {
        byRank[rank] = byRank[rank].raise(place, value);
    }

    /** Counts a completion that {@code rank} has seen. Whoever has the result in that rank's place knows of it. */
    long tick(int rank) {
        long tick = byRank[rank].at(rank) + 1;
        learn(rank, rank, tick);
        return tick;
    }

    int newPlace() {
        return places++;
    }

    Clock common() {
        return Arrays.stream(byRank).reduce(Clock::meet).orElseThrow();
    }
}
