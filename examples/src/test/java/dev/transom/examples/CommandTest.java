package dev.transom.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.Config;
import dev.transom.Progress;
import dev.transom.RankMain;
import dev.transom.Transom;
import dev.transom.examples.orderbook.OrderBook;
import dev.transom.tools.Main;
import dev.transom.tools.launch.Example;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    @ParameterizedTest
    @ValueSource(
            strings = {
                "stencil --size 50 --iterations 5",
                "transpose --size 50 --iterations 3",
                "randomaccess --scale 12",
                "bfs --scale 8 --iterations 2",
                "matmul --size 50 --tile 10 --iterations 2",
                "hashtable --keys 300 --insertions 1000",
                "orderbook --warmup 0 --orders 2000",
                "checkpoint --size 100"
            })
    void anExampleRunsCleanUnderTheCheck(String example) throws Exception {
        assertThat(transom("run -n 3 --simulate-hosts 2 --jvm-option -XX:TieredStopAtLevel=1 --check " + example, 0))
                .containsPattern("no conflicts in [1-9]");
    }

    @Test
    void aBadOptionIsExplainedOnce() throws Exception {
        assertThat(transom("run -n 2 stencil --size big", 2))
                .containsOnlyOnce("'big' is not an int")
                .doesNotContain("\tat ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"auto", "udp"})
    void theOtherTradersFinishWhenOneProcessDies(String transport) throws Exception {
        String job = "run -n 3 --keep-going --transport " + transport + " -cp . " + DyingTrader.class.getName();

        assertThat(transom(job, DyingTrader.STATUS))
                .contains("of which 1 failed", "equal a serial replay", "of 5,000 orders");
    }

    /** The order book, whose rank 1 halts in the middle of trading. */
    public static final class DyingTrader {
        static final int STATUS = 9;

        private DyingTrader() {}

        public static void main(String[] args) {
            RankMain day = Runs.with(new OrderBook(), "--warmup 0 --orders 5000");
            Transom.run(
                    Config.builder().progress(Progress.MANUAL).build(), Runs.meddled(day, 1, (method, arguments) -> {
                        if (method.equals("putAndSignal") && (long) arguments[4] == 500) {
                            Runtime.getRuntime().halt(STATUS);
                        }
                        return true;
                    }));
        }
    }

    private static String transom(String arguments, int expectedStatus) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder builder = new ProcessBuilder(
                java, "-XX:TieredStopAtLevel=1", "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");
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
