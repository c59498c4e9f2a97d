package dev.transom.tools.observe.check;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.CallEvent.Kind;
import dev.transom.RankMain;
import dev.transom.Transport;
import dev.transom.Window;
import dev.transom.tools.observe.ObservedJob;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CheckTest {
    @ParameterizedTest
    @EnumSource
    void aPlantedRaceIsCaughtWithItsRanksRangeAndLines(Race race) throws IOException {
        for (Transport transport : Transport.values()) {
            ObservedJob job = check(transport, 3, world -> race.program.run(world, world.allocateWindow(64), false));

            assertThat(job.report())
                    .contains("conflict: bytes [32, 40) of window 1 on rank 2")
                    .containsPattern("rank 0: \\w+ at .*\\(Race.java:\\d+\\)")
                    .containsPattern("rank 1: \\w+ at .*\\(Race.java:\\d+\\)");
            assertThat(job.passed()).isFalse();
        }
    }

    @ParameterizedTest
    @EnumSource
    void theSameProgramIsCleanOnceCured(Race race) throws IOException {
        for (Transport transport : Transport.values()) {
            ObservedJob job = check(transport, 3, world -> race.program.run(world, world.allocateWindow(64), true));

            assertThat(job.report()).matches("transom: no conflicts in [1-9][\\d,]* operations?\n");
            assertThat(job.passed()).isTrue();
        }
    }

    @Test
    void anAccessThatIsNeverCompletedIsRememberedThroughManyThatAre() throws IOException {
        ObservedJob job = check(Transport.AUTO, 2, world -> {
            Window forgotten = world.allocateWindow(8).named("left\nopen\033[2J");
            Window busy = world.allocateWindow(8000);
            if (world.rank() == 0) {
                forgotten.putLong(0, 0, 1);
            }
            for (int round = 0; round < 40; round++) {
                for (long offset = 0; offset < 8000; offset += 8) {
                    busy.putLong((world.rank() + round) % 2, offset, round);
                }
                busy.fence();
            }
            if (world.rank() == 1) {
                forgotten.getInt(0, 2);
            }
        });

        assertThat(job.report())
                .startsWith("conflict: bytes [2, 6) of left\\u000aopen\\u001b[2J on rank 0")
                .endsWith("transom: 1 conflict in 80,002 operations\n");
    }

    @Test
    void spansAgreeWithAnArrayOfTheLastAccessToEachByte() {
        Random random = new Random(1);
        Lane lane = new Lane(0, 0);
        Statement statement = new Statement(Kind.PUT, "put", "", "", "", 1, true, false);
        Spans spans = new Spans();
        @Nullable Access[] expected = new Access[2000];
        for (int step = 0; step < 10_000; step++) {
            int start = random.nextInt(expected.length);
            int end = Math.min(expected.length, start + 1 + random.nextInt(step % 50 == 0 ? 200 : 3));
            @Nullable Access[] found = new Access[expected.length];
            spans.forEachOverlap(start, end, (access, from, to) -> Arrays.fill(found, (int) from, (int) to, access));
            @Nullable Access[] wanted = new Access[expected.length];
            System.arraycopy(expected, start, wanted, start, end - start);
            assertThat(found).isEqualTo(wanted);

            Access access = lane.next(statement, Access.Mode.WRITE, new Knowledge(1));
            spans.put(start, end, access);
            Arrays.fill(expected, start, end, access);
            if (step % 2000 == 1999) {
                long oldest = access.number - random.nextInt(100);
                spans.removeIf(old -> old.number < oldest);
                Arrays.setAll(expected, i -> expected[i] == null || expected[i].number < oldest ? null : expected[i]);
            }
        }
    }

    private static ObservedJob check(Transport transport, int ranks, RankMain main) throws IOException {
        return ObservedJob.run(new CheckProbe(), CheckRecorder::new, transport, ranks, main);
    }
}
