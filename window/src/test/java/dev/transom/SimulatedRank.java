package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.transom.SimulatedJob.Sabotage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One rank's program: a few acts, each a window's life or some collectives. When a rank is gone, the others shrink
 * their communicator and go on with the next act.
 */
final class SimulatedRank {
    /** Unwinds a rank that returns from its program early. */
    private static final class EarlyReturn extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    final Simulation simulation;
    final SimulatedClock clock;
    final SplittableRandom random;
    final int worldRank;

    /** The world ranks of its current communicator. */
    int[] members;

    private final SimulatedNetwork network;
    private final boolean hasSecondThread;
    private SimulatedClock.@Nullable Task secondThread;
    private @Nullable Transom transom;
    private @Nullable Arena confined;
    private boolean threw;
    private boolean left;
    private boolean ended;
    private boolean inCallback;
    private int callbacksDue;
    private int shrinks;
    private int act;

    /** The communicator in which it last gave up, counted in shrinks. */
    private int gaveUpIn = -1;

    SimulatedRank(Simulation simulation, int worldRank) {
        this.simulation = simulation;
        this.worldRank = worldRank;
        clock = simulation.job.clock;
        random = simulation.job.random;
        network = simulation.job.networks.get(worldRank);
        members = IntStream.range(0, simulation.job.networks.size()).toArray();
        hasSecondThread = random.nextBoolean();
    }

    void run() {
        clock.pause(simulation.job.skewed(1_000_000));
        riskSilence(60);
        try (Arena arena = Arena.ofConfined()) {
            confined = arena;
            transom = simulation.job.join(worldRank);
            if (hasSecondThread) {
                secondThread = clock.spawn("the second thread of rank " + worldRank, this::keepPolling);
            }
            transom.runAndEnd(this::play);
            simulation.count("ranks that left in order");
        } catch (Sabotage | TransomException e) {
            if (!isDead()) {
                throw e;
            }
        }
        ended = true;
        if (callbacksDue != 0) {
            violate(callbacksDue + " callbacks never came", null);
        }
    }

    /** Killed, stalled past the timeout, or on its way out with an exception. */
    boolean isDead() {
        return threw || network.wasSilenced();
    }

    boolean isGone() {
        return isDead() || left;
    }

    boolean hasLeftEarly() {
        return left && act < simulation.acts;
    }

    SimulatedRank member(int member) {
        return simulation.ranks.get(members[member]);
    }

    /** Nothing is promised to a rank that the others have given up. */
    void require(boolean kept, String promise) {
        if (!kept && !network.wasSilenced()) {
            violate(promise, null);
        }
    }

    /** Fails the seed unless {@code failure} names a rank that is gone, or one that has given up because of that. */
    void requireCause(TransomException failure) {
        SimulatedRank named = failure instanceof PeerFailedException peer ? simulation.ranks.get(peer.rank()) : null;
        if (!network.wasSilenced()
                && (named == null || simulation.mishaps == 0 || !(named.isGone() || named.gaveUpIn >= shrinks))) {
            violate("a failure has no cause: " + failure, failure);
        }
    }

    void giveUp() {
        gaveUpIn = shrinks;
    }

    /** A point between two calls, where the rank may compute for a while or meet its end. */
    void step() {
        step(40);
    }

    /** A step at which one of {@code odds} jobs loses a rank. */
    void step(int odds) {
        requireAlive();
        clock.onActivity();
        riskSilence(odds);
        if (meetsMishap(3 * odds)) {
            simulation.count("throws");
            threw = true;
            throw new Sabotage("a throw");
        } else if (random.nextInt(6) == 0) {
            long durationNs = simulation.job.skewed(3_000_000);
            if (secondThread != null) {
                secondThread.wakeAt(clock.nowNs() + random.nextLong(durationNs));
            }
            clock.pause(durationNs);
            if (random.nextBoolean()) {
                requireNonNull(transom).poll();
                requireAlive();
            }
        }
    }

    /** Keeps a rank that has been silenced from changing the model. */
    void requireAlive() {
        if (network.wasSilenced()) {
            throw new Sabotage("a silence");
        }
    }

    void riskLeaving() {
        if (meetsMishap(25)) {
            simulation.count("early returns");
            left = true;
            throw new EarlyReturn();
        }
    }

    /** A heap or a confined buffer with these bytes. */
    MemorySegment buffer(byte[] bytes) {
        if (confined == null || random.nextInt(3) > 0) {
            return MemorySegment.ofArray(bytes.clone());
        }
        simulation.count("confined buffers");
        return confined.allocateFrom(JAVA_BYTE, bytes);
    }

    void expectCallback() {
        callbacksDue++;
    }

