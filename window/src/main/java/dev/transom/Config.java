package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.aeron.DatagramTap;
import dev.transom.transport.join.ClusterSettings;
import dev.transom.transport.join.CoordinatorAddress;
import dev.transom.transport.join.Identity;
import dev.transom.transport.join.Interfaces;
import dev.transom.transport.join.JoinSettings;
import dev.transom.transport.join.Ports;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A rank's settings. Immutable.
 *
 * <p>A value given to the builder wins over the system property, and that over the environment variable, whose name is
 * the property's in capitals with underscores. A bad value throws {@link IllegalArgumentException}.
 */
public final class Config {
    private final Map<String, Object> values;
    private final @Nullable IntFunction<DatagramTap> tapByRank;
    private final long firstSequence;
    private final List<CallListener> listeners;

    private Config(Builder builder) {
        values = Map.copyOf(builder.values);
        tapByRank = builder.tapByRank;
        firstSequence = builder.firstSequence;
        listeners = List.copyOf(builder.listeners);
    }

    /** The settings of the system properties and the environment. */
    public static Config defaults() {
        return builder().build();
    }

    /** A builder that starts from {@link #defaults}. */
    public static Builder builder() {
        Builder builder = new Builder();
        for (Setting<?> setting : Setting.ALL) {
            Object value = setting.lookUp(
                    name -> System.getProperty(name, ""),
                    name -> System.getenv().getOrDefault(name, ""));
            builder.values.put(setting.property(), value);
        }
        return builder;
    }

    /** A builder that starts from these settings. */
    public Builder toBuilder() {
        Builder builder = new Builder().firstSequence(firstSequence);
        builder.values.putAll(values);
        builder.tapByRank = tapByRank;
        builder.listeners.addAll(listeners);
        return builder;
    }

    /** How ranks reach each other. {@code transom.transport}, default {@code auto}. */
    public Transport transport() {
        return get(Setting.TRANSPORT);
    }

    /** Whether a background thread makes progress. {@code transom.progress}, default {@code automatic}. */
    public Progress progress() {
        return get(Setting.PROGRESS);
    }

    /** How long a rank waits for the others to start. {@code transom.join.timeout}, default {@code 60s}. */
    public Duration joinTimeout() {
        return get(Setting.JOIN_TIMEOUT);
    }

    /** How long a silent rank counts as alive. {@code transom.failure.timeout}, default {@code 10s}. */
    public Duration failureTimeout() {
        return get(Setting.FAILURE_TIMEOUT);
    }

    /** Where shared memory is kept. {@code transom.directory}, default {@code /dev/shm}. */
    public Path directory() {
        return get(Setting.DIRECTORY);
    }

    /** The bytes of socket buffer to ask for. {@code transom.socket.buffer}, default 4 MiB. */
    public int socketBuffer() {
        return get(Setting.SOCKET_BUFFER);
    }

    /**
     * Whether {@link RankStatus#calls} counts the transfers of every path, which costs what any listener does. {@code
     * transom.count.calls}, default {@code false}.
     */
    public boolean countCalls() {
        return get(Setting.COUNT_CALLS);
    }

    /** Over how many pretend hosts ranks are dealt in turn. {@code transom.simulated.hosts}, default 1. */
    public int simulatedHosts() {
        return get(Setting.SIMULATED_HOSTS);
    }

    /** The share of datagrams to drop, for tests. {@code transom.loss}, default 0. */
    public double loss() {
        return get(Setting.LOSS);
    }

    /** What chooses the datagrams to drop. {@code transom.loss.seed}, default 1. */
    public long lossSeed() {
        return get(Setting.LOSS_SEED);
    }

    /**
     * The {@code host} or {@code host:port} of rank 0, for ranks that share no home directory. {@code
     * transom.coordinator}, default none.
     */
    public Optional<String> coordinator() {
        return given(Setting.COORDINATOR);
    }

    /** Where ranks meet without a coordinator. {@code transom.meeting.directory}, default {@code ~/.transom}. */
    public Path meetingDirectory() {
        return get(Setting.MEETING_DIRECTORY);
    }

    /**
     * An owner-only file with the job's secret. {@code transom.secret.file}. Without it the secret is the variable {@code
     * TRANSOM_SECRET}, or else one that is made in the {@link #meetingDirectory}.
     */
    public Optional<Path> secretFile() {
        return given(Setting.SECRET_FILE).map(Path::of);
    }

    /**
     * The name or subnet of the interface to use between hosts. {@code transom.interface}, default the one that routes to
     * rank 0.
     */
    public Optional<String> networkInterface() {
        return given(Setting.INTERFACE);
    }

    /** The ports to listen on for other hosts, as {@code first-last}. {@code transom.ports}, default any. */
    public Optional<String> ports() {
        return given(Setting.PORTS);
    }

    /** Which datagrams are encrypted. {@code transom.encryption}, default {@code auto}. */
    public Encryption encryption() {
        return get(Setting.ENCRYPTION);
    }

    @Override
    public String toString() {
        return new TreeMap<>(values).toString();
    }

