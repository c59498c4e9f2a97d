package dev.transom.tools;

import dev.transom.Config;
import dev.transom.Transport;
import dev.transom.tools.launch.LaunchException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say how a job's ranks are started and connected. One left out keeps the environment's setting. */
final class JobOptions {
    @Option(
            names = "--transport",
            paramLabel = "auto|udp",
            description = "auto (the default): shared memory within a host. udp: every other rank through Aeron.")
    @Nullable
    Transport transport;

    @Option(
            names = "--simulate-hosts",
            paramLabel = "K",
            description = "Deal the ranks over K pretend hosts: direct within one, UDP between them.")
    @Nullable
    Integer simulatedHosts;

    @Option(names = "--loss", paramLabel = "P", description = "Drop this share of datagrams: 0.05 is 5%%.")
    @Nullable
    Double loss;

    @Option(names = "--jvm-option", paramLabel = "OPTION", description = "An option for every rank's JVM. Repeatable.")
    List<String> jvmOptions = new ArrayList<>();

    @Option(names = "--no-bind", description = "Let every rank use all cores, not only its share of them.")
    boolean unbound;

    /** The settings that variables and system properties give. */
    static Config environment() {
        return new JobOptions().config();
    }

    Config config() {
        Config config = build();
        if (loss != null && loss > 0 && config.transport() == Transport.AUTO && config.simulatedHosts() == 1) {
            System.err.println("transom: --loss drops only datagrams, and these ranks share memory."
                    + " Add --transport udp for it to reach every operation");
        }
        return config;
    }

    private Config build() {
        try {
            Config.Builder builder = Config.builder();
            apply("--transport", transport, builder::transport);
            apply("--simulate-hosts", simulatedHosts, builder::simulatedHosts);
            apply("--loss", loss, builder::loss);
            return builder.build();
        } catch (IllegalArgumentException e) {
            throw new LaunchException(String.valueOf(e.getMessage()), e);
        }
    }

    private static <T> void apply(String option, @Nullable T value, Consumer<T> setting) {
        try {
            if (value != null) {
                setting.accept(value);
            }
        } catch (IllegalArgumentException e) {
            // The library's message starts with the setting's property, which the user did not type.
            throw new LaunchException(String.valueOf(e.getMessage()).replaceFirst("^transom\\S+", option), e);
        }
    }
}
