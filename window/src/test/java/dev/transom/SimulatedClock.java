package dev.transom;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Simulated time, and threads of which exactly one runs: the one whose alarm is next. So nothing they share needs a lock. */
final class SimulatedClock {
    /** Far longer than any timeout of a simulated job. */
    private static final long HANG_AFTER_NS = 20_000_000_000L;

    private record Alarm(long atNs, long order, Task task) implements Comparable<Alarm> {
        @Override
        public int compareTo(Alarm other) {
            return atNs != other.atNs ? Long.compare(atNs, other.atNs) : Long.compare(order, other.order);
        }
    }

    final class Task {
        private final Thread thread;
        private @Nullable Alarm alarm;

        private Task(String name, Runnable body) {
            thread = Thread.ofVirtual().name(name).unstarted(() -> {
                awaitTurn(this);
                try {
                    body.run();
                } catch (RuntimeException | Error e) {
                    halt(new AssertionError(name + " threw " + e, e));
                }
                tasks.remove(this);
                passTurn();
            });
        }

        /** Ends its pause at {@code atNs}, unless that ends sooner. */
        void wakeAt(long atNs) {
            if (alarm != null && atNs < alarm.atNs) {
                setAlarm(Math.max(atNs, nowNs));
            }
        }

        private void setAlarm(long atNs) {
            alarm = new Alarm(atNs, alarmsSet++, this);
            alarms.add(alarm);
        }
    }

    private final PriorityQueue<Alarm> alarms = new PriorityQueue<>();
    private final List<Task> tasks = new ArrayList<>();
    private final CompletableFuture<Boolean> end = new CompletableFuture<>();
    private volatile @Nullable Task running;
    private long nowNs;
    private long lastActivityNs;
    private long alarmsSet;

    long nowNs() {
        return nowNs;
    }

    Task running() {
        return requireNonNull(running);
    }

    Task spawn(String name, Runnable body) {
        Task task = new Task(name, body);
        tasks.add(task);
        task.setAlarm(nowNs);
        task.thread.start();
        return task;
    }

    /** Lets the other tasks run. */
    void pause(long durationNs) {
        Task self = running();
        if (nowNs - lastActivityNs > HANG_AFTER_NS) {
            halt(new AssertionError("the job hangs" + whereabouts()));
        }
        self.setAlarm(nowNs + durationNs);
        passTurn();
        awaitTurn(self);
    }

    void onActivity() {
        lastActivityNs = nowNs;
    }

    /** Stops time, and makes {@link #run} throw. It never returns, because the library would catch an exception. */
    void halt(AssertionError failure) {
        running = null;
        end.completeExceptionally(failure);
        while (true) {
            LockSupport.park();
        }
    }

    /** Runs the tasks to their end. The real deadline is for a loop that never looks at this clock. */
    void run(long realDeadlineSeconds) {
        passTurn();
        try {
            end.get(realDeadlineSeconds, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw (AssertionError) requireNonNull(e.getCause());
        } catch (TimeoutException | InterruptedException e) {
            throw new AssertionError("the job does not end" + whereabouts(), e);
        }
    }

    private void passTurn() {
        Alarm next = alarms.poll();
        while (next != null && !next.equals(next.task.alarm)) {
            next = alarms.poll();
        }
        if (next == null) {
            end.complete(true);
            return;
        }
        nowNs = next.atNs;
        next.task.alarm = null;
        if (running != next.task) {
            running = next.task;
            LockSupport.unpark(next.task.thread);
        }
    }

    private void awaitTurn(Task task) {
        while (running != task) {
            LockSupport.park();
        }
    }

    private String whereabouts() {
        StringBuilder text = new StringBuilder();
        for (Task task : List.copyOf(tasks)) {
            text.append("\n  ").append(task.thread.getName()).append(':');
            Arrays.stream(task.thread.getStackTrace())
                    .filter(frame ->
                            frame.getClassName().matches("dev\\.transom\\.(?!SimulatedClock|SimulatedNet)[A-Z].*"))
                    .limit(8)
                    .forEach(frame -> text.append(" " + frame.getFileName() + ":" + frame.getLineNumber()));
        }
        return text.toString();
    }
}
