package dev.transom.tools;

import static dev.transom.tools.CommandRun.transom;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;
import org.junit.platform.launcher.listeners.TestExecutionSummary;

/**
 * Every Java block of the manual is a whole source file: a JUnit test, or a program whose output is in the next block.
 * That block may start with the command, which is otherwise {@code ./transom run -n 4}.
 */
class ManualTest {
    private static final Path PROJECT = Path.of("..");
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *``` *(\\w*)[^\n]*\n(.*?)^ *```");
    private static final Pattern COMMAND = Pattern.compile("\\$ \\./transom (.*) (\\w+)\\.java\n");
    private static final Pattern TEST_CLASS = Pattern.compile("(?m)^class (\\w+Test) ");
    private static final Pattern LOCAL_LINK = Pattern.compile("]\\((?!https?:)([^)#]*)#?([^)]*)");

    @TempDir
    Path folder;

    @ParameterizedTest(name = "{0}")
    @MethodSource("javaBlocks")
    void eachJavaBlockDoesWhatThePageShows(String place, String source, String nextBlock) throws Exception {
        Matcher test = TEST_CLASS.matcher(source);
        Matcher command = COMMAND.matcher(nextBlock);
        if (test.find()) {
            assertPasses(compile(test.group(1), source));
        } else if (command.lookingAt()) {
            assertPrints(command.group(1), compile(command.group(2), source), nextBlock.substring(command.end()));
        } else {
            assertPrints("run -n 4", compile("Shown", source), nextBlock);
        }
    }

    @Test
    void everyLinkLeadsToAFileAndItsHeading() throws IOException {
        for (Path page : pages()) {
            for (MatchResult link :
                    LOCAL_LINK.matcher(Files.readString(page)).results().toList()) {
                Path file = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                assertThat(file).as("a link in %s", page).exists();
                if (!link.group(2).isEmpty()) {
                    assertThat(Files.readAllLines(file).stream()
                                    .filter(line -> line.startsWith("#"))
                                    .map(line -> line.toLowerCase(Locale.ROOT)
                                            .replaceAll("^#+ |[^\\w -]", "")
                                            .replace(' ', '-')))
                            .as("a link in %s to %s", page, file)
                            .contains(link.group(2));
                }
            }
        }
    }

    static List<String[]> javaBlocks() throws IOException {
        List<String[]> found = new ArrayList<>();
        for (Path page : pages()) {
            String text = Files.readString(page).replace("\r\n", "\n");
            List<MatchResult> blocks = BLOCK.matcher(text).results().toList();
            for (int i = 0; i < blocks.size(); i++) {
                MatchResult block = blocks.get(i);
                if (block.group(1).equalsIgnoreCase("java")) {
                    long line = text.substring(0, block.start()).lines().count() + 1;
                    String next = i + 1 < blocks.size() ? blocks.get(i + 1).group(2) : "";
                    found.add(new String[] {PROJECT.relativize(page) + ":" + line, block.group(2), next});
                }
            }
        }
        return found;
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(PROJECT);
                Stream<Path> docs = Files.walk(PROJECT.resolve("docs"))) {
            return Stream.concat(top, docs)
                    .filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    /** In this JVM, whose compiler stays warm from one block to the next. */
    private String compile(String name, String source) throws IOException {
        Path file = Files.writeString(folder.resolve(name + ".java"), source);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", file.toString()))
                .as("the compiler's status")
                .isZero();
        return name;
    }

    private void assertPrints(String command, String mainClass, String shown) throws Exception {
        String words = command + " -cp . " + mainClass;
        CommandRun.Result result = transom(folder, words.split(" ", -1));

        assertThat(lines(result.out() + result.err())).isNotEmpty().containsExactlyInAnyOrderElementsOf(lines(shown));
        assertThat(result.status() != 0).as("whether the job failed").isEqualTo(shown.contains("transom: "));
    }

    private static List<String> lines(String output) {
        return output.replaceAll("process \\d+", "process N").lines().toList();
    }

    private void assertPasses(String testClass) throws Exception {
        SummaryGeneratingListener listener = new SummaryGeneratingListener();
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
            LauncherFactory.create()
                    .execute(
                            LauncherDiscoveryRequestBuilder.request()
                                    .selectors(selectClass(loader.loadClass(testClass)))
                                    .build(),
                            listener);
        }
        TestExecutionSummary summary = listener.getSummary();
        assertThat(summary.getFailures())
                .extracting(TestExecutionSummary.Failure::getException)
                .isEmpty();
        assertThat(summary.getTestsSucceededCount()).isPositive();
    }
}
