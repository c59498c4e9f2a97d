package dev.transom;

import dev.transom.transport.Condition;
import dev.transom.transport.Waiting;
import dev.transom.transport.host.Departure;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * Lets the survivors of a communicator agree on a new one. For one call on one thread.
 *
 * <p>Each rank first tells all others where its new control memory is, and proposes those that it hears from. Then the
 * ranks speak in order: each adopts the proposal of the highest rank below it that it hears, and passes that on. The
 * lowest rank that survives is heard by all above it, and since failure is final, nobody can be told otherwise.
 */
final class Shrink implements Condition {
    private static final long ID = 0;
    private static final long HAS_PROPOSED = 8;
    private static final long PROPOSAL = 16;

    /** In place of an id, from a member that never got the communicator. */
    private static final long ABSENT = -1;

    private final Control control;
    private final Group group;
    private final Rank rank;
    private long awaitedWord;

    Shrink(Control control) {
        this.control = control;
        group = control.group;
        rank = group.rank;
    }

    /** What it needs of a communicator's control memory, after the {@link Mailbox}. */
    static long bytes(int members) {
        return members * slotBytes(members);
    }

    /** The new communicator's collectives go through messages: mapping memory could fail on some ranks and not others. */
    @SuppressWarnings("MustBeClosedChecker") // The territory owns the arena.
    Territory run() {
        Mappings mappings = new Mappings();
        WindowMemory memory = Control.memoryOver(
                mappings.arena.allocate(RankCommunicator.controlBytes(group.size), Control.LOCK_BYTES), rank);
        int id = rank.locked(() -> {
            rank.engine.startNetwork();
            int reserved = rank.exposures.reserve();
            rank.exposures.put(reserved, new Exposure(memory, false));
            return reserved;
        });
        int[] members;
        try {
            members = agree(introduce(id)).stream().toArray();
        } catch (TransomException e) {
            rank.runLocked(() -> rank.exposures.release(id));
            mappings.close();
            throw e;
        }
        Group survivors = group.select(members);
        return rank.locked(() -> {
            Route[] routes = new Route[members.length];
            Arrays.setAll(routes, i -> {
                int itsId = (int) control.read(slot(members[i]) + ID) - 1;
                return Route.toControl(survivors, i, itsId, i == survivors.self ? memory : null);
            });
            return new Territory(id, mappings, new Control(survivors, routes), new Route[0], false);
        });
    }

    /** For a rank that could not finish making the communicator. Nobody would wait for one that has failed. */
    void excuse() {
        if (!group.hasFailed(group.self)) {
            tellAll(ABSENT);
        }
    }

    @Override
    public boolean isMet(long member) {
        return group.departureOf((int) member) != null || control.read(slot((int) member) + awaitedWord) != 0;
    }

    @Override
    public String describe(long member) {
        return "rank " + member + " to call shrink";
    }

    private BitSet introduce(int id) {
        tellAll(id + 1L);
        BitSet present = new BitSet();
        for (int member = 0; member < group.size; member++) {
            present.set(member, hears(member, ID));
            if (control.read(slot(member) + ID) == ABSENT) {
                throw new TransomException("a failure kept rank " + member + " from getting this communicator."
                        + " Shrink the one that it was made from");
            }
        }
        IntStream.range(0, group.size).filter(group::hasFailed).forEach(present::clear);
        return present;
    }

    private void tellAll(long id) {
        control.publishToAll(slot(group.self) + ID, id);
    }

    private BitSet agree(BitSet own) {
        long[] words = Arrays.copyOf(own.toLongArray(), proposalWords(group.size));
        MemorySegment proposal = MemorySegment.ofArray(words);
        for (int lower = 0; lower < group.self; lower++) {
            if (hears(lower, HAS_PROPOSED)) {
                control.own.get(slot(lower) + PROPOSAL, proposal, 0, proposal.byteSize());
            }
        }
        // To a rank that has failed all the others look failed, and it could still say so through shared memory.
        Departure expelled = rank.failureOf(rank.worldRank());
        if (expelled != null) {
            throw Rank.peerFailed(expelled);
        } else if (!BitSet.valueOf(words).get(group.self)) {
            throw new PeerFailedException(rank.worldRank(), "the other ranks have given this one up");
        }
        for (int higher = group.self + 1; higher < group.size; higher++) {
            control.put(higher, slot(group.self) + PROPOSAL, proposal, 0, proposal.byteSize());
            control.publish(higher, slot(group.self) + HAS_PROPOSED, 1);
        }
        return BitSet.valueOf(words);
    }

    /** Waits until the member has spoken or is gone. */
    private boolean hears(int member, long word) {
        awaitedWord = word;
        rank.await(this, member, Waiting.FOREVER, false);
        return control.read(slot(member) + word) != 0;
    }

    private long slot(int member) {
        return Mailbox.bytes(group.size) + member * slotBytes(group.size);
    }

    private static long slotBytes(int members) {
        return PROPOSAL + (long) proposalWords(members) * Long.BYTES;
    }

    private static int proposalWords(int members) {
        return Math.ceilDiv(members, Long.SIZE);
    }
}
