package dev.transom.tools;

import static dev.transom.tools.CommandRun.transom;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.tools.CommandRun.Result;
import dev.transom.tools.TestPrograms.Chatters;
import dev.transom.tools.TestPrograms.ShowsWhatItWasGiven;
import java.io.ByteArrayInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RunTest {
    @TempDir
    Path folder;

    @Test
    void withNoProgramItListsTheExamples() throws Exception {
        assertThat(transom(folder, "run").lines())
                .anyMatch(line -> line.matches(" *ring +Passes numbers round a ring"));
    }

    @Test
    void anExampleRunsByNameInAnyLetterCase() throws Exception {
        assertThat(transom(folder, "run", "-np", "3", "--simulate-hosts", "2", "Ring")
                        .lines())
                .containsExactlyInAnyOrder("0 got 2", "1 got 0", "2 got 1");
    }

    @Test
    void everyRankGetsTheOptionsAndArgumentsButOnlyRankZeroTheInput() throws Exception {
        String options = "--transport udp --simulate-hosts 2 --loss 0.01 --jvm-option -Dcolour=red";
        String[] command = TestPrograms.run(options, ShowsWhatItWasGiven.class, "-n", "--help", "a b", "", "@x");
        try (CommandRun run = new CommandRun(folder, transom(command))) {
            assertThat(run.finish("typed\n").lines())
                    .containsExactlyInAnyOrder(
                            "0 [-n, --help, a b, , @x] typed red UDP 2 0.01",
                            "1 [-n, --help, a b, , @x] null red UDP 2 0.01");
        }
    }

    @Test
    void aClassArchiveThatDoesNotFitIsQuietlyIgnored() throws Exception {
        write("stale.jsa", "not an archive ".repeat(100));
        ProcessBuilder command = transom("run", "-n", "1", "ring");
        command.command().add(1, "-Ddev.transom.class.archive=stale.jsa");

        assertThat(CommandRun.run(folder, command).lines()).containsExactly("0 got 0");
    }

    @Test
    void lossBetweenRanksThatShareMemoryGetsAWarning() throws Exception {
        Result result = transom(folder, "run", "-n", "1", "--loss", "0.1", "ring");

        assertThat(result.err()).contains("Add --transport udp");
        assertThat(result.status()).isZero();
    }

    @Test
    void linesOfDifferentRanksNeverMix() throws Exception {
        List<String> lines =
                transom(folder, TestPrograms.run("-n 3", Chatters.class)).lines();

        assertThat(lines)
                .hasSize(3 * Chatters.LINES)
                .allMatch(line -> line.equals(line.substring(0, 1).repeat(Chatters.LENGTH)));
    }

    @Test
    void aCompactSourceFileRunsAndLeavesNoClassFile() throws Exception {
        write("my programs/Hello.java", """
                import dev.transom.*;\r
                void main() { Transom.run(world -> IO.println(world.rank() + " of " + world.size())); }\r
                """);

        assertThat(transom(folder, "run", "my programs/Hello.java").lines())
                .containsExactlyInAnyOrder("0 of 2", "1 of 2");
        assertThat(folder.resolve("my programs").toFile().list()).containsExactly("Hello.java");
    }

    @Test
    void aSourceFileInAPackageFindsTheSourcesItUses() throws Exception {
        write("src/a/b/App.java", """
                package a.b;
                record Before() {}
                public class App { public static void main(String[] args) { IO.println(c.Words.HELLO); } }
                """);
        write("src/c/Words.java", "package c; public enum Words { HELLO }");

        assertThat(transom(folder, "run", "-n", "1", "src/a/b/App.java").lines())
                .containsExactly("HELLO");
    }

    @Test
    void aJarRunsItsMainClassWithTheLibrariesOfAWildcard() throws Exception {
        write("Greeter.java", "class Greeter { static void main() { IO.println(\"from a library\"); } }");
        Files.createDirectory(folder.resolve("lib"));
        runTool("javac", folder.resolve("Greeter.java").toString());
        runTool("jar", "cf", folder.resolve("lib/greeter.jar").toString(), "-C", folder.toString(), "Greeter.class");
        writeJar("app.jar", "Main-Class: Greeter\n");

        assertThat(transom(folder, "run", "-n", "1", "-cp", "lib/*", "app.jar").lines())
                .containsExactly("from a library");
    }

    @Test
    void aCompileErrorIsShownOnce() throws Exception {
        write("Bad.java", "void main() {\n  int x = \"text\";\n}");

        Result result = transom(folder, "run", "-n", "4", "Bad.java");

        assertThat(result.err()).containsOnlyOnce("Bad.java:2: error").endsWith("Bad.java does not compile\n");
        assertThat(result.status()).isEqualTo(2);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            run -n 0 ring                | 2 | from 1 to 256, not 0
            run --loss 5 ring            | 2 | --loss must be at least 0 and below 1
            run --transport tcp ring     | 2 | 'tcp'
            run --jvm-option Xmx1g ring  | 2 | starts with '-'
            run -Xmx1g ring              | 2 | Use --jvm-option -Xmx1g
            run --trace ring             | 2 | name a program after the options
            Ring.java                    | 2 | 'Ring.java' is not a command
            run rnig                     | 2 | 'rnig' is not a .java file, a jar or an example (ring)
            run Missing.java             | 2 | there is no file
            run plain.jar                | 2 | no Main-Class
            run text.jar                 | 2 | cannot read text.jar as a jar
            run -cp .                    | 2 | name the main class
            run -cp . Missing            | 1 | there is no class Missing
            run -cp . java.lang.String   | 1 | has no method void main
            bench put_speed              | 2 | 'put_speed' is not one of put_latency
            """)
    void aMistakeGetsAMessageAndNoStackTrace(String command, int status, String message) throws Exception {
        writeJar("plain.jar", "");
        write("text.jar", "not a jar");

        Result result = transom(folder, command.split(" ", -1));

        assertThat(result.err()).containsOnlyOnce("transom: ").contains(message).doesNotContain("\tat ");
        assertThat(result.out()).isEmpty();
        assertThat(result.status()).isEqualTo(status);
    }

    private void write(String name, String text) throws Exception {
        Path file = folder.resolve(name);
        Files.createDirectories(file.resolveSibling(""));
        Files.writeString(file, text);
    }

    private void writeJar(String name, String attributes) throws Exception {
        byte[] manifest = ("Manifest-Version: 1.0\n" + attributes).getBytes(UTF_8);
        new JarOutputStream(
                        Files.newOutputStream(folder.resolve(name)), new Manifest(new ByteArrayInputStream(manifest)))
                .close();
    }

    private static void runTool(String name, String... arguments) {
        assertThat(ToolProvider.findFirst(name).orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }
}
