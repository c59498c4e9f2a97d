package dev.transom;

import dev.transom.transport.Membership;
import dev.transom.transport.host.Departure;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The members of a communicator or window, and what is known of their fate. Thread-safe. */
final class Group {
    /**
     * A rank may finish a collective and fail at once. The others then have all that they need of it, and get this long
     * to finish too.
     */
    private static final long GRACE_NS = 250_000_000;

    private record Census(
            int version,
            @Nullable Departure firstFailure,
            @Nullable Departure lastOfTheOthers) {}

    final Rank rank;
    final int self;
    final int size;

    /** The steps in which every member can hear from every other, when step k spans a distance of 2^k. */
    final int rounds;

    private final int[] worldRanks;
    private final Membership membership;
    private Census census = new Census(0, null, null);

    Group(Rank rank, int[] worldRanks) {
        this.rank = rank;
        this.worldRanks = worldRanks;
        membership = rank.engine.membership();
        size = worldRanks.length;
        rounds = rounds(size);
        self = memberOf(rank.worldRank());
    }

    static int rounds(int size) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(size - 1);
    }

    /** These members, in this order. */
    Group select(int[] members) {
        return new Group(rank, Arrays.stream(members).map(this::worldRank).toArray());
    }

    int worldRank(int member) {
        return worldRanks[member];
    }

    /** Negative for a stranger. Takes linear time, so it is for creation and failure alone. */
    int memberOf(int worldRank) {
        int member = size - 1;
        while (member >= 0 && worldRanks[member] != worldRank) {
            member--;
        }
        return member;
    }

    /** The member {@code distance} places after this one, round the ring. */
    int at(int distance) {
        return Math.floorMod(self + distance, size);
    }

    int requireMember(int member) {
        if (member < 0 || member >= size) {
            throw noSuchMember(member, size);
        }
        return member;
    }

    static IllegalArgumentException noSuchMember(int member, int size) {
        return new IllegalArgumentException(
                "there is no rank " + member + ": the " + size + " ranks are 0 to " + (size - 1));
    }

    @Nullable
    Departure departureOf(int member) {
        return membership.departureOf(worldRanks[member]);
    }

    boolean hasFailed(int member) {
        return membership.hasFailed(worldRanks[member]);
    }

    @Nullable
    Departure firstFailure() {
        return census().firstFailure;
    }

    /** Whom the others should blame if this rank's close ends a wait of theirs: they may not have heard of a failure. */
    int culprit() {
        Departure first = firstFailure();
        return first != null ? first.culprit() : rank.worldRank();
    }

    /** Set once there are other members and none of them is left. */
    @Nullable
    Departure lastOfTheOthers() {
        return census().lastOfTheOthers;
    }

    /** Why a collective that has begun, and now waits for {@code member}, must give up. */
    @Nullable
    PeerFailedException hindrance(int member) {
        Departure first = firstFailure();
        if (first == null) {
            return null;
        }
        boolean hopeless = hasFailed(member) || rank.engine.seat().network().nanoTime() - first.noticedNs() > GRACE_NS;
        return hopeless ? Rank.peerFailed(first) : null;
    }

    /** For a collective that {@code worldRank} will never join, having closed {@code what}. */
    PeerFailedException desertion(int worldRank, String what) {
        // It may have closed because of a failure, which it has then published, and which is the one to name.
        rank.runLocked(membership::catchUp);
        Departure first = firstFailure();
        return first != null
                ? Rank.peerFailed(first)
                : new PeerFailedException(
                        worldRank, "rank " + worldRank + " has closed the " + what + ", left the job or failed");
    }

    private Census census() {
        Census known = census;
        int version = membership.version();
        if (known.version == version) {
            return known;
        }
        Departure first = null;
        Departure last = null;
        boolean othersRemain = false;
        for (int member = 0; member < size; member++) {
            Departure departure = departureOf(member);
            if (departure != null
                    && departure.failed()
                    && (first == null || departure.noticedNs() - first.noticedNs() < 0)) {
                first = departure;
            }
            if (member != self) {
                othersRemain |= departure == null;
                last = departure;
            }
        }
        known = new Census(version, first, othersRemain ? null : last);
        census = known;
        return known;
    }
}
