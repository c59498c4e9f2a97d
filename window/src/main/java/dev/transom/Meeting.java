package dev.transom;

import java.util.Arrays;

/** A barrier for ranks that are threads, which uses nothing of the job and so outlasts its failures. Thread-safe. */
final class Meeting {
    private static final long GONE = Long.MAX_VALUE;

    private final long[] arrivals;

    Meeting(int ranks) {
        arrivals = new long[ranks];
    }

    /** Waits until every other rank has come as often as this one, or has gone. */
    synchronized void attend(int rank) throws InterruptedException {
        if (arrivals[rank] == GONE) {
            throw new InterruptedException("rank " + rank + " has been killed");
        }
        long count = ++arrivals[rank];
        notifyAll();
        while (Arrays.stream(arrivals).anyMatch(other -> other < count)) {
            wait();
        }
    }

    synchronized void excuse(int rank) {
        arrivals[rank] = GONE;
        notifyAll();
    }
}
