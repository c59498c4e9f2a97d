package dev.transom;

import dev.transom.transport.Condition;
import dev.transom.transport.Membership;
import dev.transom.transport.Waiting;
import dev.transom.transport.host.Departure;
import dev.transom.transport.host.Uninterrupted;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The two ways in which a rank ends. Neither can be interrupted. For one call on one thread. */
final class Leaving {
    /** The last goodbye can be lost, and so can the answer to it, so the wait for it must be bounded. */
    private static final long LAST_WORDS_NS = 1_000_000_000;

    private final Rank rank;
    private final Membership membership;

    Leaving(Rank rank) {
        this.rank = rank;
        membership = rank.engine.membership();
    }

    /** Closes all that is open, and serves the other ranks until they have left too. Throws what failed unnoticed. */
    void leave() {
        RuntimeException failure = closeResidents();
        try {
            deliverSignals(Waiting.FOREVER);
            rank.runLocked(membership::catchUp);
            Departure expelled = rank.failureOf(rank.worldRank());
            if (expelled != null) {
                failure = Rank.peerFailed(expelled);
            }
            rank.runLocked(membership::leave);
            await("the other ranks to finish", membership::haveAllDeparted, Waiting.FOREVER);
        } finally {
            shutDown();
        }
        failure = failure != null ? failure : rank.unheeded.report();
        if (failure != null) {
            throw failure;
        }
    }

    /** Tells the other ranks that this one has failed, and ends without waiting for any call of theirs. */
    void fail(Throwable cause) {
        try {
            deliverSignals(LAST_WORDS_NS);
            int self = rank.worldRank();
            // The rank that is named may only have closed so far, as it unwinds, or its news may be on the way.
            int culprit = cause instanceof PeerFailedException peer
                            && peer.rank() >= 0
                            && peer.rank() < rank.engine.seat().ranks()
                    ? peer.rank()
                    : self;
            long nowNs = rank.engine.seat().network().nanoTime();
            rank.runLocked(() -> membership.declare(new Departure(self, culprit, true, "threw " + cause, nowNs)));
            closeResidents();
        } finally {
            shutDown();
        }
    }

    private @Nullable RuntimeException closeResidents() {
        RuntimeException first = null;
        // A layer's work goes first, because it may be using any window.
        List<Rank.Resident> residents = rank.locked(rank::residents).reversed().stream()
                .sorted(Comparator.comparing(resident -> !(resident instanceof Completer.Unfinished)))
                .toList();
        for (Rank.Resident resident : residents) {
            try {
                resident.close();
            } catch (RuntimeException e) {
                first = first != null ? first : e;
            }
        }
        return first;
    }

    /** The news of a departure takes other links, and must not overtake this rank's last signals. */
    private void deliverSignals(long timeoutNs) {
        await(
                "its last signals to arrive",
                () -> rank.peers().stream()
                                .filter(peer -> !peer.hasDeliveredAll())
                                .count()
                        == 0,
                timeoutNs);
    }

    private void shutDown() {
        try {
            await("its goodbye to arrive", membership::isNewsDelivered, LAST_WORDS_NS);
        } finally {
            rank.engine.close();
            rank.runLocked(() -> {
                rank.stashes.abandon(true);
                rank.lingering.freeAll();
                rank.scratch.free();
            });
            rank.callbacks.run();
            Thread standIn = rank.callbacks.close();
            if (standIn != null) {
                Uninterrupted.join(standIn);
            }
        }
    }

    private void await(String what, BooleanSupplier isMetUnderLock, long timeoutNs) {
        Condition condition = new Condition() {
            @Override
            public boolean isMet(long unused) {
                return rank.locked(isMetUnderLock::getAsBoolean);
            }

            @Override
            public String describe(long unused) {
                return what;
            }
        };
        rank.await(condition, 0, timeoutNs, false);
    }
}
