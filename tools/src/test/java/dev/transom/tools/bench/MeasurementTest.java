package dev.transom.tools.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.Config;
import dev.transom.Transom;
import dev.transom.Window;
import java.lang.foreign.Arena;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MeasurementTest {
    @ParameterizedTest
    @EnumSource(names = {"PUT_LATENCY", "CAS_LATENCY", "GET_RATE", "ACCUMULATE_1M"})
    void aWindowThatDoesNothingGetsNoFigure(Workload workload) {
        Window idle = (Window) Proxy.newProxyInstance(
                Window.class.getClassLoader(), new Class<?>[] {Window.class}, (proxy, method, arguments) -> 0L);

        assertThatThrownBy(() -> Transom.runLocal(2, Config.defaults(), world -> {
                    try (Window window = world.allocateWindow((long) Steps.WORDS * Long.BYTES)) {
                        Steps steps = new Steps(idle, world.rank(), Arena.ofAuto());
                        new Measurement(world, window, steps, workload, 100_000).run(null);
                    }
                }))
                .hasStackTraceContaining("wrong result");
    }

    @Test
    void aStepsTimeBecomesAFigureInTheWorkloadsUnit() {
        assertThat(Workload.PUT_COLUMN.figure(500)).isEqualTo(500);
        assertThat(Workload.PUT_RATE.figure(1024)).isEqualTo(1000);
        assertThat(Workload.PUT_4K.figure(64 * 4096)).isEqualTo(1000);
    }
}
