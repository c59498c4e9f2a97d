package dev.transom.tools.observe.profile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.Communicator;
import dev.transom.RankMain;
import dev.transom.Request;
import dev.transom.Scope;
import dev.transom.Transport;
import dev.transom.Window;
import dev.transom.tools.observe.ObservedJob;
import dev.transom.tools.observe.Probe;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ProfileTest {
    private static final MemorySegment TEN_BYTES = MemorySegment.ofArray(new byte[10]);

    @ParameterizedTest
    @EnumSource
    void theProgramsViewHasTenPutsAndFiveWrites(Transport transport) throws IOException {
        assertThat(profile(new ProfileProbe(false), transport, 2, ProfileTest::putsAndWrites))
                .containsPattern("\n  put +10 +100 B ")
                .containsPattern("\n  write \\(scope\\) +5 +150 B ")
                .containsPattern("\n  total +\\d+ +250 B ")
                .containsPattern("origin +0 +1\n +0 +- +250 B\n +1 +- +-\n")
                .doesNotContain("under");
    }

    @ParameterizedTest
    @EnumSource
    void theFullViewHasTwentyFivePutsOfWhichFifteenAreUnderTheWrites(Transport transport) throws IOException {
        assertThat(profile(new ProfileProbe(true), transport, 2, ProfileTest::putsAndWrites))
                .containsPattern("\n  put +25 +250 B ")
                .containsPattern("\n    under write +15 +150 B ")
                .containsPattern("\n    directly +10 +100 B ")
                .containsPattern("\n  write \\(scope\\) +5 ")
                .containsPattern("\n  total +\\d+ +250 B ");
    }

    @Test
    void noTimeCountsTwiceInATotal() throws IOException {
        Probe totals = new Probe() {
            @Override
            public Class<ProfileRecorder> recorder() {
                return ProfileRecorder.class;
            }

            @Override
            public boolean report(List<InputStream> byRank, PrintStream out) throws IOException {
                RankProfile rank = RankProfile.read(new DataInputStream(byRank.getFirst()));
                long programsNs = CallTable.total(new CallTable(List.of(rank)).programsView()).ownNs;
                assertThat(programsNs)
                        .isEqualTo(CallTable.total(rank.rows).ownNs)
                        .isBetween(200_000_000L, rank.elapsedNs);
                return true;
            }
        };

        profile(totals, Transport.AUTO, 1, world -> {
            try (Scope outer = world.transom().scope("outer");
                    Scope inner = world.transom().scope("inner")) {
                world.allocateWindow(8).waitUntil(0, value -> false, Duration.ofMillis(200));
            }
        });
    }

    @Test
    void aWaitIsShownWithItsWindowAndLine() throws IOException {
        assertThat(profile(
                        new ProfileProbe(false),
                        Transport.AUTO,
                        1,
                        world -> world.allocateWindow(8)
                                .named("inbox")
                                .waitUntil(0, value -> false, Duration.ofMillis(5))))
                .containsPattern("0  waitUntil\\(0\\) on inbox +1 .*\\(ProfileTest.java:\\d+\\)");
    }

    @Test
    void endlessNamesShareOneRow() throws IOException {
        assertThat(profile(new ProfileProbe(false), Transport.AUTO, 1, world -> {
                    for (int i = 0; i < 1000; i++) {
                        world.transom().scope("order " + i).close();
                    }
                }))
                .containsPattern("\\(other names\\) \\(scope\\) +800 ");
    }

    /** Each write makes one put itself, and two from callbacks. */
    private static void putsAndWrites(Communicator world) {
        Window window = world.allocateWindow(10);
        for (int i = 0; world.rank() == 0 && i < 5; i++) {
            Request<Integer> write = Request.of(3, (request, left) -> {
                if (left > 1) {
                    window.put(1, 0, TEN_BYTES, request.context(left - 1));
                }
            });
            try (Scope scope = world.transom().scope("write")) {
                window.put(1, 0, TEN_BYTES, write);
            }
            window.put(1, 0, TEN_BYTES);
            window.put(1, 0, TEN_BYTES);
            write.await();
        }
    }

    private static String profile(Probe probe, Transport transport, int ranks, RankMain main) throws IOException {
        return ObservedJob.run(probe, ProfileRecorder::new, transport, ranks, main)
                .report();
    }
}
