package dev.transom.io;

import dev.transom.Completer;
import dev.transom.Request;
import dev.transom.Scope;
import dev.transom.Shape;
import dev.transom.Transom;
import dev.transom.TransomException;
import dev.transom.io.RawFile.Direction;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.StampedLock;
import org.jspecify.annotations.Nullable;

/** A file's calls: each checks its arguments, takes its turn, and runs on the caller's thread or in the background. */
final class OpenFile implements ParallelFile {
    private final Team team;
    private final Transom transom;
    private final RawFile file;
    private final FileMode mode;
    private final Collectives collectives;
    private final Lane independentLane;
    private final Lane collectiveLane;
    private final Request<@Nullable Void> finished = Request.create();
    private final Completer lifetime;

    /** Read-locked by the calls that run outside the lanes, so that a close can wait for them. */
    private final StampedLock outsideLanes = new StampedLock();

    private final AtomicReference<@Nullable Throwable> failedSinceSync = new AtomicReference<>();
    private final AtomicReference<@Nullable Throwable> failedEver = new AtomicReference<>();
    private volatile boolean closed;

    OpenFile(Team team, RawFile file, FileMode mode, Tuning tuning) {
        this.team = team;
        this.file = file;
        this.mode = mode;
        transom = team.communicator.transom();
        collectives = new Collectives(team, file, tuning);
        independentLane = new Lane("transom-io-" + team.communicator.rank());
        collectiveLane = new Lane("transom-io-all-" + team.communicator.rank());
        transom.begin(finished, () -> {}).complete();
        // A rank that leaves closes the file, as it does its windows. The callback keeps this request's fate private.
        lifetime = transom.begin(Request.of(this, (request, self) -> {}), this::close);
    }

    @Override
    public void write(long offset, Shape shape, MemorySegment source) {
        run(FileCall.WRITE, transfer(FileCall.WRITE, offset, shape, source));
    }

    @Override
    public <C extends @Nullable Object> Request<C> write(
            long offset, Shape shape, MemorySegment source, Request<C> request) {
        return start(FileCall.WRITE, transfer(FileCall.WRITE, offset, shape, Arguments.shared(source)), request);
    }

    @Override
    public void read(long offset, Shape shape, MemorySegment destination) {
        run(FileCall.READ, transfer(FileCall.READ, offset, shape, destination));
    }

    @Override
    public <C extends @Nullable Object> Request<C> read(
            long offset, Shape shape, MemorySegment destination, Request<C> request) {
        return start(FileCall.READ, transfer(FileCall.READ, offset, shape, Arguments.shared(destination)), request);
    }

    @Override
    public void writeAll(long offset, Shape shape, MemorySegment source) {
        run(FileCall.WRITE_ALL, transfer(FileCall.WRITE_ALL, offset, shape, source));
    }

    @Override
    public <C extends @Nullable Object> Request<C> writeAll(
            long offset, Shape shape, MemorySegment source, Request<C> request) {
        return start(
                FileCall.WRITE_ALL, transfer(FileCall.WRITE_ALL, offset, shape, Arguments.shared(source)), request);
    }

    @Override
    public void readAll(long offset, Shape shape, MemorySegment destination) {
        run(FileCall.READ_ALL, transfer(FileCall.READ_ALL, offset, shape, destination));
    }

    @Override
    public <C extends @Nullable Object> Request<C> readAll(
            long offset, Shape shape, MemorySegment destination, Request<C> request) {
        return start(
                FileCall.READ_ALL, transfer(FileCall.READ_ALL, offset, shape, Arguments.shared(destination)), request);
    }

    @Override
    public long size() {
        long[] size = new long[1];
        run(FileCall.SIZE, () -> size[0] = file.size());
        return size[0];
    }

    @Override
    public void truncate(long bytes) {
        requireWritable();
        Arguments.requireInFile(bytes, 0);
        run(FileCall.TRUNCATE, () -> collectives.truncate(bytes));
    }

    @Override
    public void sync() {
        run(FileCall.SYNC, this::syncNow);
    }

    @Override
    public <C extends @Nullable Object> Request<C> sync(Request<C> request) {
        return start(FileCall.SYNC, this::syncNow, request);
    }

