package dev.transom;

import static dev.transom.FaultyJob.assertBlames;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Ranks that do not make the same calls. */
class MisuseTest {
    private record Attempt(String name, Consumer<Communicator> call) {}

    @OnEveryPath
    void anyTwoDifferentCollectivesThrowOnEveryRankNameBothAndChangeNothing(Topology topology) {
        topology.run(5, world -> {
            long[] buffer = new long[10_000];
            Arrays.fill(buffer, world.rank() + 1);
            long[] before = buffer.clone();
            List<Attempt> attempts = attemptsOn(MemorySegment.ofArray(buffer));
            int turn = 0;
            for (Attempt usual : attempts) {
                for (Attempt odd : attempts.subList(0, attempts.indexOf(usual))) {
                    int oddRank = turn++ % world.size();
                    assertThatExceptionOfType(TransomException.class)
                            .isThrownBy(() -> (world.rank() == oddRank ? odd : usual).call.accept(world))
                            .withMessageContainingAll(
                                    "mismatched", "rank " + oddRank + " called " + odd.name, usual.name);
                }
            }
            assertThat(buffer).isEqualTo(before);
            assertThat(world.allReduce(1, Op.SUM)).isEqualTo(5);
        });
    }

    @OnEveryPath
    void aRankThatReturnsInsteadOfJoiningACollectiveIsNamed(Topology topology) {
        topology.run(5, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() != 2) {
                assertBlames(2, window::fence).withMessageContaining("left the job");
                assertBlames(2, world::barrier).withMessageContaining("left the job");
                assertBlames(2, () -> window.start(2)).withMessageContaining("left the job");
            }
        });
    }

    @Test
    void aWaitOfAMinuteLogsOnceWhatItIsForAndForWhom() throws Exception {
        List<String> linesBeforeAMinute = new ArrayList<>();
        MemoryPair pair = new MemoryPair();
        try (LogCapture log = new LogCapture()) {
            FutureTask<Transom> second = new FutureTask<>(() -> pair.join(1));
            Thread.ofPlatform().daemon().start(second);
            Transom early = pair.join(0);
            Transom late = second.get();

            // Each cycle of rank 0 takes a second, and rank 1 comes after three minutes.
            pair.onPoll = rank -> {
                long seconds = rank == 0 ? pair.nowNs.addAndGet(1_000_000_000) / 1_000_000_000 : 0;
                if (seconds == 59) {
                    linesBeforeAMinute.addAll(log.lines());
                } else if (seconds == 180) {
                    late.world().barrier(Request.create());
                }
            };
            early.world().barrier();

            assertThat(linesBeforeAMinute).isEmpty();
            assertThat(log.lines())
                    .containsExactly("Rank 0 has waited 60 s for barrier: for rank 1 or a rank that it waits for");
        }
    }

    private static List<Attempt> attemptsOn(MemorySegment large) {
        MemorySegment small = large.asSlice(0, 40);
        MemorySegment other = large.asSlice(800, 200);
        return List.of(
                new Attempt("barrier", Communicator::barrier),
                new Attempt("broadcast of 40 bytes, root 0", world -> world.broadcast(0, small)),
                new Attempt("broadcast of 40 bytes, root 1", world -> world.broadcast(1, small)),
                new Attempt("broadcast of 80000 bytes, root 0", world -> world.broadcast(0, large)),
                new Attempt("allReduce of 8 bytes, SUM of LONG", world -> world.allReduce(1, Op.SUM)),
                new Attempt("allReduce of 8 bytes, MAX of LONG", world -> world.allReduce(1, Op.MAX)),
                new Attempt("allReduce of 8 bytes, SUM of DOUBLE", world -> world.allReduce(1.0, Op.SUM)),
                new Attempt("allReduce of 80000 bytes", world -> world.allReduce(large, large, DataType.LONG, Op.SUM)),
                new Attempt("scan of 40 bytes", world -> world.scan(small, small, DataType.LONG, Op.SUM)),
                new Attempt("allGather of 40 bytes", world -> world.allGather(small, other)),
                new Attempt("allToAll", world -> world.allToAll(small, other.asSlice(0, 40))),
                new Attempt("split", world -> world.split(0, 0)),
                new Attempt("allocateWindow", world -> world.allocateWindow(8)),
                new Attempt("createWindow", world -> world.createWindow(large)));
    }
}
