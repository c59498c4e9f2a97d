package dev.transom.io;

import dev.transom.io.RawFile.Direction;
import dev.transom.io.Team.Card;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps of each collective call on an open file. For one thread at a time. */
final class Collectives {
    private final Team team;
    private final RawFile file;
    private final Tuning tuning;

    /** Made by the first call whose extents interleave. */
    private @Nullable Aggregators aggregators;

    Collectives(Team team, RawFile file, Tuning tuning) {
        this.team = team;
        this.file = file;
        this.tuning = tuning;
    }

    void transfer(FileCall call, Direction direction, Pieces pieces, MemorySegment buffer) {
        Extents extents = Extents.of(team, call, pieces);
        if (!extents.interleave()) {
            team.together(call, () -> file.transfer(direction, pieces, buffer));
            return;
        }
        TwoPhase twoPhase = new TwoPhase(team, file, aggregators(), extents, pieces, buffer);
        if (direction == Direction.WRITE) {
            twoPhase.write();
        } else {
            twoPhase.read();
        }
    }

    void truncate(long bytes) {
        List<Card> cards = team.begin(FileCall.TRUNCATE, new Card(bytes, 0, 0), null);
        team.requireSame(FileCall.TRUNCATE, rank -> cards.get(rank).first(), size -> "gave " + size + " bytes");
        team.asLeader(FileCall.TRUNCATE, () -> file.resize(bytes));
    }

    /** Every rank forces the file, since on a network file system each host has its own cache. */
    void sync(FileCall call, @Nullable Throwable failedWrite) {
        team.begin(call, Card.BLANK, failedWrite);
        team.together(call, file::force);
    }

    void closeWindow() {
        if (aggregators != null) {
            aggregators.close();
        }
    }

    private Aggregators aggregators() {
        if (aggregators == null) {
            aggregators = new Aggregators(team.communicator, tuning);
        }
        return aggregators;
    }
}