    @Override
    public void close() {
        try (Scope scope = enter(FileCall.CLOSE)) {
            boolean first;
            synchronized (this) {
                first = !closed;
                closed = true;
            }
            // This ends the collective calls that are pending, here and on the ranks that wait for this one.
            team.communicator.close();
            // A second caller waits too, or its rank could leave with writes still queued.
            collectiveLane.drainAndEnd();
            independentLane.drainAndEnd();
            outsideLanes.unlockWrite(outsideLanes.writeLock());
            if (first) {
                release();
            }
        }
    }

    /** Collective. Puts {@code draft}, which is this file, in place, unless a write has failed on any rank. */
    void publish(Draft draft) {
        run(FileCall.REPLACE, () -> {
            collectives.sync(FileCall.REPLACE, failedEver.get());
            team.asLeader(FileCall.REPLACE, draft::publish);
        });
    }

    private void release() {
        Throwable failure = Failures.of(file::close);
        lifetime.complete();
        collectives.closeWindow();
        if (failure != null) {
            throw explained(FileCall.CLOSE, failure);
        }
    }

    private void syncNow() {
        collectives.sync(FileCall.SYNC, failedSinceSync.getAndSet(null));
    }

    /** Checks the arguments of a read or write, and returns its work. */
    private Failures.Work transfer(FileCall call, long offset, Shape shape, MemorySegment buffer) {
        if (call.writes()) {
            requireWritable();
        }
        Arguments.requireTransfer(offset, shape, buffer, !call.writes());
        Direction direction = call.writes() ? Direction.WRITE : Direction.READ;
        return call.isCollective()
                ? () -> collectives.transfer(call, direction, new Pieces(offset, shape), buffer)
                : () -> file.transfer(direction, new Pieces(offset, shape), buffer);
    }

    private void run(FileCall call, Failures.Work work) {
        try (Scope scope = enter(call)) {
            if (call.isCollective()) {
                requireOpen();
                collectiveLane.run(transom::poll, () -> execute(call, work));
            } else {
                runBesideOthers(call, work);
            }
        }
    }

    /** Outside the lane, so that threads can work on the file side by side. */
    private void runBesideOthers(FileCall call, Failures.Work work) {
        long stamp = outsideLanes.readLock();
        try {
            requireOpen();
            independentLane.awaitEarlier();
            execute(call, work);
        } finally {
            outsideLanes.unlockRead(stamp);
        }
    }

    private synchronized <C extends @Nullable Object> Request<C> start(
            FileCall call, Failures.Work work, Request<C> request) {
        requireOpen();
        Completer completer = transom.begin(request, this::close);
        (call.isCollective() ? collectiveLane : independentLane).start(() -> {
            try (Scope scope = transom.scope(call.scope)) {
                execute(call, work);
            } catch (TransomException e) {
                completer.fail(e);
            }
            completer.complete();
        });
        return request;
    }

    private void execute(FileCall call, Failures.Work work) {
        if (call.isCollective()) {
            independentLane.awaitEarlier();
        }
        Throwable failure = Failures.of(work);
        if (failure == null) {
            return;
        }
        TransomException thrown = explained(call, failure);
        if (call.writes() || call == FileCall.SYNC) {
            failedEver.compareAndSet(null, thrown);
        }
        if (call == FileCall.WRITE) {
            failedSinceSync.compareAndSet(null, thrown);
        } else if (call.isCollective() && !(failure instanceof TransomException)) {
            // The other ranks know nothing of it, and would wait for ever.
            team.communicator.close();
        }
        throw thrown;
    }

    private TransomException explained(FileCall call, Throwable failure) {
        boolean cutShort = closed && call.isCollective() && !(failure instanceof FileException);
        return team.explained(
                call, cutShort ? new IOException("the file was closed during the call", failure) : failure);
    }

    /** Opens the scope of a call that waits. Inside a callback it throws, as any wait does. */
    private Scope enter(FileCall call) {
        Scope scope = transom.scope(call.scope);
        try {
            finished.await();
            return scope;
        } catch (IllegalStateException inCallback) {
            scope.close();
            throw new IllegalStateException(
                    call.method
                            + " waits for the file, which a callback must not do. Use a form that takes a request, or call it later",
                    inCallback);
        }
    }

    private void requireOpen() {
        if (closed) {
            throw new IllegalStateException(team.path + " is closed");
        }
    }

    private void requireWritable() {
        if (mode == FileMode.READ) {
            throw new IllegalStateException(team.path + " is open for reading only");
        }
    }
}
