package dev.transom.io;

import dev.transom.PeerFailedException;
import dev.transom.Request;
import dev.transom.TransomException;
import dev.transom.Window;
import java.lang.foreign.MemorySegment;

/**
 * Why a rank walked out of a replacement. It cannot tell the others in a collective call, for which it would have to
 * wait. So it leaves the reason in a window, where they look once they find it gone.
 */
final class Excuses implements AutoCloseable {
    private final Team team;
    private final Window window;

    /** Collective. */
    Excuses(Team team) {
        this.team = team;
        window = team.communicator.allocateWindow(Failures.REASON_BYTES);
    }

    /** Must come before this rank closes the file. */
    void leave(Throwable failure) {
        window.memory().copyFrom(MemorySegment.ofArray(Failures.encode(failure)));
    }

    /** The lowest rank's excuse, or {@code desertion} itself if there is none, as when a rank has died. */
    TransomException explain(PeerFailedException desertion) {
        for (int rank = 0; rank < team.communicator.size(); rank++) {
            byte[] reason = new byte[Failures.REASON_BYTES];
            Request<?> fetch = Request.create();
            window.get(rank, 0, MemorySegment.ofArray(reason), fetch);
            Team.awaitEnd(fetch);
            if (fetch.failure() == null && reason[0] != 0) {
                return new FileException(FileCall.REPLACE, team.path, rank, Failures.decode(reason), desertion);
            }
        }
        return desertion;
    }

    @Override
    public void close() {
        window.close();
    }
}
