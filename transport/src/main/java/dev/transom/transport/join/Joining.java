package dev.transom.transport.join;

import dev.transom.transport.RankDirectory;
import dev.transom.transport.Seat;
import dev.transom.transport.TransportException;
import dev.transom.transport.aeron.AeronNetwork;
import dev.transom.transport.aeron.Listener;
import dev.transom.transport.host.Host;
import dev.transom.transport.host.MappedFiles;
import dev.transom.transport.host.ProcessId;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.agrona.CloseHelper;

/** Takes a process from its identity to its seat in the job. */
public final class Joining {
    private Joining() {}

    /** Whether a process has come to {@code directory} to join as this rank, be it waiting, running or gone by now. */
    public static boolean hasArrived(Path directory, Identity identity) {
        return new FileRendezvous(directory, identity).hasArrived();
    }

    /** Waits until every rank has come. Throws {@link TransportException} with the cause if that fails. */
    public static Seat join(Identity identity, JoinSettings settings) {
        Path jobDirectory = identity.jobDirectory();
        FileRendezvous rendezvous = jobDirectory == null ? null : new FileRendezvous(jobDirectory, identity);
        Host host = null;
        Listener listener = null;
        try {
            long nonce = ThreadLocalRandom.current().nextLong();
            host = Host.create(
                    identity.rank(), settings.directory(), settings.annexBytes(), nonce, settings.background());
            listener = Listener.bind(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), 0),
                    settings.socketBufferBytes(),
                    identity.size(),
                    MappedFiles.freeBytes(settings.directory()));
            Card own = new Card(
                    identity.size(),
                    ProcessId.MACHINE,
                    hostId(identity, settings),
                    ProcessId.CURRENT,
                    host.directoryOf(identity.rank()),
                    nonce,
                    listener.address());
            List<Card> cards = rendezvous == null ? List.of(own) : rendezvous.exchange(own, settings.joinTimeout());
            return seat(identity.rank(), settings, cards, host, listener);
        } catch (IOException | RuntimeException e) {
            CloseHelper.quietCloseAll(listener, host);
            TransportException failure = new TransportException(
                    "rank " + identity.rank() + " could not join: "
                            + (e instanceof TransportException ? e.getMessage() : e.toString()),
                    e);
            if (rendezvous != null) {
                try {
                    rendezvous.apologise(String.valueOf(failure.getMessage()));
                } catch (IOException unsaid) {
                    failure.addSuppressed(unsaid);
                }
            }
            throw failure;
        }
    }

    /** Containers on one kernel may or may not share their memory directory; its device and inode tell. */
    private static long hostId(Identity identity, JoinSettings settings) throws IOException {
        Path directory = settings.directory().toAbsolutePath();
        Object inode = Files.getAttribute(directory, "fileKey");
        long place = ProcessId.hash(directory.toString().concat(String.valueOf(inode)));
        return (ProcessId.MACHINE ^ place) + identity.rank() % settings.simulatedHosts();
    }

    private static Seat seat(int self, JoinSettings settings, List<Card> cards, Host host, Listener listener)
            throws IOException {
        long[] hostIds = new long[cards.size()];
        int ranksOnMachine = 0;
        for (int rank = 0; rank < cards.size(); rank++) {
            Card card = cards.get(rank);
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
