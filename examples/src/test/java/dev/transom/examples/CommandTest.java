package dev.transom.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.tools.Main;
import dev.transom.tools.launch.Example;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The examples as a user starts them. */
class CommandTest {
    @Test
    void everyListedExampleHasAMainMethod() {
        assertThat(Example.all())
                .isNotEmpty()
                .allSatisfy(example ->
                        assertThat(Class.forName(example.mainClass())).hasPublicMethods("main"));
    }

    @Test
    void theStencilShowsItsVerifiedResultAndRateOnce() throws Exception {
        assertThat(transom("run -n 3 --transport udp stencil --size 104 --iterations 9", 0))
                .containsOnlyOnce("verified: all 10,000 interior points are 20\n")
                .containsOnlyOnce("MFlop/s");
    }

    @Test
    void aBadOptionIsExplainedOnce() throws Exception {
        assertThat(transom("run -n 2 stencil --size big", 2))
                .containsOnlyOnce("'big' is not an int")
                .doesNotContain("\tat ");
    }

    private static String transom(String arguments, int expectedStatus) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder builder = new ProcessBuilder(java, "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");
        builder.environment().put("CLASSPATH", System.getProperty("java.class.path"));
        builder.command().addAll(List.of((Main.class.getName() + " " + arguments).split(" ", -1)));
        Process process = builder.redirectErrorStream(true).start();
        try {
            // The output is far smaller than the pipe, and this wait can be interrupted.
            int status = process.waitFor();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(status).as(output).isEqualTo(expectedStatus);
            return output;
        } finally {
            process.destroy();
        }
    }
}
