package dev.transom.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.Config;
import dev.transom.RankMain;
import dev.transom.Transport;
import dev.transom.examples.bfs.Bfs;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each example checks all of its result. These tests run them, and show that those checks can fail. */
class KernelsTest {
    private static RankMain example(String commandLine) {
        String[] words = commandLine.split(" ", 2);
        RankMain example = switch (words[0]) {
            case "stencil" -> new Stencil();
            case "transpose" -> new Transpose();
            case "randomaccess" -> new RandomAccess();
            case "bfs" -> new Bfs();
            case "matmul" -> new Matmul();
            case "hashtable" -> new HashTable();
            default -> throw new IllegalArgumentException(commandLine);
        };
        return Runs.with(example, words[1]);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1 | stencil --size 5 --iterations 1              | all 1 interior points are 4
            3 | stencil --size 50 --radius 3 --iterations 10 | all 1,936 interior points are 22
            8 | stencil --size 7 --radius 3 --iterations 3   | all 1 interior points are 8
            1 | transpose --size 1 --iterations 1            | all 1 elements are exact
            3 | transpose --size 100 --iterations 3          | all 10,000 elements are exact
            8 | transpose --size 5 --iterations 3            | all 25 elements are exact
            3 | transpose --size 203 --warmup 0              | all 41,209 elements are exact
            2 | stencil --size 20 --warmup 5 --iterations 2  | all 256 interior points are 14
            3 | randomaccess --scale 10 --warmup 1001        | restores all 1,024 words
            1 | randomaccess --scale 10                      | restores all 1,024 words
            3 | randomaccess --scale 14                      | restores all 16,384 words
            8 | randomaccess --scale 2 --updates 100003      | restores all 4 words
            1 | bfs --scale 8 --iterations 1                 | 256 vertices and 4,096 edges
            3 | bfs --scale 10 --iterations 2                | 1,024 vertices and 16,384 edges
            8 | bfs --scale 2 --iterations 2                 | 4 vertices and 64 edges
            1 | matmul --size 10 --iterations 1              | all 100 elements are exact, and each of 1 tasks
            3 | matmul --size 50 --tile 8 --iterations 2     | all 2,500 elements are exact, and each of 343 tasks
            8 | matmul --size 9 --tile 5 --iterations 2      | all 81 elements are exact, and each of 8 tasks
            1 | hashtable --keys 1 --insertions 5            | 1 keys have one slot each
            3 | hashtable --keys 100 --insertions 20000      | 100 keys have one slot each
            8 | hashtable --keys 3 --insertions 20000        | 3 keys have one slot each
            """)
    void theResultIsRightEvenWhereSharesAreUnevenOrEmpty(int ranks, String commandLine, String verdict) {
        assertThat(Runs.output(ranks, Config.defaults(), example(commandLine))).containsOnlyOnce(verdict);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            3 | stencil --size 100 --iterations 20        | all 9,216 interior points are 42
            3 | transpose --size 200 --iterations 10      | all 40,000 elements are exact
            3 | randomaccess --scale 18                   | restores all 262,144 words
            8 | randomaccess --scale 14                   | restores all 16,384 words
            3 | bfs --scale 11 --iterations 2             | with the levels of a serial search
            3 | matmul --size 90 --tile 20 --iterations 1 | all 8,100 elements are exact
            3 | hashtable --keys 200 --insertions 400     | the count that a HashMap gives
            """)
    void theResultIsRightOverUdpWithLoss(int ranks, String commandLine, String verdict) {
        assertThat(Runs.output(ranks, Runs.config(Transport.UDP, 0.05), example(commandLine)))
                .containsOnlyOnce(verdict);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            stencil --size 20 --iterations 2       | put            | 32 of 256 points
            transpose --size 20 --iterations 2     | accumulate     | 100 of 400 elements
            randomaccess --scale 10                | accumulateLong | 1 of 1024 words
            hashtable --keys 50 --insertions 100   | accumulateLong | 1 of 50 keys
            """)
    void oneLostOperationGivesAWrongResult(String commandLine, String method, String complaint) {
        AtomicBoolean lost = new AtomicBoolean();
        RankMain lossy =
                Runs.meddled(example(commandLine), 1, (name, _) -> !name.equals(method) || lost.getAndSet(true));

        assertThatThrownBy(() -> Runs.output(2, Config.defaults(), lossy))
                .hasMessageContaining("wrong result: " + complaint);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            matmul --size 8 --tile 4 | accumulate     | 56 of 64 elements
            bfs --scale 4            | accumulateLong | vertices have a wrong level or parent
            """)
    void losingEveryAccumulateGivesAWrongResult(String commandLine, String method, String complaint) {
        RankMain lossy = Runs.meddled(example(commandLine), 0, (name, _) -> !name.equals(method));

        assertThatThrownBy(() -> Runs.output(1, Config.defaults(), lossy)).hasMessageContaining(complaint);
    }

    @Test
    void aParentThatIsNoNeighbourGivesAWrongResult() {
        RankMain misled = Runs.meddled(example("bfs --scale 8"), 0, (name, arguments) -> {
            if (name.equals("accumulateLong")) {
                arguments[2] = (long) arguments[2] ^ 1;
            }
            return true;
        });

        assertThatThrownBy(() -> Runs.output(1, Config.defaults(), misled))
                .hasMessageContaining("vertices have a wrong level or parent");
    }

    @Test
    void aCounterThatSkipsTasksGivesAWrongResult() {
        RankMain skipping = Runs.meddled(example("matmul --size 8 --tile 4"), 0, (name, arguments) -> {
            if (name.equals("getAndAccumulateLong")) {
                arguments[2] = 2L;
            }
            return true;
        });

        assertThatThrownBy(() -> Runs.output(1, Config.defaults(), skipping))
                .hasMessageContaining("4 of 8 tasks were not taken once a pass");
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            stencil --size 4,             --size must be
            stencil --radius 0,           --radius must be
            stencil --iterations 0,       --iterations must be
            stencil --warmup -1,          --warmup must be at least 0
            transpose --size 0,           --size must be from 1
            randomaccess --scale 64,      --scale must be from 0 to 40
            randomaccess --updates 0,     --updates must be from 1
            bfs --scale 26,               --scale must be from 1 to 25
            bfs --root 3,                 --root needs --edges
            matmul --size 1024 --tile 1,  --tile must be from 4
            hashtable --keys 0,           --keys must be from 1
            """)
    void optionsOutsideTheLimitsAreRefused(String commandLine, String complaint) {
        assertThatThrownBy(() -> Runs.output(1, Config.defaults(), example(commandLine)))
                .hasMessageContaining(complaint);
    }
}
