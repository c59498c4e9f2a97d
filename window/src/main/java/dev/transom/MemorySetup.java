package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.Creation.Card;
import dev.transom.transport.host.Host;
import dev.transom.transport.host.MappedFiles;
import dev.transom.transport.host.ProcessId;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.BitUtil;
import org.jspecify.annotations.Nullable;

/**
 * Gets the memory for a new window or communicator, and so chooses the path to each member. For one call on one thread.
 *
 * <p>The members of one host share one file, in which each has its control memory, stripe locks and data. The file
 * loses its name as soon as all have mapped it, so it lives exactly as long as somebody uses it.
 */
final class MemorySetup {
    private static final System.Logger LOG = System.getLogger("dev.transom");
    private static final long PAGE_BYTES = 4096;
    private static final int MAX_STRIPE_LOCKS = 32;

    private final Rank rank;
    private final Host host;
    private final Offer offer;
    private final Mappings mappings;
    private final List<Path> files = new ArrayList<>();

    MemorySetup(Rank rank, Offer offer, Mappings mappings) {
        this.rank = rank;
        this.offer = offer;
        this.mappings = mappings;
        host = rank.engine.seat().host();
    }

    /** Leaves a link to the user's file for the ranks of this host, and returns an id by which they can check it. */
    long offerFile(int id) throws IOException {
        Path file = requireNonNull(offer.file()).toRealPath();
        files.add(Files.createSymbolicLink(linkOf(rank.worldRank(), id), file));
        return fileId(file);
    }

    Territory build(Group group, Card[] cards) throws IOException {
        if (offer.call() == Call.MAP_WINDOW) {
            requireOwnBytes(group, cards);
        }
        int[] mates = IntStream.range(0, group.size)
                .filter(member ->
                        member == group.self || (offer.isShareable() && host.pageOf(group.worldRank(member)) != null))
                .toArray();
        long controlBytes = offer.call().makesWindow()
                ? BitUtil.align(Control.LOCK_BYTES + WindowWords.bytes(group.size), Control.LOCK_BYTES)
                : RankCommunicator.controlBytes(group.size);
        long headerBytes = BitUtil.align(controlBytes + MAX_STRIPE_LOCKS * StripeLocks.LOCK_BYTES, PAGE_BYTES);
        long[] starts = new long[mates.length + 1];
        int ownIndex = 0;
        for (int i = 0; i < mates.length; i++) {
            long dataBytes = offer.call() == Call.ALLOCATE_WINDOW ? cards[mates[i]].bytes() : 0;
            starts[i + 1] = starts[i] + headerBytes + BitUtil.align(dataBytes, PAGE_BYTES);
            ownIndex = mates[i] == group.self ? i : ownIndex;
        }
        MemorySegment all = mates.length == 1 ? allocate(starts[1]) : share(group, mates, cards, starts, ownIndex);
        // A communicator takes its locks under the engine's, as its close does.
        if (mates.length > 1 && offer.call().makesWindow()) {
            mappings.rescueLocksOf(
                    sharedFile(group, mates, cards),
                    all.byteSize(),
                    again -> Arrays.stream(starts, 0, mates.length)
                            .mapToObj(again::asSlice)
                            .flatMap(part ->
                                    Stream.of(Control.memoryOver(part, rank).locks, dataLocks(part, controlBytes)))
                            .toList());
        }
        @Nullable WindowMemory[] controls = new WindowMemory[group.size];
        @Nullable WindowMemory[] data = new WindowMemory[group.size];
        for (int i = 0; i < mates.length; i++) {
            int member = mates[i];
            controls[member] = Control.memoryOver(all.asSlice(starts[i], controlBytes), rank);
            StripeLocks locks = dataLocks(all.asSlice(starts[i]), controlBytes);
            Card card = cards[member];
            data[member] = switch (offer.call()) {
                case ALLOCATE_WINDOW -> new WindowMemory(all.asSlice(starts[i] + headerBytes, card.bytes()), locks);
                case MAP_WINDOW -> new WindowMemory(mapFile(group.worldRank(member), card), locks);
                case CREATE_WINDOW -> new WindowMemory(requireNonNull(offer.borrowed()), StripeLocks.BORROWED);
                default -> null;
            };
        }
        return rank.locked(() -> expose(group, cards, controls, data));
    }

    void unlinkFiles() {
        for (Path file : files) {
            try {
                Files.deleteIfExists(file);
            } catch (IOException e) {
                LOG.log(Level.WARNING, "Could not delete " + file + ", which stays until its rank ends", e);
            }
        }
    }

