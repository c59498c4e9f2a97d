package dev.transom;

import static dev.transom.SimulatedWindow.LOCKED_WORD;

import dev.transom.SimulatedWindow.Member;
import java.time.Duration;

/** Takes random locks, and checks that they exclude, hand their data on and warn of a lost holder. */
final class SimulatedLocks {
    private final SimulatedOrigin origin;
    private final SimulatedTransfers transfers;
    private final SimulatedRank rank;
    private final Window window;
    private final Member[] members;

    SimulatedLocks(SimulatedOrigin origin, SimulatedTransfers transfers) {
        this.origin = origin;
        this.transfers = transfers;
        rank = origin.rank;
        window = origin.window;
        members = origin.model.members;
    }

    void lockOne(int target) {
        boolean exclusive = rank.random.nextInt(3) > 0;
        if (!acquire(target, exclusive ? LockMode.EXCLUSIVE : LockMode.SHARED)) {
            rank.simulation.count("tryLock that timed out");
            return;
        }
        onAcquired(target, exclusive);
        rank.step(5);
        long word = readLockedWord(target);
        if (rank.random.nextBoolean()) {
            transfers.several(target);
        }
        Member member = members[target];
        if (exclusive) {
            member.lockedWord = word + 1;
            member.lockedWordWriter = origin.self;
            window.putLong(target, LOCKED_WORD, word + 1);
            rank.step(3);
            member.exclusiveHolder = -1;
        }
        member.sharedHolders.clear(origin.self);
        origin.completing("unlock", flushed -> flushed == target, () -> window.unlock(target));
    }

    void lockAll() {
        window.lockAll();
        for (int target = 0; target < members.length; target++) {
            onAcquired(target, false);
        }
        int target = rank.random.nextInt(members.length);
        readLockedWord(target);
        transfers.several(target);
        for (Member member : members) {
            member.sharedHolders.clear(origin.self);
        }
        origin.completing("unlockAll", any -> true, window::unlockAll);
    }

    private boolean acquire(int target, LockMode mode) {
        while (true) {
            try {
                if (rank.random.nextInt(4) == 0) {
                    return window.tryLock(target, mode, Duration.ofNanos(rank.simulation.job.skewed(5_000_000) - 1));
                }
                window.lock(target, mode);
                return true;
            } catch (PeerFailedException e) {
                if (!String.valueOf(e.getMessage()).contains("half written")) {
                    throw e;
                }
                rank.requireCause(e);
                rank.simulation.count("warnings of a lost lock holder");
                members[target].warned.set(origin.self);
            }
        }
    }

    private void onAcquired(int target, boolean exclusive) {
        rank.requireAlive();
        Member member = members[target];
        if (member.exclusiveHolder >= 0 && !rank.member(target).isDead()) {
            rank.require(isLost(member.exclusiveHolder), "a lock was granted while another rank held it exclusively");
            rank.require(member.warned.get(origin.self), "a lost holder's lock was granted with no warning");
        }
        if (exclusive) {
            rank.require(
                    rank.member(target).isDead()
                            || member.sharedHolders.stream().allMatch(this::isLost),
                    "an exclusive lock was granted while another rank shared it");
            member.exclusiveHolder = origin.self;
            member.warned.clear();
        } else {
            member.sharedHolders.set(origin.self);
        }
    }

    private long readLockedWord(int target) {
        long word = window.getLong(target, LOCKED_WORD);
        rank.requireAlive();
        Member member = members[target];
        boolean inDoubt = member.lockedWordWriter >= 0
                && (rank.member(member.lockedWordWriter).isDead() || origin.model.isImpaired(rank, target));
        rank.require(
                word == member.lockedWord || (inDoubt && word == member.lockedWord - 1),
                "a holder did not see what the one before it wrote");
        member.lockedWord = word;
        return word;
    }

    private boolean isLost(int holder) {
        return rank.member(holder).isDead() || members[holder].closing;
    }
}
