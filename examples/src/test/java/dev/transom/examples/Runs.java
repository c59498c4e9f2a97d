package dev.transom.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.RankMain;
import dev.transom.Transom;
import dev.transom.Transport;
import dev.transom.Window;
import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.concurrent.atomic.LongAdder;
import picocli.CommandLine;

/** Runs examples with their ranks as threads, and interferes with their calls. */
public final class Runs {
    /** Sees a call of a window first. It may change the arguments, or return false to have the call left out. */
    public interface Meddler {
        boolean allows(String method, Object[] arguments) throws Exception;
    }

    private Runs() {}

    public static RankMain with(RankMain example, String options) {
        return CommandLine.populateCommand(example, options.split(" +", -1));
    }

    public static Config config(Transport transport, double loss) {
        return Config.builder().transport(transport).loss(loss).build();
    }

    /** What the job prints. If it is to lose datagrams, this asserts that it did while the example ran. */
    public static String output(int ranks, Config config, RankMain example) {
        LongAdder dropped = new LongAdder();
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        PrintStream original = System.out;
        System.setOut(new PrintStream(printed, true, UTF_8));
        try {
            Transom.runLocal(ranks, config, world -> {
                dropped.add(-world.transom().statistics().datagramsDropped());
                example.run(world);
                dropped.add(world.transom().statistics().datagramsDropped());
            });
        } finally {
            System.setOut(original);
        }
        if (config.loss() > 0) {
            assertThat(dropped.sum()).as("datagrams dropped").isPositive();
        }
        return printed.toString(UTF_8);
    }

    /** The example, with the window calls of one rank passed through {@code meddler}. */
    public static RankMain meddled(RankMain example, int rank, Meddler meddler) {
        return world -> example.run(world.rank() == rank ? meddled(world, meddler) : world);
    }

    private static Communicator meddled(Communicator world, Meddler meddler) {
        return proxy(Communicator.class, (_, method, arguments) -> {
            Object result = invoke(world, method, arguments);
            return result instanceof Window window ? meddled(window, meddler) : result;
        });
    }

    private static Window meddled(Window window, Meddler meddler) {
        return proxy(
                Window.class,
                (_, method, arguments) ->
                        meddler.allows(method.getName(), arguments) ? invoke(window, method, arguments) : null);
    }

    private static Object invoke(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, handler));
    }
}
