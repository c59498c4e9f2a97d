package dev.transom.transport.join;

import dev.transom.transport.RankDirectory;
import dev.transom.transport.Seat;
import dev.transom.transport.TransportException;
import dev.transom.transport.aeron.AeronNetwork;
import dev.transom.transport.aeron.Listener;
import dev.transom.transport.host.Host;
import dev.transom.transport.host.MappedFiles;
import dev.transom.transport.host.ProcessId;
import dev.transom.transport.seal.Seals;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.CloseHelper;

/** Takes a process from its identity to its seat in the job. */
public final class Joining {
    private Joining() {}

    /** Readies the owner-only {@code directory} of a job that is about to start on this host. */
    public static void prepare(Path directory) throws IOException {
        Secrets.ensureIn(directory);
    }

    /** Whether a process has come to {@code directory} to join as this rank, be it waiting, running or gone by now. */
    public static boolean hasArrived(Path directory, Identity identity) {
        return FileRendezvous.hasArrived(directory, identity.rank());
    }

    /** Waits until every rank has come. Throws {@link TransportException} with the cause if that fails. */
    public static Seat join(Identity identity, JoinSettings settings) {
        Rendezvous rendezvous = null;
        Host host = null;
        Listener listener = null;
        try {
            rendezvous = rendezvous(identity, settings.cluster(), Deadline.after(settings.joinTimeout()));
            Optional<InetAddress> routed = rendezvous.gather();
            long nonce = ThreadLocalRandom.current().nextLong();
            host = Host.create(
                    identity.rank(), settings.directory(), settings.annexBytes(), nonce, settings.background());
            listener = listen(identity, settings, routed);
            Card own = new Card(
                    identity.size(),
                    ProcessId.MACHINE,
                    hostId(identity, settings),
                    ProcessId.CURRENT,
                    host.directoryOf(identity.rank()),
                    nonce,
                    listener.address(),
                    routed.isPresent()
                            ? settings.cluster().encryptsBetweenHosts()
                            : settings.cluster().encryptsOnLoopback());
            return seat(identity.rank(), settings, rendezvous.exchange(own), host, listener);
        } catch (IOException | RuntimeException e) {
            CloseHelper.quietCloseAll(listener, host);
            boolean selfExplanatory = e instanceof TransportException || e.getClass() == IOException.class;
            String cause = selfExplanatory ? String.valueOf(e.getMessage()) : e.toString();
            // A cause that came from another rank already says whose it is.
            TransportException failure = new TransportException(
                    cause.matches("(?s)rank \\d+ could not join: .*")
                            ? cause
                            : "rank " + identity.rank() + " could not join: " + cause,
                    e);
            if (rendezvous != null) {
                try {
                    rendezvous.apologise(String.valueOf(failure.getMessage()));
                } catch (IOException | TransportException unsaid) {
                    failure.addSuppressed(unsaid);
                }
            }
            throw failure;
        } finally {
            CloseHelper.quietClose(rendezvous);
        }
    }

    private static Rendezvous rendezvous(Identity identity, ClusterSettings cluster, Deadline deadline)
            throws IOException {
        if (identity.size() == 1) {
            return new Alone();
        } else if (identity.jobDirectory() != null) {
            return new FileRendezvous(identity.jobDirectory(), identity, deadline);
        }
        Venue venue = cluster.coordinator();
        if (venue == null) {
            if (identity.job().isEmpty()) {
                throw new TransportException("nothing says where to meet the other ranks. Set TRANSOM_COORDINATOR to"
                        + " the host of rank 0, or, on hosts that share a home directory, " + Identity.JOB
                        + " to a name for this job");
            }
            venue = new NoticeBoard(identity.job(), cluster);
        }
        Secrets.Found found = Secrets.find(cluster);
        return identity.rank() == 0
                ? new Coordinator(identity, venue, found.secret(), deadline)
                : new Guest(identity, venue, found, deadline);
    }

    private static Listener listen(Identity identity, JoinSettings settings, Optional<InetAddress> routed)
            throws IOException {
        Ports.Binder<Listener> binder = local -> Listener.bind(
                local, settings.socketBufferBytes(), identity.size(), MappedFiles.freeBytes(settings.directory()));
        ClusterSettings cluster = settings.cluster();
        return routed.isEmpty()
                ? Ports.ANY.bind(InetAddress.getLoopbackAddress(), binder)
                : cluster.ports().bind(cluster.interfaces().choose(routed.get()), binder);
    }

    /**
     * Containers on one kernel may or may not share their memory directory; its device and inode tell. They also need
     * one loopback for their doorbells.
     */
    private static long hostId(Identity identity, JoinSettings settings) throws IOException {
        Path directory = settings.directory().toAbsolutePath();
        Object inode = Files.getAttribute(directory, "fileKey");
        long place = ProcessId.hash(directory.toString().concat(String.valueOf(inode)));
        return (ProcessId.NETWORK ^ place) + identity.rank() % settings.simulatedHosts();
    }

    private static Seat seat(int self, JoinSettings settings, Rendezvous.Roster roster, Host host, Listener listener)
            throws IOException {
        List<Card> cards = roster.cards();
        long[] hostIds = new long[cards.size()];
        int ranksOnMachine = 0;
        for (int rank = 0; rank < cards.size(); rank++) {
            Card card = cards.get(rank);
            card.requireFits(rank, cards.getFirst());
            hostIds[rank] = card.hostId();
            if (card.machineId() == ProcessId.MACHINE) {
                ranksOnMachine++;
                host.watch(rank, card.process());
            }
        }
        RankDirectory directory = new RankDirectory(hostIds);
        for (int mate : directory.ranksOn(directory.hostOf(self))) {
            if (mate != self) {
                host.admit(mate, cards.get(mate).directory(), cards.get(mate).nonce());
            }
        }
        AeronNetwork network = new AeronNetwork(
                self,
                (int) cards.getFirst().nonce(),
                cards.stream().map(Card::address).toList(),
                listener,
                new Seals(roster.secret(), self, cards.size(), cards.get(self).encrypts()),
                host.doorbell(),
                host.directoryOf(self),
                settings.tap());
        return new Seat(
                self,
                directory,
                network,
                host,
                ranksOnMachine > Runtime.getRuntime().availableProcessors(),
                settings.background(),
                settings.failureTimeout(),
                settings.firstSequence());
    }
}
