package dev.transom.io;

import static dev.transom.io.Fixtures.filled;
import static dev.transom.io.Fixtures.open;
import static dev.transom.io.Fixtures.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.Shape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExtentsTest {
    /** Each rank's extent is start+length. */
    @ParameterizedTest(name = "{0}")
    @CsvSource(textBlock = """
            ascending,                         0+10 20+10 40+10 60+10,  false
            descending,                        60+10 40+10 20+10 0+10,  false
            touching,                          10+10 0+10 30+10 20+10,  false
            rank 0 empty inside another,       5+0 0+10 10+10 20+10,    false
            others empty inside another,       0+10 5+0 10+10 15+0,     false
            all empty,                         5+0 5+0 0+0 5+0,         false
            one byte shared,                   0+10 9+10 30+10 40+10,   true
            shared by ranks that are far apart, 0+10 20+10 40+10 9+1,   true
            shared across an empty rank,       0+10 50+0 9+10 40+10,    true
            one inside another,                0+100 200+1 300+1 50+1,  true
            """)
    void onlyASharedByteMakesExtentsInterleave(String name, String extents, boolean expected) {
        run(4, world -> {
            String[] own = extents.split(" ", -1)[world.rank()].split("\\+", -1);
            Pieces pieces = new Pieces(Long.parseLong(own[0]), Shape.contiguous(Long.parseLong(own[1])));

            Extents all = Extents.of(new Team(world, Path.of("unused")), FileCall.WRITE_ALL, pieces);

            assertThat(all.interleave()).as(name).isEqualTo(expected);
        });
    }

    @Test
    void ranksWhoseBlocksDoNotInterleaveEachWriteTheirOwn(@TempDir Path folder) {
        run(3, world -> {
            // Each shape starts at offset 0, but its first byte does not.
            long row = 2L - world.rank();
            Shape band = Shape.subarray(1, new long[] {3, 1000}, new long[] {row, 0}, new long[] {1, 1000});
            List<String> accesses = new ArrayList<>();
            try (ParallelFile file = open(world, folder.resolve("f"), (at, bytes) -> accesses.add(at + "+" + bytes))) {
                file.writeAll(0, band, filled(1000, 1));
            }
            assertThat(accesses).containsExactly(row * 1000 + "+1000");
        });
    }
}
