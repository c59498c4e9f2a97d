package dev.transom.tools.observe.check;

import java.util.Arrays;

/**
 * What a rank knows: a vector clock. It has a place for each rank, which counts that rank's completions, and then one for
 * each {@link Lane} that has carried a signal. Immutable.
 */
final class Clock {
    static final Clock NOTHING = new Clock(new long[0]);

    private final long[] places;

    private Clock(long[] places) {
        this.places = places;
    }

    long at(int place) {
        return place < places.length ? places[place] : 0;
    }

    Clock raise(int place, long value) {
        if (value <= at(place)) {
            return this;
        }
        long[] raised = Arrays.copyOf(places, Math.max(places.length, place + 1));
        raised[place] = value;
        return new Clock(raised);
    }

    /** What either knows. */
    Clock join(Clock other) {
        long[] joined = null;
        for (int place = 0; place < other.places.length; place++) {
            if (other.places[place] > at(place)) {
                if (joined == null) {
                    joined = Arrays.copyOf(places, Math.max(places.length, other.places.length));
                }
                joined[place] = other.places[place];
            }
        }
        return joined == null ? this : new Clock(joined);
    }

    /** Whether it is as far as {@code marks} in any place that is not zero there. */
    boolean reachesAnyOf(Clock marks) {
        for (int place = 0; place < marks.places.length; place++) {
            if (marks.places[place] > 0 && at(place) >= marks.places[place]) {
                return true;
            }
        }
        return false;
    }

    /** What both know. */
    Clock meet(Clock other) {
        long[] common = new long[Math.min(places.length, other.places.length)];
        Arrays.setAll(common, place -> Math.min(places[place], other.places[place]));
        return new Clock(common);
    }
}
