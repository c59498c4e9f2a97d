package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConfigTest {
    @AfterEach
    void clearProperties() {
        Setting.ALL.forEach(setting -> System.clearProperty(setting.property()));
    }

    @Test
    void theDefaultsAreThoseThatTheDocumentationStates() {
        Config config = Config.defaults();
        assertThat(config.transport()).isEqualTo(Transport.AUTO);
        assertThat(config.progress()).isEqualTo(Progress.AUTOMATIC);
        assertThat(config.joinTimeout()).hasSeconds(60);
        assertThat(config.failureTimeout()).hasSeconds(10);
        assertThat(config.directory()).isDirectory();
        assertThat(config.socketBuffer()).isEqualTo(4 << 20);
        assertThat(config.simulatedHosts()).isEqualTo(1);
        assertThat(config.loss()).isZero();
        assertThat(config.lossSeed()).isEqualTo(1);
    }

    @Test
    void aBuilderSetsEveryValueAndLeavesEarlierConfigsAlone() {
        Config.Builder builder = Config.builder()
                .transport(Transport.UDP)
                .progress(Progress.MANUAL)
                .joinTimeout(Duration.ofMillis(1500))
                .failureTimeout(Duration.ofMinutes(2))
                .directory(Path.of("some place"))
                .socketBuffer(1 << 17)
                .simulatedHosts(3)
                .loss(0.25)
                .lossSeed(-9);
        Config config = builder.build();
        builder.simulatedHosts(4);
        assertThat(config.toBuilder().lossSeed(5).build().lossSeed()).isEqualTo(5);
        assertIsTheSample(config);
        assertIsTheSample(config.toBuilder().build());
        assertThat(config.toString()).contains("transom.simulated.hosts=3");
    }

    @Test
    void propertiesMayHaveSpacesLineEndsAndAnyLetterCase() {
        setUntidyProperties();
        assertIsTheSample(Config.defaults());
        assertThat(Config.builder().transport(Transport.AUTO).build().transport())
                .isEqualTo(Transport.AUTO);
    }

    @Test
    void aPropertyWinsOverAVariableUnlessItIsBlank() {
        Function<String, String> variables = name -> name.equals("TRANSOM_SIMULATED_HOSTS") ? " 5 " : "";
        assertThat(Setting.SIMULATED_HOSTS.lookUp(_ -> "2", variables)).isEqualTo(2);
        assertThat(Setting.SIMULATED_HOSTS.lookUp(_ -> " ", variables)).isEqualTo(5);
        assertThat(Setting.SIMULATED_HOSTS.lookUp(_ -> "", _ -> "\r")).isEqualTo(1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Setting.SIMULATED_HOSTS.lookUp(_ -> "", _ -> "two"))
                .withMessage("TRANSOM_SIMULATED_HOSTS must be 1 or more, not 'two'");
    }

    @ParameterizedTest
    @CsvSource({
        "transom.transport, tcp, 'one of [auto, udp]'",
        "transom.progress, auto, 'one of [automatic, manual]'",
        "transom.join.timeout, 60, with its unit",
        "transom.join.timeout, -1s, from 300ms",
        "transom.failure.timeout, 499ms, from 500ms",
        "transom.failure.timeout, 99999999999999999999h, ten years",
        "transom.socket.buffer, 4M, with no unit",
        "transom.socket.buffer, 4294967296, to 2^31",
        "transom.simulated.hosts, 0, 1 or more",
        "transom.loss, 5%, 0.05 is 5%",
        "transom.loss, 1, below 1",
        "transom.loss, NaN, at least 0",
        "transom.loss.seed, 1.5, a whole number"
    })
    void aBadPropertyIsNamedWithItsValueAndWhatWouldDo(String property, String value, String advice) {
        System.setProperty(property, value);
        assertThatIllegalArgumentException()
                .isThrownBy(Config::defaults)
                .withMessageContainingAll(property, "'" + value + "'", advice);
    }

    @Test
    void aBuilderRefusesABadValueAndKeepsTheOldOne() {
        Config.Builder builder = Config.builder();
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.loss(5))
                .withMessageContainingAll("transom.loss", "5.0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.socketBuffer(-1))
                .withMessageContaining("-1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.simulatedHosts(0))
                .withMessageContaining("1 or more");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.joinTimeout(Duration.ZERO))
                .withMessageContaining("0ms");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> builder.failureTimeout(Duration.ofSeconds(Long.MAX_VALUE)))
                .withMessageContaining("ten years");
        assertThat(builder.build()).hasToString(Config.defaults().toString());
    }

    @Test
    void settingsSurviveTheTripThroughTheEnvironment() {
        setUntidyProperties();
        Map<String, String> variables = Config.defaults().toEnvironment();
        for (Setting<?> setting : Setting.ALL) {
            Object fromProperties = setting.lookUp(name -> System.getProperty(name, ""), _ -> "");
            Object fromVariables = setting.lookUp(_ -> "", name -> variables.getOrDefault(name, ""));
            assertThat(fromVariables).isEqualTo(fromProperties);
        }
    }

    @Test
    void aMisspeltSettingGetsOneWarningThatLeavesOutItsValue() {
        System.setProperty("transom.failureTimeout", "77s");
        System.setProperty("transom.loss.seed", "3");
        try (LogCapture log = new LogCapture()) {
            Transom.runLocal(2, Config.defaults(), Communicator::barrier);
            assertThat(log.lines())
                    .singleElement()
                    .asString()
                    .contains("properties [transom.failureTimeout]", "transom.failure.timeout")
                    .doesNotContain("77s");
        } finally {
            System.clearProperty("transom.failureTimeout");
        }
    }

    private static void setUntidyProperties() {
        Map.of(
                        "transom.transport", " Udp\r\n",
                        "transom.progress", "\tMANUAL ",
                        "transom.join.timeout", " 1.5 S ",
                        "transom.failure.timeout", "2m",
                        "transom.directory", " some place\r",
                        "transom.socket.buffer", " 131072 ",
                        "transom.simulated.hosts", "3\n",
                        "transom.loss", " .25",
                        "transom.loss.seed", "-9 ")
                .forEach(System::setProperty);
    }

    private static void assertIsTheSample(Config config) {
        assertThat(List.of(
                        config.transport(),
                        config.progress(),
                        config.joinTimeout(),
                        config.failureTimeout(),
                        config.directory(),
                        config.socketBuffer(),
                        config.simulatedHosts(),
                        config.loss(),
                        config.lossSeed()))
                .isEqualTo(List.of(
                        Transport.UDP,
                        Progress.MANUAL,
                        Duration.ofMillis(1500),
                        Duration.ofMinutes(2),
                        Path.of("some place"),
                        1 << 17,
                        3,
                        0.25,
                        -9L));
    }
}
