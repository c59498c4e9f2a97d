package dev.transom;

import static dev.transom.CallEvent.Kind.ATTACH;
import static dev.transom.CallEvent.Kind.AWAIT_COMPLETE;
import static dev.transom.CallEvent.Kind.CLOSE;
import static dev.transom.CallEvent.Kind.COMPLETE;
import static dev.transom.CallEvent.Kind.DETACH;
import static dev.transom.CallEvent.Kind.FENCE;
import static dev.transom.CallEvent.Kind.FLUSH;
import static dev.transom.CallEvent.Kind.FORCE;
import static dev.transom.CallEvent.Kind.LOCK;
import static dev.transom.CallEvent.Kind.POST;
import static dev.transom.CallEvent.Kind.START;
import static dev.transom.CallEvent.Kind.UNLOCK;
import static dev.transom.CallEvent.Kind.WAIT_UNTIL;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntSupplier;
import java.util.function.LongPredicate;

/** A window that describes each call to the {@link Observer}, and passes it on. Thread-safe. */
final class ObservedWindow extends ObservedScalars {
    private final int self;

    ObservedWindow(Window inner, Observer observer, Subject subject, int self) {
        super(inner, observer, subject);
        this.self = self;
    }

    @Override
    public MemorySegment memory() {
        return inner.memory();
    }

    @Override
    public long size(int rank) {
        return inner.size(rank);
    }

    @Override
    public Optional<MemorySegment> sharedMemory(int rank) {
        return inner.sharedMemory(rank);
    }

    @Override
    public Window named(String name) {
        subject.name = requireNonNull(name, "name");
        return this;
    }

    @Override
    public long waitUntil(long offset, LongPredicate condition) {
        return observer.get(wordWait("waitUntil", offset), () -> inner.waitUntil(offset, condition));
    }

    @Override
    public OptionalLong waitUntil(long offset, LongPredicate condition, Duration timeout) {
        CallEvent call = wordWait("waitUntil", offset);
        return observer.get(call, () -> {
            OptionalLong value = inner.waitUntil(offset, condition, timeout);
            call.timedOut = value.isEmpty();
            return value;
        });
    }

    @Override
    public int waitUntilAny(long[] offsets, LongPredicate condition) {
        return waitForAny(offsets, () -> inner.waitUntilAny(offsets, condition));
    }

    @Override
    public int waitUntilAny(long[] offsets, LongPredicate condition, Duration timeout) {
        return waitForAny(offsets, () -> inner.waitUntilAny(offsets, condition, timeout));
    }

    @Override
    public void flush(int target) {
        observer.run(call(FLUSH, "flush").waiting().to(target), () -> inner.flush(target));
    }

    @Override
    public void flushAll() {
        observer.run(call(FLUSH, "flushAll").waiting(), inner::flushAll);
    }

    @Override
    public void fence() {
        observer.run(call(FENCE, "fence").waiting(), inner::fence);
    }

    @Override
    public void lock(int target, LockMode mode) {
        observer.run(locking("lock", mode).to(target), () -> inner.lock(target, mode));
    }

    @Override
    public boolean tryLock(int target, LockMode mode, Duration timeout) {
        return observer.attempt(locking("tryLock", mode).to(target), () -> inner.tryLock(target, mode, timeout));
    }

    @Override
    public void unlock(int target) {
        observer.run(call(UNLOCK, "unlock").waiting().to(target), () -> inner.unlock(target));
    }

    @Override
    public void lockAll() {
        observer.run(locking("lockAll", LockMode.SHARED), inner::lockAll);
    }

    @Override
    public void unlockAll() {
        observer.run(call(UNLOCK, "unlockAll").waiting(), inner::unlockAll);
    }

    @Override
    public void post(int... origins) {
        observer.run(among(origins, call(POST, "post")), () -> inner.post(origins));
    }

    @Override
    public void start(int... targets) {
        observer.run(among(targets, call(START, "start").waiting()), () -> inner.start(targets));
    }

    @Override
    public void complete() {
        observer.run(call(COMPLETE, "complete").waiting(), inner::complete);
    }

    @Override
    public void awaitComplete() {
        observer.run(call(AWAIT_COMPLETE, "awaitComplete").waiting(), inner::awaitComplete);
    }

    @Override
    public boolean testComplete() {
        return observer.attempt(call(AWAIT_COMPLETE, "testComplete"), inner::testComplete);
    }

    @Override
    public void attach(long offset, MemorySegment memory) {
        observer.run(call(ATTACH, "attach").to(self).at(offset, memory.byteSize()), () -> inner.attach(offset, memory));
    }

    @Override
    public void detach(long offset) {
        observer.run(call(DETACH, "detach").to(self).at(offset, 0), () -> inner.detach(offset));
    }

    @Override
    public void force() {
        observer.run(call(FORCE, "force").waiting(), inner::force);
    }

    @Override
    public void close() {
        observer.run(call(CLOSE, "close").waiting(), inner::close);
    }

    private CallEvent wordWait(String method, long offset) {
        return call(WAIT_UNTIL, method).to(self).at(offset, 0).waiting();
    }

    private int waitForAny(long[] offsets, IntSupplier wait) {
        CallEvent call = wordWait("waitUntilAny", CallEvent.NONE);
        return observer.get(call, () -> {
            int index = wait.getAsInt();
            call.timedOut = index < 0;
            call.offset = index < 0 ? CallEvent.NONE : offsets[index];
            return index;
        });
    }

    private CallEvent locking(String method, LockMode mode) {
        CallEvent call = call(LOCK, method).waiting();
        call.lockMode = mode;
        return call;
    }

    private CallEvent among(int[] members, CallEvent call) {
        call.peers = Arrays.stream(members).mapToObj(subject::worldRank).toList();
        return call;
    }
}
