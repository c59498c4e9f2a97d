package dev.transom.transport.join;

import dev.transom.transport.TransportException;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;

/** Ranks meet by leaving their cards in a directory that only their user can open, so no port has to be agreed. */
final class FileRendezvous {
    private static final long POLL_NS = 2_000_000;
    private static final int MOST_RANKS_NAMED = 16;

    private final Path directory;
    private final Identity identity;

    FileRendezvous(Path directory, Identity identity) {
        this.directory = directory;
        this.identity = identity;
    }

    /** Waits for the cards of all ranks. */
    List<Card> exchange(Card own, Duration timeout) throws IOException {
        Path draft = Files.write(directory.resolve("draft-" + Long.toHexString(own.nonce())), own.encode());
        try {
            // A link appears whole, and unlike a rename never replaces.
            Files.createLink(cardOf(identity.rank()), draft);
        } catch (FileAlreadyExistsException e) {
            throw new TransportException("rank " + identity.rank() + " has already joined the job in " + directory, e);
        } finally {
            Files.delete(draft);
        }
        long startNs = System.nanoTime();
        List<Card> cards = new ArrayList<>();
        while (cards.size() < identity.size()) {
            if (Files.exists(cardOf(cards.size()))) {
                cards.add(Card.decode(Files.readAllBytes(cardOf(cards.size())), cards.size(), identity.size()));
            } else if (Files.exists(apologyOf(cards.size()))) {
                throw new TransportException(Files.readString(apologyOf(cards.size())));
            } else if (Thread.currentThread().isInterrupted()) {
                throw new TransportException("interrupted while waiting for ranks " + missing() + " to join");
            } else if (System.nanoTime() - startNs > timeout.toNanos()) {
                throw new TransportException("ranks " + missing() + " did not join within " + timeout.toMillis()
                        + " ms. Start them, or raise transom.join.timeout");
            } else {
                LockSupport.parkNanos(POLL_NS);
            }
        }
        return cards;
    }

    /** Spares the others the timeout, when this rank cannot come. */
    void apologise(String reason) throws IOException {
        Path draft = Files.writeString(directory.resolve("draft-apology-" + identity.rank()), reason);
        Files.move(draft, apologyOf(identity.rank()));
    }

    /** Whether this rank has left its card. */
    boolean hasArrived() {
        return Files.exists(cardOf(identity.rank()));
    }

    private List<Integer> missing() {
        return IntStream.range(0, identity.size())
                .filter(rank -> !Files.exists(cardOf(rank)))
                .limit(MOST_RANKS_NAMED)
                .boxed()
                .toList();
    }

    private Path cardOf(int rank) {
        return directory.resolve("card-" + rank);
    }

    private Path apologyOf(int rank) {
        return directory.resolve("apology-" + rank);
    }
}