    /** Runs the body of a callback, and checks what holds for them all. */
    void callback(Runnable body) {
        if (inCallback || --callbacksDue < 0) {
            violate("a callback is nested, or one too many", null);
        }
        simulation.count(clock.running() == secondThread ? "callbacks on the second thread" : "callbacks");
        inCallback = true;
        body.run();
        inCallback = false;
        if (random.nextInt(50) == 0) {
            simulation.count("callbacks that threw");
            throw new Sabotage("a callback");
        }
    }

    @Override
    public String toString() {
        return "rank " + worldRank + (network.wasSilenced() ? " silenced" : threw ? " threw" : left ? " left" : "")
                + " in act " + act + " after " + shrinks + " shrinks";
    }

    private void play(Communicator world) {
        Communicator communicator = world;
        communicator.onFailure(listener());
        try {
            for (; act < simulation.acts; act++) {
                try {
                    riskLeaving();
                    perform(communicator);
                } catch (TransomException e) {
                    requireAlive();
                    communicator = recover(communicator);
                }
            }
        } catch (EarlyReturn expected) {
            // It leaves as any rank does.
        }
        left = true;
    }

    private void perform(Communicator communicator) {
        List<Integer> key = List.of(shrinks, act);
        SplittableRandom script = new SplittableRandom(simulation.shared(key, random::nextLong));
        if (script.nextInt(4) > 0) {
            new SimulatedPhases(this, communicator, script).run();
        } else {
            guarded(() -> new SimulatedCollectives(this, communicator, script).runSeveral());
        }
    }

    /** Runs calls that may only fail because a rank is gone. */
    void guarded(Runnable calls) {
        try {
            calls.run();
        } catch (TransomException e) {
            requireCause(e);
            giveUp();
            throw e;
        }
    }

    /** Ends the rank as an uncaught exception would. */
    Sabotage giveUpForGood() {
        simulation.count("failures that followed from another's end");
        threw = true;
        return new Sabotage("an uncaught failure");
    }

    private Communicator recover(Communicator broken) {
        while (true) {
            riskSilence(2);
            Communicator shrunk = broken.shrink();
            requireAlive();
            shrinks++;
            simulation.count("shrinks");
            require(
                    shrinks
                            <= simulation.ranks.stream()
                                    .filter(SimulatedRank::isGone)
                                    .count(),
                    "a shrunk communicator is broken though nobody else has gone");
            broken.close();
            broken = shrunk;
            try {
                guarded(() -> regroup(shrunk));
                return shrunk;
            } catch (PeerFailedException e) {
                requireAlive();
                simulation.count("shrinks that had to be repeated");
            }
        }
    }

    private void regroup(Communicator shrunk) {
        shrunk.onFailure(listener());
        int[] all = new int[shrunk.size()];
        shrunk.allGather(MemorySegment.ofArray(new int[] {worldRank}), MemorySegment.ofArray(all));
        int[] expected = IntStream.range(0, simulation.ranks.size())
                .filter(rank -> !simulation.ranks.get(rank).isGone() || Arrays.binarySearch(all, rank) >= 0)
                .toArray();
        require(Arrays.equals(all, expected), "a shrunk communicator lacks a survivor, or is out of order");
        members = all;
        act = (int) shrunk.allReduce(act, Op.MAX);
    }

    private Consumer<PeerFailedException> listener() {
        BitSet told = new BitSet();
        return failure -> {
            simulation.count("failures told to a listener");
            require(simulation.ranks.get(failure.rank()).isDead(), "a healthy rank was declared dead");
            require(!told.get(failure.rank()), "a listener heard of one failure twice");
            told.set(failure.rank());
        };
    }

    /** Stands in for the progress thread: it takes the replies for confined buffers that it must not touch. */
    private void keepPolling() {
        for (long pauseNs = 1000; !ended; clock.pause(pauseNs)) {
            boolean busy = !network.isPolling() && requireNonNull(transom).poll() > 0;
            pauseNs = busy ? simulation.job.skewed(50_000) : Math.min(8 * pauseNs, 200_000_000);
        }
    }

    private void riskSilence(int odds) {
        if (meetsMishap(odds)) {
            boolean resumes = random.nextInt(4) == 0;
            simulation.count(resumes ? "stalls past the timeout" : "kills");
            network.silenceAfter(random.nextInt(12), resumes);
        }
    }

    private boolean meetsMishap(int odds) {
        if (simulation.mishaps == simulation.maxMishaps
                || network.isDoomed()
                || random.nextInt(odds * members.length) != 0) {
            return false;
        }
        simulation.mishaps++;
        return true;
    }

    private void violate(String promise, @Nullable Throwable cause) {
        clock.halt(new AssertionError("on rank " + worldRank + ", " + promise, cause));
    }
}
