package dev.transom.transport.join;

import dev.transom.transport.seal.Secret;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;

/** One rank's part in the meeting of a job. For one thread, which calls {@link #gather} and then {@link #exchange}. */
interface Rendezvous extends Closeable {
    /** The cards of all ranks, and a secret that serves this one run of the job. */
    record Roster(List<Card> cards, Secret secret) {}

    /** Returns an address of this host that reaches the other hosts, or nothing if there are none. */
    Optional<InetAddress> gather() throws IOException;

    /** Waits for the cards of all ranks. */
    Roster exchange(Card own) throws IOException;

    /** Spares the others the timeout, when this rank cannot come. */
    void apologise(String reason) throws IOException;
}