    /** For one rank: those given to the builder, and a new instance of each provider. */
    List<CallListener> loadListeners() {
        List<CallListener> all = new ArrayList<>(listeners);
        if (countCalls()) {
            all.add(new CallCounter());
        }
        try {
            ServiceLoader.load(CallListener.class).forEach(all::add);
        } catch (ServiceConfigurationError e) {
            throw new TransomException("a listener cannot be loaded: " + e.getMessage(), e);
        }
        return all;
    }

    Map<String, String> toEnvironment() {
        Map<String, String> variables = new HashMap<>();
        Setting.ALL.forEach(setting -> variables.put(setting.variable(), Setting.format(get(setting))));
        return variables;
    }

    JoinSettings joinSettings(Identity identity, long annexBytes) {
        DatagramTap lossy =
                loss() > 0 ? DatagramTap.lossy(loss(), lossSeed() * Identity.MAX_RANKS + identity.rank()) : null;
        return new JoinSettings(
                directory(),
                transport() == Transport.UDP ? identity.size() : simulatedHosts(),
                progress() == Progress.AUTOMATIC,
                joinTimeout(),
                failureTimeout(),
                socketBuffer(),
                annexBytes,
                firstSequence,
                tapByRank != null ? tapByRank.apply(identity.rank()) : lossy,
                new ClusterSettings(
                        coordinator().map(CoordinatorAddress::parse).orElse(null),
                        meetingDirectory(),
                        secretFile().orElse(null),
                        Interfaces.parse(get(Setting.INTERFACE)),
                        Ports.parse(get(Setting.PORTS)),
                        encryption() != Encryption.OFF,
                        encryption() == Encryption.ON));
    }

    private Optional<String> given(Setting<String> setting) {
        return Optional.of(get(setting)).filter(text -> !text.isEmpty());
    }

    @SuppressWarnings("unchecked")
    private <T> T get(Setting<T> setting) {
        return (T) requireNonNull(values.get(setting.property()));
    }

    /** Makes a {@link Config}. Not thread-safe. */
    public static final class Builder {
        private final Map<String, Object> values = new HashMap<>();
        private final List<CallListener> listeners = new ArrayList<>();
        private @Nullable IntFunction<DatagramTap> tapByRank;
        private long firstSequence;

        private Builder() {}

        /** Sets {@link Config#transport()}. */
        public Builder transport(Transport value) {
            return set(Setting.TRANSPORT, value);
        }

        /** Sets {@link Config#progress()}. */
        public Builder progress(Progress value) {
            return set(Setting.PROGRESS, value);
        }

        /** Sets {@link Config#joinTimeout()}. */
        public Builder joinTimeout(Duration value) {
            return set(Setting.JOIN_TIMEOUT, value);
        }

        /** Sets {@link Config#failureTimeout()}. */
        public Builder failureTimeout(Duration value) {
            return set(Setting.FAILURE_TIMEOUT, value);
        }

        /** Sets {@link Config#directory()}. */
        public Builder directory(Path value) {
            return set(Setting.DIRECTORY, value);
        }

        /** Sets {@link Config#socketBuffer()}. */
        public Builder socketBuffer(int value) {
            return set(Setting.SOCKET_BUFFER, value);
        }

        /** Sets {@link Config#countCalls()}. */
        public Builder countCalls(boolean value) {
            return set(Setting.COUNT_CALLS, value);
        }

        /** Sets {@link Config#simulatedHosts()}. */
        public Builder simulatedHosts(int value) {
            return set(Setting.SIMULATED_HOSTS, value);
        }

        /** Sets {@link Config#loss()}. */
        public Builder loss(double value) {
            return set(Setting.LOSS, value);
        }

        /** Sets {@link Config#lossSeed()}. */
        public Builder lossSeed(long value) {
            return set(Setting.LOSS_SEED, value);
        }

        /** Adds a listener, which every rank that joins with these settings in this JVM tells of its calls. */
        public Builder listener(CallListener listener) {
            listeners.add(requireNonNull(listener, "listener"));
            return this;
        }

        /** Sets {@link Config#coordinator()}. */
        public Builder coordinator(String value) {
            return set(Setting.COORDINATOR, value.strip());
        }

        /** Sets {@link Config#meetingDirectory()}. */
        public Builder meetingDirectory(Path value) {
            return set(Setting.MEETING_DIRECTORY, value);
        }

        /** Sets {@link Config#secretFile()}. */
        public Builder secretFile(Path value) {
            return set(Setting.SECRET_FILE, value.toString());
        }

        /** Sets {@link Config#networkInterface()}. */
        public Builder networkInterface(String value) {
            return set(Setting.INTERFACE, value.strip());
        }

        /** Sets {@link Config#ports()}. */
        public Builder ports(String value) {
            return set(Setting.PORTS, value.strip());
        }

        /** Sets {@link Config#encryption()}. */
        public Builder encryption(Encryption value) {
            return set(Setting.ENCRYPTION, value);
        }

        /** The settings so far. */
        public Config build() {
            return new Config(this);
        }

        /** For tests: passes each rank's datagrams through a tap, in place of {@link #loss}. */
        Builder tap(IntFunction<DatagramTap> value) {
            tapByRank = value;
            return this;
        }

        /** For tests: starts the counters of frames and requests here. */
        Builder firstSequence(long value) {
            firstSequence = value;
            return this;
        }

        private <T> Builder set(Setting<T> setting, T value) {
            values.put(setting.property(), setting.check(value));
            return this;
        }
    }
}
