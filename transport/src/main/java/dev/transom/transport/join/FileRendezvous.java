package dev.transom.transport.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transom.transport.TransportException;
import dev.transom.transport.seal.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Ranks of one host meet by leaving their cards in a directory that their launcher made for this job alone. */
final class FileRendezvous implements Rendezvous {
    private static final long POLL_MS = 2;

    private final Path directory;
    private final Identity identity;
    private final Deadline deadline;

    FileRendezvous(Path directory, Identity identity, Deadline deadline) {
        this.directory = directory;
        this.identity = identity;
        this.deadline = deadline;
    }

    /** Whether the rank has left its card. */
    static boolean hasArrived(Path directory, int rank) {
        return Files.exists(cardOf(directory, rank));
    }

    @Override
    public Optional<InetAddress> gather() {
        return Optional.empty();
    }

    @Override
    public Roster exchange(Card own) throws IOException {
        Secret secret = new Secret(Secrets.read(Secrets.fileIn(directory)));
        try {
            PrivateFiles.create(cardOf(directory, identity.rank()), own.encode());
        } catch (FileAlreadyExistsException e) {
            throw new TransportException("rank " + identity.rank() + " has already joined the job in " + directory, e);
        }
        List<Card> cards = new ArrayList<>();
        while (cards.size() < identity.size()) {
            int next = cards.size();
            if (hasArrived(directory, next)) {
                cards.add(Card.decode(Files.readAllBytes(cardOf(directory, next)), next, identity.size()));
            } else if (Files.exists(apologyOf(next))) {
                throw new TransportException(Files.readString(apologyOf(next)));
            } else if (deadline.hasPassed()) {
                throw new TransportException(deadline.missedBy(
                        IntStream.range(next, identity.size()).filter(rank -> !hasArrived(directory, rank))));
            } else {
                Deadline.sleep(POLL_MS);
            }
        }
        return new Roster(cards, secret);
    }

    @Override
    public void apologise(String reason) throws IOException {
        PrivateFiles.replace(apologyOf(identity.rank()), reason.getBytes(UTF_8));
    }

    @Override
    public void close() {}

    private static Path cardOf(Path directory, int rank) {
        return directory.resolve("card-" + rank);
    }

    private Path apologyOf(int rank) {
        return directory.resolve("apology-" + rank);
    }
}
