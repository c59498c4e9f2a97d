package dev.transom.tools;

import static dev.transom.tools.CommandRun.transom;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ManualTest {
    private static final Path PROJECT = Path.of("..");
    private static final Pattern PROGRAM_AND_OUTPUT =
            Pattern.compile("```java\n(.*?)```.*?```text\n(.*?)```", Pattern.DOTALL);
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:)([^)#]+)");

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"README.md, 1", "docs/guide.md, 3"})
    void eachProgramPrintsWhatThePageShows(String page, int programs) throws Exception {
        List<MatchResult> found = PROGRAM_AND_OUTPUT
                .matcher(Files.readString(PROJECT.resolve(page)))
                .results()
                .toList();

        assertThat(found).hasSize(programs);
        for (MatchResult program : found) {
            Files.writeString(folder.resolve("Shown.java"), program.group(1));
            assertThat(transom(folder, "run", "-n", "4", "Shown.java").lines())
                    .containsExactlyInAnyOrderElementsOf(
                            program.group(2).lines().toList());
        }
    }

    @Test
    void everyLinkLeadsToAFile() throws IOException {
        List<Path> pages = new ArrayList<>(List.of(PROJECT.resolve("README.md")));
        try (Stream<Path> docs = Files.walk(PROJECT.resolve("docs"))) {
            docs.filter(file -> file.toString().endsWith(".md")).forEach(pages::add);
        }
        for (Path page : pages) {
            LOCAL_LINK
                    .matcher(Files.readString(page))
                    .results()
                    .forEach(link -> assertThat(page.resolveSibling(link.group(1)))
                            .as("a link in %s", page)
                            .exists());
        }
    }
}
