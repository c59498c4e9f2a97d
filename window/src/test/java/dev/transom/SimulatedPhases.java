package dev.transom;

import static dev.transom.Simulation.oneOf;

import dev.transom.SimulatedWindow.Area;
import dev.transom.SimulatedWindow.Mark;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/** One rank's part in a window's life. The script, which all ranks share, chooses how each phase is synchronised. */
final class SimulatedPhases {
    private final SimulatedRank rank;
    private final Communicator communicator;
    private final SplittableRandom script;
    private final SplittableRandom random;
    private final int self;
    private final int size;
    private final Call kind;
    private final SimulatedWindow model;
    private final Window window;
    private final SimulatedOrigin origin;
    private final SimulatedTransfers transfers;
    private final long[] signalsHeard;
    private final int[] startsMade;
    private int phase;

    SimulatedPhases(SimulatedRank rank, Communicator communicator, SplittableRandom script) {
        this.rank = rank;
        this.communicator = communicator;
        this.script = script;
        random = rank.random;
        self = communicator.rank();
        size = communicator.size();
        kind = oneOf(
                script, Call.ALLOCATE_WINDOW, Call.ALLOCATE_WINDOW, Call.CREATE_WINDOW, Call.CREATE_DYNAMIC_WINDOW);
        int areaBytes = rank.simulation.heavy ? 600_000 : oneOf(script, 32, 256, 256, 2048);
        model = rank.simulation.shared(
                List.of(script.nextLong()), () -> new SimulatedWindow(size, areaBytes, kind != Call.ALLOCATE_WINDOW));
        window = create();
        origin = new SimulatedOrigin(rank, window, model, self);
        transfers = new SimulatedTransfers(origin);
        signalsHeard = new long[size];
        startsMade = new int[size];
    }

    void run() {
        boolean attached = false;
        try {
            if (kind == Call.CREATE_DYNAMIC_WINDOW) {
                window.attach(0, model.members[self].memory);
                communicator.barrier();
            }
            attached = true;
            for (int phases = 1 + script.nextInt(5); phase < phases; phase++) {
                rank.riskLeaving();
                runPhase();
            }
            if (model.borrowed) {
                fence();
            }
            useWhatIsLeft();
        } catch (TransomException e) {
            origin.onFailure(e);
            rank.giveUp();
            // Only a failure is sure to end the other ranks' waits for signals.
            if (IntStream.range(0, size).noneMatch(member -> rank.member(member).isDead())) {
                throw rank.giveUpForGood();
            } else if (attached) {
                useWhatIsLeft();
            }
            throw e;
        } finally {
            model.members[self].closing = true;
            tolerating(() -> origin.completing("close", any -> true, window::close));
        }
    }

    private Window create() {
        rank.step();
        rank.simulation.count(kind.method);
        SimulatedWindow.Member own = model.members[self];
        if (model.borrowed) {
            own.memory = MemorySegment.ofArray(new long[(int) (model.bytes() / Long.BYTES)]);
        }
        try {
            Window made = switch (kind) {
                case ALLOCATE_WINDOW -> communicator.allocateWindow(model.bytes());
                case CREATE_WINDOW -> communicator.createWindow(own.memory);
                default -> communicator.createDynamicWindow();
            };
            own.memory = model.borrowed ? own.memory : made.memory();
            return made;
        } catch (TransomException e) {
            own.absent = true;
            rank.requireCause(e);
            rank.giveUp();
            throw e;
        }
    }

    private void runPhase() {
        switch (script.nextInt(9)) {
            case 0, 1 -> {
                transferToSome();
                fence();
            }
            case 2 -> transferAndFlush();
            case 3, 4 -> contendForLocks();
            case 5 -> signalRoundTheRing();
            case 6 -> postAndStart();
            case 7 -> overreach();
            default -> {
                transferToSome();
                new SimulatedCollectives(rank, communicator, script).runOne();
            }
        }
    }

    private void transferToSome() {
        for (int targets = random.nextInt(3); targets > 0; targets--) {
            transfers.several(random.nextInt(size));
        }
    }

    private void transferAndFlush() {
        int target = random.nextInt(size);
        transferToSome();
        transfers.several(target);
        if (random.nextBoolean()) {
            origin.completing("flush", flushed -> flushed == target, () -> window.flush(target));
        } else {
            origin.completing("flushAll", any -> true, window::flushAll);
        }
    }

