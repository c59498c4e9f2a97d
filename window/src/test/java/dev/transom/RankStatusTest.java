package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Predicate;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RankStatusTest {
    @TempDir
    Path directory;

    @Test
    void aWaitIsShownWhileItLastsAndNothingOnceTheJobHasEnded() {
        Config config = Config.builder().directory(directory).build();

        Transom.runLocal(2, config, world -> {
            Window window = world.allocateWindow(64);
            if (world.rank() == 1) {
                window.waitUntil(24, value -> value == 1);
            } else {
                // It may first show that it is still making the window.
                RankStatus waiter = await(
                        config,
                        1,
                        status -> status.waits().size() == 1
                                && status.waits().getFirst().what().contains("offsets [24]"));
                assertThat(waiter.ranks()).isEqualTo(2);
                assertThat(waiter.pid()).isEqualTo(ProcessHandle.current().pid());
                assertThat(waiter.calls()).isNegative();
                window.signal(1, 24, 1, Op.SUM);
                await(
                        config,
                        1,
                        status -> status.waits().stream()
                                .noneMatch(wait -> wait.what().contains("[24]")));
            }
            world.barrier();
        });

        assertThat(RankStatus.ofRunningRanks(config)).isEmpty();
    }

    @Test
    void trafficLossAndBackPressureAreCounted() {
        Config config = Topology.UDP.config().loss(0.1).directory(directory).build();

        Transom.runLocal(2, config, world -> {
            Window window = world.allocateWindow(8 << 20);
            if (world.rank() == 0) {
                for (int i = 0; i < 1000; i++) {
                    window.putLong(1, 0, i);
                }
                // A fetch is bounded by a credit far smaller than this.
                window.get(1, 0, MemorySegment.ofArray(new byte[8 << 20]));
                window.flush(1);
                await(config, 0, status -> status.operationsSent() > 1000 && status.backPressure() > 0);
                await(config, 1, status -> status.bytesSent() >= 8 << 20 && status.retransmits() > 0);
            }
            world.barrier();
        });
    }

    @Test
    void directCallsAreCountedOnRequest() {
        Config config = Config.builder().countCalls(true).directory(directory).build();

        Transom.runLocal(1, config, world -> {
            Window window = world.allocateWindow(8);
            window.putLong(0, 0, 1);
            window.flush(0);
            window.getInt(0, 0);

            RankStatus status = await(config, 0, seen -> seen.calls() == 2 && seen.callBytes() == 12);
            assertThat(status.operationsSent()).isZero();
        });
    }

    @Test
    void slowWaitsAndPeerFailuresAreFlightRecorderEvents() throws Exception {
        Path file = directory.resolve("job.jfr");
        try (Recording recording = new Recording()) {
            recording.start();
            assertThatThrownBy(() -> Topology.DIRECT.run(2, world -> {
                        Window window = world.allocateWindow(8);
                        if (world.rank() == 1) {
                            window.waitUntil(0, value -> false, Duration.ofMillis(300));
                            throw new IllegalStateException("planned");
                        }
                        world.barrier();
                    }))
                    .hasMessageContaining("planned");
            recording.dump(file);
        }

        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        assertThat(events)
                .filteredOn(event -> event.getEventType().getName().equals("dev.transom.SlowWait"))
                .anyMatch(event -> event.getString("waitingFor").contains("offsets [0]")
                        && event.getDuration("waited").toMillis() >= 300);
        assertThat(events)
                .filteredOn(event -> event.getEventType().getName().equals("dev.transom.PeerFailure"))
                .anyMatch(event -> event.getInt("rank") == 0
                        && event.getInt("failedRank") == 1
                        && event.getString("reason").contains("planned"));
    }

    /** The test's deadline ends this if the status never comes. */
    private static RankStatus await(Config config, int rank, Predicate<RankStatus> expected)
            throws InterruptedException {
        while (true) {
            RankStatus status = RankStatus.ofRunningRanks(config).get(rank);
            if (expected.test(status)) {
                return status;
            }
            Thread.sleep(10);
        }
    }
}
