package dev.transom;

import java.util.LinkedHashSet;
import java.util.SequencedSet;
import org.jspecify.annotations.Nullable;

/**
 * The failures of requests that have no callback, until somebody asks for them. The rank throws those that are left when
 * it leaves, since a flush does not. Thread-safe.
 */
final class Unheeded {
    /** One is enough to report, and a program that never asks must not fill the heap. */
    private static final int MAX_KEPT = 1024;

    private final SequencedSet<TransomException> failures = new LinkedHashSet<>();
    private long count;

    /** A rank's death is no news by then: it has ended the job, or the program has chosen to carry on. */
    synchronized void add(TransomException failure) {
        if (!(failure instanceof PeerFailedException) && !failure.unheeded) {
            failure.unheeded = true;
            count++;
            if (failures.size() < MAX_KEPT) {
                failures.add(failure);
            }
        }
    }

    /** Requests that one cause ended share their failure, and to ask one of them is enough. */
    synchronized void remove(TransomException failure) {
        if (failure.unheeded) {
            failure.unheeded = false;
            count--;
            failures.remove(failure);
        }
    }

    synchronized @Nullable TransomException report() {
        if (count == 0) {
            return null;
        }
        TransomException first = failures.isEmpty() ? null : failures.getFirst();
        return new TransomException(
                "a request failed, and nothing saw that in await or failure(): "
                        + (first == null
                                ? "one of " + count + " whose causes were too many to keep"
                                : first.getMessage()),
                first);
    }
}
