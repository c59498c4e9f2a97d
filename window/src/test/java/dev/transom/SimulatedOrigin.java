package dev.transom;

import dev.transom.SimulatedWindow.Area;
import dev.transom.SimulatedWindow.Mark;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** The model of one rank's unfinished operations on one window: what must hold when each is said to be done. */
final class SimulatedOrigin {
    /** An operation, and the context of its request if it has one. */
    final class Pending {
        final int target;

        /** Checks what was fetched, on the rank's main thread. */
        Runnable whenDone = () -> {};

        /** Runs in the callback of an operation that succeeded. */
        Consumer<Request<Pending>> inCallback = request -> {};

        private final Mark mark;
        private @Nullable Request<Pending> request;
        private boolean called;
        private boolean failed;

        private Pending(int target, long writes) {
            this.target = target;
            mark = new Mark(writes, 0);
        }

        Request<Pending> newRequest() {
            return reusing(Request.of(this, SimulatedOrigin.this::onComplete));
        }

        Request<Pending> reusing(Request<Pending> done) {
            rank.simulation.count("requests");
            rank.expectCallback();
            request = done;
            return done.context(this);
        }
    }

    final SimulatedRank rank;
    final Window window;
    final SimulatedWindow model;
    final int self;

    private final List<Pending> pending = new ArrayList<>();
    private boolean toldOfFailure;

    SimulatedOrigin(SimulatedRank rank, Window window, SimulatedWindow model, int self) {
        this.rank = rank;
        this.window = window;
        this.model = model;
        this.self = self;
    }

    Area area(int target) {
        return model.members[target].areas[self];
    }

    /** Call it when the model has the operation, and the library not yet. */
    Pending begin(int target) {
        return add(new Pending(target, area(target).writes));
    }

    /** A callback may run on another thread, whose operations need not follow the main thread's. */
    Pending beginInCallback(int target) {
        return add(new Pending(target, -1));
    }

    private Pending add(Pending operation) {
        pending.add(operation);
        return operation;
    }

    /** Runs a call that completes the operations on {@code targets}, and checks that it has. */
    void completing(String name, IntPredicate targets, Runnable call) {
        List<Pending> covered = new ArrayList<>(pending);
        covered.removeIf(operation -> !targets.test(operation.target));
        Mark[] marks = new Mark[model.members.length];
        for (int target = 0; target < marks.length; target++) {
            marks[target] = area(target).mark();
        }
        rank.simulation.count(name);
        call.run();
        rank.requireAlive();
        for (Pending operation : covered) {
            rank.require(operation.request == null || operation.called, "a callback is missing after " + name);
            if (operation.request != null ? !operation.failed : isIntact(operation.target)) {
                operation.whenDone.run();
            }
        }
        pending.removeAll(covered);
        for (int target = 0; target < marks.length; target++) {
            if (targets.test(target) && isIntact(target)) {
                model.requireApplied(rank, self, target, marks[target], name);
            }
        }
    }

    /** Waits for some request, if there is one. */
    void awaitAny() {
        Pending operation = pending.isEmpty() ? null : pending.get(rank.random.nextInt(pending.size()));
        if (operation != null && operation.request != null) {
            rank.simulation.count("await");
            operation.request.await();
            rank.require(operation.called && !operation.failed, "await returned early, or hid a failure");
            operation.whenDone.run();
        }
    }

    /** Fails the seed unless a rank is gone, or has withdrawn its memory and so refuses operations. */
    void onFailure(TransomException failure) {
        toldOfFailure = true;
        boolean anyWithdrawn = false;
        for (int member = 0; member < model.members.length; member++) {
            anyWithdrawn |= model.isWithdrawn(member);
        }
        if (anyWithdrawn && String.valueOf(failure.getMessage()).contains("it has closed the window")) {
            rank.simulation.count("refusals by withdrawn memory");
        } else {
            rank.requireCause(failure);
            rank.simulation.count("operations and waits that a rank's end failed");
        }
    }

    /** Until this rank is told of a failure it may assume that there was none, even if the target is gone. */
    private boolean isIntact(int target) {
        return !toldOfFailure || !model.isImpaired(rank, target);
    }

    private void onComplete(Request<Pending> request, Pending operation) {
        rank.callback(() -> {
            rank.require(request.equals(operation.request) && !operation.called, "a callback has the wrong context");
            operation.called = true;
            TransomException failure = request.failure();
            if (failure != null) {
                operation.failed = true;
                rank.require(model.isImpaired(rank, operation.target), "a request failed on a healthy target");
                onFailure(failure);
            } else if (!rank.isDead()) {
                model.requireApplied(rank, self, operation.target, operation.mark, "a request");
                if (rank.random.nextInt(30) == 0) {
                    requireWaitRefused();
                }
                operation.inCallback.accept(request);
            }
        });
    }

    private void requireWaitRefused() {
        try {
            window.flushAll();
            rank.require(false, "a callback was allowed to wait");
        } catch (IllegalStateException expected) {
            rank.simulation.count("waits refused in a callback");
        }
    }
}
