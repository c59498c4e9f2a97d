package dev.transom.transport.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transom.transport.TransportException;
import dev.transom.transport.seal.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.URLDecoder;
import java.net.URLEncoder;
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

    /** A link holds 4,095 bytes, and a character is encoded in up to nine. */
    private static final int MAX_APOLOGY_CHARS = 450;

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
            throw new TransportException(
                    "rank " + identity.rank() + " has already joined the job in " + directory
                            + ". A process of a launched job can join it only once",
                    e);
        }
        List<Card> cards = new ArrayList<>();
        while (cards.size() < identity.size()) {
            int next = cards.size();
            if (hasArrived(directory, next)) {
                cards.add(Card.decode(Files.readAllBytes(cardOf(directory, next)), next, identity.size()));
            } else if (Files.isSymbolicLink(apologyOf(next))) {
                throw new TransportException(URLDecoder.decode(
                        Files.readSymbolicLink(apologyOf(next)).toString(), UTF_8));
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
        try {
            leaveApology(reason.substring(0, Math.min(reason.length(), MAX_APOLOGY_CHARS)));
        } catch (IOException full) {
            // A link this short takes no block of the file system.
            leaveApology("rank " + identity.rank() + " could not join: no bytes are free");
        }
    }

    @Override
    public void close() {}

    /** The text is the target of a link, which takes no descriptor to write or read: those may be what ran out. */
    private void leaveApology(String text) throws IOException {
        Files.createSymbolicLink(apologyOf(identity.rank()), Path.of(URLEncoder.encode(text, UTF_8)));
    }

    private static Path cardOf(Path directory, int rank) {
        return directory.resolve("card-" + rank);
    }

    private Path apologyOf(int rank) {
        return directory.resolve("apology-" + rank);
    }
}
