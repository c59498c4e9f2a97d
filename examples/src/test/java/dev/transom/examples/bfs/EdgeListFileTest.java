package dev.transom.examples.bfs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.Config;
import dev.transom.examples.Runs;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EdgeListFileTest {
    @TempDir
    Path folder;

    private Path file(String text) throws IOException {
        return Files.writeString(folder.resolve("edges.txt"), text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n0\t900\n900\t17\n",
                "\uFEFF# a comment\r\n0 900\r\n\r\n  900   17  ",
                "00 0900 # the first\r900\u00A017\r",
                "0 900 -1 1217567877\n900 17 0.5 1217573801\n",
                "116374117927631468606 116374117927631468607\n116374117927631468607 5\n"
            })
    void everySpellingOfAPathOfThreeGivesTheSameGraph(String text) throws IOException {
        Edges edges = EdgeListFile.read(file(text), null);

        assertThat(edges.ends()).containsExactly(0, 1, 1, 2);
        assertThat(edges.vertices()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            7        | line 4 is '7': an edge needs two ids
            7 x      | line 4 is '7 x': an id must be a whole number
            7,8      | line 4 is '7,8': an id must be a whole number
            7 -8     | line 4 is '7 -8': an id must be a whole number
            7 8.5    | line 4 is '7 8.5': an id must be a whole number
            7 1 000  | line 4 is '7 1 000': it has 3 columns, but the first edge has 2
            7 \033[m | line 4 is '7 ?[m'
            """)
    void aBadLineIsNamed(String line, String complaint) {
        assertThatThrownBy(() -> EdgeListFile.read(file("# edges\r\n1 2\r\n\r\n" + line + "\r\n2 3\r\n"), null))
                .hasMessageStartingWith(complaint);
    }

    @Test
    void aFileWithoutEdgesOrWithoutTheRootIsRefused() {
        assertThatThrownBy(() -> EdgeListFile.read(file("# nothing\n"), null)).hasMessageContaining("no edges");
        assertThatThrownBy(() -> EdgeListFile.read(file("1 2\n"), "3")).hasMessageContaining("no edge has the id '3'");
    }

    @Test
    void aZippedListIsSearchedFromTheRootThatIsNamed() throws IOException {
        Path zipped = folder.resolve("edges.txt.gz");
        try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(zipped))) {
            out.write("1 2\n40 30\n30 20\n20 20\n10 20\n".getBytes(UTF_8));
        }

        assertThat(Runs.output(3, Config.defaults(), Runs.with(new Bfs(), "--root 10 --edges " + zipped)))
                .contains("6 vertices and 5 edges", "a tree of 4 vertices and depth 3");
    }

    @Test
    void everyRankRefusesAFileThatRankZeroCannotRead() {
        String options = "--edges " + folder.resolve("missing");

        Runs.output(
                3,
                Config.defaults(),
                world -> assertThatThrownBy(() -> Runs.with(new Bfs(), options).run(world))
                        .isInstanceOf(IllegalArgumentException.class)
                        .hasMessageEndingWith(world.rank() == 0 ? "missing: no such file or directory" : ""));
    }
}