    private Territory expose(
            Group group, Card[] cards, @Nullable WindowMemory[] controls, @Nullable WindowMemory[] data) {
        int id = cards[group.self].id();
        Route[] controlRoutes = new Route[group.size];
        Route[] dataRoutes = new Route[offer.call().makesWindow() ? group.size : 0];
        for (int member = 0; member < group.size; member++) {
            controlRoutes[member] = Route.toControl(group, member, cards[member].id(), controls[member]);
        }
        for (int member = 0; member < dataRoutes.length; member++) {
            Card card = cards[member];
            WindowMemory memory = data[member];
            boolean readOnly = member == group.self ? memory != null && memory.segment.isReadOnly() : card.readOnly();
            long size = offer.call() == Call.CREATE_DYNAMIC_WINDOW ? Long.MAX_VALUE : card.bytes();
            dataRoutes[member] = new Route(group, member, card.id() + 1, size, readOnly, memory);
        }
        Control control = new Control(group, controlRoutes);
        Exposure controlExposure = new Exposure(control.own, false);
        rank.exposures.put(id, controlExposure);
        if (offer.call().makesWindow()) {
            controlExposure.lockTable = new LockTable(control, control.own);
            rank.exposures.put(id + 1, new Exposure(data[group.self], offer.isReadOnly()));
        }
        return new Territory(
                id, mappings, control, dataRoutes, Arrays.stream(cards).anyMatch(Card::crowded));
    }

    private StripeLocks dataLocks(MemorySegment part, long controlBytes) {
        MemorySegment words = part.asSlice(controlBytes, MAX_STRIPE_LOCKS * StripeLocks.LOCK_BYTES);
        return new StripeLocks(words, rank.worldRank(), rank.dataWatch);
    }

    private Path sharedFile(Group group, int[] mates, Card[] cards) {
        return host.directoryOf(group.worldRank(mates[0])).resolve("window-" + cards[mates[0]].id());
    }

    /** Memory that no other rank maps need not take room in the shared directory. */
    private MemorySegment allocate(long bytes) throws IOException {
        try {
            return mappings.arena.allocate(bytes, PAGE_BYTES);
        } catch (OutOfMemoryError e) {
            throw new IOException("there is not enough memory for a window of " + offer.bytes() + " bytes", e);
        }
    }

    private MemorySegment share(Group group, int[] mates, Card[] cards, long[] starts, int ownIndex)
            throws IOException {
        Path file = sharedFile(group, mates, cards);
        long totalBytes = starts[starts.length - 1];
        files.add(file);
        try {
            MappedFiles.fillWithZeros(file, starts[ownIndex], starts[ownIndex + 1] - starts[ownIndex]);
            // The last member may not have come this far, and the file must have its full length to be mapped.
            MappedFiles.fillWithZeros(file, totalBytes - 1, 1);
            return MappedFiles.map(file, 0, totalBytes, true, mappings.arena);
        } catch (IOException e) {
            // The file is the whole host's, so the size that is too large may be another rank's.
            int largest = Arrays.stream(mates)
                    .boxed()
                    .max(Comparator.comparingLong(member -> cards[member].bytes()))
                    .orElseThrow();
            String other = cards[largest].bytes() > offer.bytes()
                    ? ", beside the " + cards[largest].bytes() + " bytes of rank " + largest
                    : "";
            throw new IOException(
                    "no shared memory for a window of " + offer.bytes() + " bytes" + other + ": " + e.getMessage(), e);
        }
    }

    /** Each rank's part has locks of its own. */
    private void requireOwnBytes(Group group, Card[] cards) {
        Card own = cards[group.self];
        for (int member = 0; member < group.size && !own.readOnly(); member++) {
            Card other = cards[member];
            if (member != group.self
                    && !other.readOnly()
                    && other.fileId() == own.fileId()
                    && Ranges.overlap(
                            new long[] {own.position(), other.position()}, new long[] {own.bytes(), other.bytes()})) {
                throw new IllegalArgumentException("ranks " + group.self + " and " + member + " map the same bytes of "
                        + offer.file() + " for writing, which would lose atomic updates. Give each its own position");
            }
        }
    }

    private MemorySegment mapFile(int worldRank, Card card) throws IOException {
        Path file = linkOf(worldRank, card.id()).toRealPath();
        if (fileId(file) != card.fileId()) {
            throw new IOException(file + " is not the same file here as on rank " + worldRank);
        }
        // An empty part may lie beyond the end of the file.
        return MappedFiles.map(
                file, card.bytes() == 0 ? 0 : card.position(), card.bytes(), !card.readOnly(), mappings.arena);
    }

    private Path linkOf(int worldRank, int id) {
        return host.directoryOf(worldRank).resolve("file-" + id);
    }

    /** Machines from one image give different files the same key. */
    private static long fileId(Path file) throws IOException {
        return ProcessId.MACHINE ^ ProcessId.hash(String.valueOf(Files.getAttribute(file, "fileKey")));
    }
}
