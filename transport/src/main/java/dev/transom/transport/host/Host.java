package dev.transom.transport.host;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.agrona.CloseHelper;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A rank's view of the ranks that it shares memory with, itself included. Thread-safe once the job has met. */
public final class Host implements AutoCloseable {
    private static final String PAGE_FILE = "page";

    private record Mate(
            int rank,
            RankPage page,
            Path directory,
            @Nullable InetSocketAddress doorbell) {}

    private final @Nullable ScratchDirectory directory;
    private final @Nullable Doorbell doorbell;
    private final RankPage ownPage;
    private final LiveCounters counters;
    private final Int2ObjectHashMap<Mate> mateByRank = new Int2ObjectHashMap<>();
    private final List<Mate> mates = new ArrayList<>();
    private final Int2ObjectHashMap<ProcessId> processByRank = new Int2ObjectHashMap<>();

    private Host(
            MemorySegment page,
            LiveCounters counters,
            @Nullable ScratchDirectory directory,
            @Nullable Doorbell doorbell) {
        this.counters = counters;
        this.directory = directory;
        this.doorbell = doorbell;
        ownPage = new RankPage(page);
    }

    /** A host with no files or sockets, which no other rank can share. */
    public static Host isolated(int rank, long annexBytes) {
        Host host = new Host(
                Arena.ofAuto().allocate(RankPage.BYTES + annexBytes, Long.BYTES), LiveCounters.unseen(), null, null);
        host.add(new Mate(rank, host.ownPage, Path.of(""), null));
        return host;
    }

    /** Makes this rank's directory in {@code parent}, with a page that holds {@code nonce}. */
    public static Host create(int rank, Path parent, long annexBytes, long nonce, boolean promisesBeats)
            throws IOException {
        ScratchDirectory directory = ScratchDirectory.create(parent);
        Doorbell doorbell = null;
        try {
            doorbell = new Doorbell();
            MappedFiles.fillWithZeros(directory.path().resolve(PAGE_FILE), 0, RankPage.BYTES + annexBytes);
            Host host = new Host(
                    mapPage(directory.path(), annexBytes),
                    LiveCounters.createIn(directory.path()),
                    directory,
                    doorbell);
            host.ownPage.initialise(nonce, promisesBeats, doorbell.port());
            host.add(rank, host.ownPage, directory.path());
            return host;
        } catch (IOException | RuntimeException e) {
            CloseHelper.quietCloseAll(doorbell, directory);
            throw e;
        }
    }

    /** Maps the page of another rank. Reading its nonce there proves that the memory is shared. */
    public void admit(int rank, Path itsDirectory, long nonce) throws IOException {
        RankPage page = new RankPage(mapPage(itsDirectory, ownPage.annex().byteSize()));
        if (page.nonce() != nonce) {
            throw new IOException(itsDirectory + " belongs to another rank");
        }
        add(rank, page, itsDirectory);
    }

    /** Records the process of a rank on this machine, whether or not it shares memory. */
    public void watch(int rank, ProcessId process) {
        processByRank.put(rank, process);
    }

    public LiveCounters counters() {
        return counters;
    }

    public RankPage ownPage() {
        return ownPage;
    }

    /** Null unless {@code rank} shares memory with this one. */
    public @Nullable RankPage pageOf(int rank) {
        Mate mate = mateByRank.get(rank);
        return mate == null ? null : mate.page;
    }

    /** The private directory of a rank that shares memory with this one. */
    public Path directoryOf(int rank) {
        return requireNonNull(mateByRank.get(rank)).directory;
    }

    public Doorbell doorbell() {
        return requireNonNull(doorbell);
    }

    public boolean hasProcessEnded(int rank) {
        ProcessId process = processByRank.get(rank);
        return process != null && process.hasEnded();
    }

    /** See {@link ProcessId#cpuTicks}. */
    public long cpuTicksOf(int rank) {
        ProcessId process = processByRank.get(rank);
        return process == null ? 0 : process.cpuTicks();
    }

    /** Wakes {@code rank} if it shares memory with this one and has asked to be woken. */
    public void ring(int rank) {
        Mate mate = mateByRank.get(rank);
        if (mate != null && mate.page.disarmDoorbell() && doorbell != null && mate.doorbell != null) {
            doorbell.ring(mate.doorbell);
        }
    }

    /** If the rank is on this host, tells every rank here of its end. */
    public void publish(Departure departure) {
        RankPage page = pageOf(departure.rank());
        if (page != null && page.post(departure)) {
            for (Mate mate : mates) {
                mate.page.announceNews();
                ring(mate.rank);
            }
        }
    }

    /** All that has been published here, oldest first. */
    public List<Departure> departures() {
        List<Departure> departures = new ArrayList<>();
        for (Mate mate : mates) {
            Departure departure = mate.page.departure(mate.rank);
            if (departure != null) {
                departures.add(departure);
            }
        }
        departures.sort(Comparator.comparingLong(Departure::noticedNs));
        return departures;
    }

    @Override
    public void close() {
        CloseHelper.closeAll(doorbell, directory);
    }

    /** Left to the collector to unmap, so that a thread that outlives its rank reads stale state and does not crash. */
    private static MemorySegment mapPage(Path directory, long annexBytes) throws IOException {
        return MappedFiles.map(directory.resolve(PAGE_FILE), 0, RankPage.BYTES + annexBytes, true, Arena.ofAuto());
    }

    private void add(int rank, RankPage page, Path itsDirectory) {
        add(new Mate(rank, page, itsDirectory, Doorbell.addressOf(page.doorbellPort())));
    }

    private void add(Mate mate) {
        mates.add(mate);
        mateByRank.put(mate.rank, mate);
    }
}
