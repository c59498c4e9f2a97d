package dev.transom.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import dev.transom.Communicator;
import dev.transom.PeerFailedException;
import dev.transom.Scope;
import dev.transom.io.Team.Card;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The collective steps that open a file, or replace one. For one call on one thread. */
final class Opening {
    private final FileCall call;
    private final FileMode mode;
    private final Tuning tuning;
    private final Team team;

    private @Nullable RawFile file;
    private @Nullable Draft draft;

    private Opening(Communicator communicator, FileCall call, Path path, FileMode mode, Tuning tuning) {
        this.call = call;
        this.mode = requireNonNull(mode, "mode");
        this.tuning = tuning;
        requireNonNull(path, "path");
        team = new Team(communicator.duplicate(), path);
    }

    static ParallelFile open(Communicator communicator, Path path, FileMode mode, Tuning tuning) {
        try (Scope scope = communicator.transom().scope(FileCall.OPEN.scope)) {
            Opening opening = new Opening(communicator, FileCall.OPEN, path, mode, tuning);
            try {
                opening.introduce(0);
                return opening.openAt(path);
            } catch (RuntimeException | Error e) {
                opening.undo(e);
                throw e;
            }
        }
    }

    static void replace(Communicator communicator, Path path, Consumer<ParallelFile> writer, Tuning tuning) {
        requireNonNull(writer, "writer");
        try (Scope scope = communicator.transom().scope(FileCall.REPLACE.scope)) {
            Opening opening = new Opening(communicator, FileCall.REPLACE, path, FileMode.UPDATE, tuning);
            try {
                opening.writeDraft(writer);
            } catch (RuntimeException | Error e) {
                opening.undo(e);
                throw e;
            }
        }
    }

    private void writeDraft(Consumer<ParallelFile> writer) {
        long token = introduce(ThreadLocalRandom.current().nextLong());
        team.together(call, () -> {
            draft = Draft.of(team.path, token);
            if (team.isLeader()) {
                draft.create();
            }
        });
        Draft made = requireNonNull(draft);
        try (Excuses excuses = new Excuses(team);
                OpenFile opened = openAt(made.path())) {
            try {
                writer.accept(opened);
                opened.publish(made);
            } catch (PeerFailedException e) {
                throw excuses.explain(e);
            } catch (RuntimeException | Error e) {
                excuses.leave(e);
                throw e;
            }
        }
    }

    /** Checks that the ranks mean the same file, and returns rank 0's {@code token}. */
    private long introduce(long token) {
        long name = digest(String.valueOf(team.path.getFileName()));
        List<Card> cards = team.begin(call, new Card(mode.ordinal(), name, token), null);
        team.requireSame(
                call, rank -> cards.get(rank).first(), ordinal -> "gave the mode " + FileMode.values()[(int) ordinal]);
        team.requireSame(
                call,
                rank -> cards.get(rank).second(),
                hash -> hash == name ? "named this file" : "named another file");
        requireSameFolder();
        return cards.getFirst().third();
    }

    /** Hosts may mount one folder in different places, or number it differently, but hardly both. */
    private void requireSameFolder() {
        List<Card> cards = team.begin(call, folderCard(), null);
        Card leaders = cards.getFirst();
        for (int rank = 1; rank < cards.size(); rank++) {
            Card card = cards.get(rank);
            boolean known = !card.equals(Card.BLANK) && !leaders.equals(Card.BLANK);
            if (known && card.first() != leaders.first() && card.second() != leaders.second()) {
                throw new FileException(
                        call, team.path, rank, "it named a file in another folder than rank 0 did", null);
            }
        }
    }

    private static long digest(String text) {
        return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits();
    }

    /** The path and inode of the folder that really holds the file. */
    private Card folderCard() {
        try {
            Path file = Files.exists(team.path) ? team.path.toRealPath() : team.path.toAbsolutePath();
            Path folder = file.resolveSibling(".").toRealPath();
            return new Card(digest(folder.toString()), (Long) Files.getAttribute(folder, "unix:ino"), 1);
        } catch (IOException | UnsupportedOperationException openingSaysWhy) {
            return Card.BLANK;
        }
    }

    /**
     * Only rank 0 may create the file, so a rank that cannot see it fails instead of making its own. A draft
     * exists already, and one made anew would not have the old file's permissions.
     */
    private OpenFile openAt(Path path) {
        team.asLeader(call, () -> openRaw(path, draft == null));
        team.together(call, () -> {
            if (!team.isLeader()) {
                openRaw(path, false);
            }
        });
        return new OpenFile(team, requireNonNull(file), mode, tuning);
    }

    private void openRaw(Path path, boolean creates) throws IOException {
        var options = switch (mode) {
            case READ -> Set.of(READ);
            case UPDATE -> creates ? Set.of(READ, WRITE, CREATE) : Set.of(READ, WRITE);
            case CREATE -> creates ? Set.of(READ, WRITE, CREATE, TRUNCATE_EXISTING) : Set.of(READ, WRITE);
        };
        file = new RawFile(path, options, tuning.tap());
    }

    private void undo(Throwable thrown) {
        team.communicator.close();
        if (file != null) {
            Failures.cleanUp(thrown, file::close);
        }
        if (draft != null) {
            Failures.cleanUp(thrown, draft::discard);
        }
    }
}
