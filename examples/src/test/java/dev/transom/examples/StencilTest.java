package dev.transom.examples;

import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.Transom;
import dev.transom.Transport;
import dev.transom.Window;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

/** The example checks every point itself, and one test here shows that this check can fail. */
class StencilTest {
    private static Stencil stencil(String options) {
        return CommandLine.populateCommand(new Stencil(), options.split(" ", -1));
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            1, AUTO, 0,    --size 5 --iterations 1
            3, AUTO, 0,    --size 50 --radius 3 --iterations 10
            8, AUTO, 0,    --size 7 --radius 3 --iterations 3
            3, UDP,  0.05, --size 100 --iterations 20
            """)
    void everyPointIsRightEvenWithBandsThatAreThinOrEmpty(int ranks, Transport transport, double loss, String options) {
        Config config = Config.builder().transport(transport).loss(loss).build();

        assertThatNoException().isThrownBy(() -> Transom.runLocal(ranks, config, stencil(options)));
    }

    @Test
    void lostEdgesGiveAWrongResult() {
        Stencil stencil = stencil("--size 20 --iterations 2");

        assertThatThrownBy(() -> Transom.runLocal(2, Config.defaults(), world -> stencil.run(withoutPuts(world))))
                .hasStackTraceContaining("wrong result: 64 of 256 points");
    }

    @ParameterizedTest
    @CsvSource({"--size 4, --size must be", "--radius 0, --radius must be", "--iterations 0, --iterations must be"})
    void optionsThatLeaveNothingToCheckAreRefused(String options, String complaint) {
        assertThatThrownBy(() -> Transom.runLocal(1, Config.defaults(), stencil(options)))
                .hasStackTraceContaining(complaint);
    }

    private static Communicator withoutPuts(Communicator world) {
        return proxy(Communicator.class, (proxy, method, arguments) -> {
            Object result = method.invoke(world, arguments);
            return result instanceof Window window ? withoutPuts(window) : result;
        });
    }

    private static Window withoutPuts(Window window) {
        return proxy(
                Window.class,
                (proxy, method, arguments) -> method.getName().equals("put") ? null : method.invoke(window, arguments));
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
