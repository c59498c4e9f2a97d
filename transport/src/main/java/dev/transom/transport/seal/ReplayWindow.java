package dev.transom.transport.seal;

/** Lets each number pass once, in any order, unless it lags far behind the highest. Not thread-safe. */
final class ReplayWindow {
    /** A datagram that so many have overtaken counts as lost, and Aeron sends its content again. */
    static final int WIDTH = 1024;

    private final long[] seen = new long[WIDTH / Long.SIZE];
    private long highest = -1;

    boolean isNew(long number) {
        return number > highest || (number >= 0 && highest - number < WIDTH && (seen[word(number)] & bit(number)) == 0);
    }

    /** Only for a number that {@link #isNew}, from a datagram that has proved to be genuine. */
    void mark(long number) {
        for (long skipped = Math.max(highest + 1, number - WIDTH); skipped < number; skipped++) {
            seen[word(skipped)] &= ~bit(skipped);
        }
        seen[word(number)] |= bit(number);
        highest = Math.max(highest, number);
    }

    private static int word(long number) {
        return (int) (number & (WIDTH - 1)) / Long.SIZE;
    }

    private static long bit(long number) {
        return 1L << number;
    }
}
