package dev.transom.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class MutexTest {
    private final Mutex mutex = new Mutex();
    private long count;

    @Test
    void platformAndVirtualThreadsExcludeEachOtherEvenWhenInterrupted() throws InterruptedException {
        List<Thread> threads = Stream.<Thread.Builder>of(
                        Thread.ofPlatform(), Thread.ofPlatform(), Thread.ofVirtual(), Thread.ofVirtual())
                .map(builder -> builder.start(this::countUp))
                .toList();
        threads.getFirst().interrupt();
        for (Thread thread : threads) {
            thread.join();
        }
        assertThat(count).isEqualTo(4 * 200_000);
    }

    @Test
    void itIsFreeOnlyAfterAsManyUnlocksAsLocks() {
        mutex.lock();
        mutex.lock();
        mutex.unlock();
        assertThat(anotherThreadGetsIt()).isFalse();
        mutex.unlock();
        assertThat(anotherThreadGetsIt()).isTrue();
    }

    private boolean anotherThreadGetsIt() {
        return CompletableFuture.supplyAsync(mutex::tryLock, Thread::startVirtualThread)
                .join();
    }

    private void countUp() {
        for (int i = 0; i < 200_000; i++) {
            mutex.lock();
            count++;
            mutex.unlock();
        }
    }
}
