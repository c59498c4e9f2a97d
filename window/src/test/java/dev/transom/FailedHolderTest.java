package dev.transom;

import static dev.transom.FaultyJob.assertBlames;
import static dev.transom.FaultyJob.meet;
import static dev.transom.LockMode.EXCLUSIVE;
import static dev.transom.LockMode.SHARED;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.FaultyJob.Crash;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Locks whose holders fail. */
class FailedHolderTest {
    enum Victim implements RankMain {
        HOLDS_TWO_LOCKS;

        @Override
        public void run(Communicator world) throws InterruptedException {
            Window window = world.allocateWindow(8);
            window.lock(0, EXCLUSIVE);
            window.lock(1, SHARED);
            world.barrier();
            Thread.sleep(Duration.ofMinutes(1));
        }
    }

    @OnEveryPath
    void theWaitersOfAKilledHolderAreWarnedOnceAndThenTakeTurns(Topology topology) throws Exception {
        try (FaultyJob job = new FaultyJob(4, topology.config())) {
            ChildJvm victim = job.spawn(2, Victim.HOLDS_TWO_LOCKS);
            job.runOthers(world -> {
                Window window = world.allocateWindow(8);
                world.barrier();
                meet();
                if (world.rank() == 3) {
                    assertThat(window.tryLock(0, SHARED, Duration.ofMillis(50))).isFalse();
                    victim.kill();
                }
                assertBlames(2, () -> window.lock(0, EXCLUSIVE)).withMessageContaining("may be half written");
                // A reader leaves nothing half written, so the lock of rank 1 comes with no warning.
                for (int i = 0; i < 100; i++) {
                    int target = i % 2;
                    window.lock(target, EXCLUSIVE);
                    window.putLong(target, 0, window.getLong(target, 0) + 1);
                    window.unlock(target);
                }
                world.shrink().barrier();
                assertThat(window.getLong(0, 0) + window.getLong(1, 0)).isEqualTo(300);
            });
        }
    }

    @OnEveryPath
    void aReaderThatThrowsGivesUpItsOwnHoldAndNoOther(Topology topology) throws Exception {
        CompletableFuture<Thread> thrower = new CompletableFuture<>();
        FaultyJob.run(3, topology.config(), world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() != 0) {
                window.lock(0, SHARED);
            }
            world.barrier();
            meet();
            if (world.rank() == 2) {
                thrower.complete(Thread.currentThread());
                throw new Crash();
            }
            thrower.get().join();
            Communicator survivors = world.shrink();
            if (world.rank() == 0) {
                assertThat(window.tryLock(0, EXCLUSIVE, Duration.ZERO)).isFalse();
            }
            survivors.barrier();
            if (world.rank() == 1) {
                window.unlock(0);
            } else {
                window.lock(0, EXCLUSIVE);
            }
        });
    }

    @Test
    void aWaiterThatHearsOfTheFailureBeforeTheTargetDoesIsNotStranded() throws Exception {
        Wires wires = new Wires();
        // News goes 1, 2 and 4 places round the ring, so rank 1 itself never tells rank 0.
        FaultyJob.run(6, wires.between(Topology.UDP), world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 4) {
                window.lock(0, EXCLUSIVE);
            }
            world.barrier();
            meet();
            if (world.rank() == 4) {
                wires.drop((from, to, datagram) -> to == 0 && Wires.contains(datagram, "threw"));
                throw new Crash();
            } else if (world.rank() == 1) {
                assertBlames(4, () -> window.waitUntil(0, value -> false));
                CompletableFuture.delayedExecutor(200, MILLISECONDS).execute(wires::restore);
                assertBlames(4, () -> window.lock(0, EXCLUSIVE)).withMessageContaining("may be half written");
                assertThat(wires.dropped()).isPositive();
            }
            world.shrink();
        });
    }
}