    private void fence() {
        for (int target = 0; target < size; target++) {
            mark(target);
        }
        origin.completing("fence", any -> true, window::fence);
        for (int from = 0; from < size; from++) {
            for (int target = 0; target < size; target++) {
                requireMarkReached(from, target, "fence");
            }
        }
    }

    private void contendForLocks() {
        SimulatedLocks locks = new SimulatedLocks(origin, transfers);
        int favourite = script.nextInt(size);
        for (int turns = 1 + random.nextInt(3); turns > 0; turns--) {
            rank.step();
            if (random.nextInt(8) == 0) {
                locks.lockAll();
            } else {
                locks.lockOne(random.nextInt(4) == 0 ? random.nextInt(size) : favourite);
            }
        }
    }

    private void signalRoundTheRing() {
        int distance = script.nextInt(size);
        int target = (self + distance) % size;
        int from = Math.floorMod(self - distance, size);
        transfers.several(target);
        transfers.signal(
                target, () -> origin.area(target).markByPhase.put(phase, new Mark(origin.area(target).writes, 0)));
        long offset = model.members[self].areas[from].signalOffset;
        long due = ++signalsHeard[from];
        LongPredicate arrived = signals -> signals >= due;
        if (rank.simulation.mishaps == rank.simulation.maxMishaps
                && rank.simulation.ranks.stream().noneMatch(SimulatedRank::hasLeftEarly)) {
            window.waitUntil(offset, arrived);
        } else {
            // The wait names no peer, so one rank's leaving does not end it.
            while (window.waitUntil(offset, arrived, Duration.ofMillis(200)).isEmpty()) {
                if (IntStream.range(0, size)
                        .anyMatch(member -> rank.member(member).hasLeftEarly())) {
                    throw rank.giveUpForGood();
                }
            }
        }
        requireMarkReached(from, self, "a signal");
    }

    private void postAndStart() {
        boolean[] accesses = new boolean[size * size];
        for (int i = 0; i < accesses.length; i++) {
            accesses[i] = script.nextInt(size) < 2;
        }
        int[] origins = IntStream.range(0, size)
                .filter(from -> accesses[from * size + self])
                .toArray();
        int[] targets = IntStream.range(0, size)
                .filter(to -> accesses[self * size + to])
                .toArray();
        Arrays.stream(origins).forEach(from -> model.members[self].areas[from].posts++);
        window.post(origins);
        rank.step();
        window.start(targets);
        for (int target : targets) {
            rank.require(origin.area(target).posts >= ++startsMade[target], "start returned before the post");
            transfers.several(target);
        }
        Arrays.stream(targets).forEach(this::mark);
        origin.completing("complete", target -> accesses[self * size + target], window::complete);
        window.awaitComplete();
        for (int from : origins) {
            requireMarkReached(from, self, "awaitComplete");
        }
    }

    /** The origin refuses a put that ends beyond the window, or else the target does and the flush says so. */
    private void overreach() {
        int target = random.nextInt(size);
        byte[] ones = new byte[model.areaBytes + 1];
        Arrays.fill(ones, (byte) 1);
        origin.completing("flush", flushed -> flushed == target, () -> window.flush(target));
        try {
            window.put(target, model.bytes() - model.areaBytes, rank.buffer(ones));
            window.flush(target);
            rank.require(false, "a put beyond the window was not reported");
        } catch (IndexOutOfBoundsException | TransomException e) {
            if (e instanceof TransomException && !String.valueOf(e.getMessage()).contains("attached region")) {
                throw e;
            }
            rank.simulation.count("puts beyond the window");
        }
    }

    /** Whoever has closed or died by now, the memory of the others must still work. */
    private void useWhatIsLeft() {
        for (int targets = random.nextInt(3); targets > 0; targets--) {
            tolerating(random.nextBoolean() ? this::transferAndFlush : this::transferToSome);
        }
    }

    private void tolerating(Runnable calls) {
        try {
            calls.run();
        } catch (TransomException e) {
            origin.onFailure(e);
        }
    }

    private void mark(int target) {
        Area area = origin.area(target);
        area.markByPhase.put(phase, area.mark());
    }

    private void requireMarkReached(int from, int target, String after) {
        rank.requireAlive();
        Mark mark = model.members[target].areas[from].markByPhase.get(phase);
        rank.require(mark != null, "a wait ended before the other rank made its call: " + after);
        if (mark != null && !model.isImpaired(rank, target)) {
            model.requireApplied(rank, from, target, mark, after);
        }
    }
}
