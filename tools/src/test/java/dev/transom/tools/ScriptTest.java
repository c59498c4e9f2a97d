package dev.transom.tools;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.tools.CommandRun.Result;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The transom script, in a pretend checkout whose Maven and Java only say how they were called. */
class ScriptTest {
    private static final Path SCRIPT = Path.of("../transom");

    @TempDir
    Path folder;

    private Path checkout;
    private Path link;

    @BeforeEach
    void makeCheckout() throws IOException {
        checkout = folder.toRealPath().resolve("my checkout");
        write(checkout.resolve("pom.xml"), "");
        write(checkout.resolve("tools/pom.xml"), "");
        write(checkout.resolve("tools/src/main/A.java"), "");
        Files.copy(SCRIPT, checkout.resolve("transom"), StandardCopyOption.COPY_ATTRIBUTES);
        link = Files.createSymbolicLink(folder.resolve("link"), Path.of("my checkout/transom"));
        write(folder.resolve("my jdk/release"), "JAVA_VERSION=\"25.0.1\"\n");
        writeScript("my jdk/bin/java", "printf '%s\\n' \"$@\"");
        writeScript("my jdk/bin/javac", "");
        writeScript(
                "bin/mvn",
                "echo maven ran; mkdir -p examples/target/lib; touch examples/target/a.jar examples/target/lib/b.jar");
    }

    @Test
    void itBuildsOnceAndPassesArgumentsThroughALinkFromAnotherFolder() throws Exception {
        Result first = run("run", "two words", "*");
        Result second = run("run", "two words", "*");

        assertThat(first.err()).contains("maven ran");
        assertThat(first.out()).isEqualTo(second.out());
        assertThat(second.lines())
                .contains(checkout + "/target/lib/*")
                .endsWith(Main.class.getName(), "run", "two words", "*");
    }

    @Test
    void execGivesTheJvmOptionsBeforeTheProgramToTheRanksOwnJvm() throws Exception {
        Result result =
                run("exec", "-cp", "a", "--jvm-option", "-Da=b c", "--jvm-option=-Xmx1g", "A", "--jvm-option=-no");

        assertThat(result.out().lines().takeWhile(word -> !word.equals("-cp")).skip(2))
                .containsExactly("-Da=b c", "-Xmx1g");
    }

    @Test
    void aChangedSourceIsBuiltAndAFailedBuildRunsNothing() throws Exception {
        assertThat(run().status()).isZero();
        Files.setLastModifiedTime(
                checkout.resolve("tools/src/main/A.java"),
                FileTime.from(Instant.now().plusSeconds(5)));
        writeScript("bin/mvn", "exit 1");

        Result result = run();

        assertThat(result.err()).contains("the build failed");
        assertThat(result.out()).isEmpty();
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    void anOlderJavaHomeIsPassedOver() throws Exception {
        assertThat(run("--print-jdk").out()).contains("my jdk");
        write(folder.resolve("my jdk/release"), "JAVA_VERSION=\"17.0.15\"\n");

        assertThat(run("--print-jdk").out()).doesNotContain("my jdk");
    }

    private Result run(String... arguments) throws Exception {
        ProcessBuilder builder = new ProcessBuilder(link.toString());
        builder.command().addAll(List.of(arguments));
        builder.environment().put("JAVA_HOME", folder.resolve("my jdk").toString());
        builder.environment().put("PATH", folder.resolve("bin") + ":" + System.getenv("PATH"));
        return CommandRun.run(folder, builder);
    }

    private void writeScript(String name, String body) throws IOException {
        Path script = folder.resolve(name);
        write(script, "#!/bin/sh\n" + body + "\n");
        assertThat(script.toFile().setExecutable(true)).isTrue();
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.resolveSibling(""));
        Files.writeString(file, text);
    }
}
