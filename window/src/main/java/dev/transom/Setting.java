package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.host.ScratchDirectory;
import dev.transom.transport.join.CoordinatorAddress;
import dev.transom.transport.join.Interfaces;
import dev.transom.transport.join.Ports;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The one table of settings. Each is a system property, and a variable of that name in capitals with underscores.
 *
 * @param expected what a valid value is, for the message about one that is not
 */
record Setting<T>(String property, T fallback, Function<String, T> parser, Predicate<T> valid, String expected) {
    private static final Pattern DURATION = Pattern.compile("(\\d+(?:\\.\\d+)?)\\s*(ms|s|m|h)");
    private static final Map<String, Long> MILLIS = Map.of("ms", 1L, "s", 1000L, "m", 60_000L, "h", 3_600_000L);

    static final Setting<Transport> TRANSPORT = choice("transom.transport", Transport.AUTO, Transport.class);
    static final Setting<Progress> PROGRESS = choice("transom.progress", Progress.AUTOMATIC, Progress.class);
    static final Setting<Duration> JOIN_TIMEOUT = duration("transom.join.timeout", Duration.ofSeconds(60), 300);

    /** An idle rank is heard every 200 ms, so a much shorter timeout would declare healthy ranks dead. */
    static final Setting<Duration> FAILURE_TIMEOUT = duration("transom.failure.timeout", Duration.ofSeconds(10), 500);

    static final Setting<Path> DIRECTORY =
            new Setting<>("transom.directory", ScratchDirectory.defaultParent(), Path::of, path -> true, "a path");
    static final Setting<Integer> SOCKET_BUFFER = new Setting<>(
            "transom.socket.buffer",
            4 << 20,
            Integer::valueOf,
            bytes -> bytes >= 1 << 16,
            "a number of bytes with no unit, from 65536 to 2^31 - 1");
    static final Setting<Integer> SIMULATED_HOSTS =
            new Setting<>("transom.simulated.hosts", 1, Integer::valueOf, hosts -> hosts >= 1, "1 or more");
    static final Setting<Double> LOSS = new Setting<>(
            "transom.loss",
            0.0,
            Double::valueOf,
            share -> share >= 0 && share < 1,
            "at least 0 and below 1 (0.05 is 5%)");
    static final Setting<Long> LOSS_SEED =
            new Setting<>("transom.loss.seed", 1L, Long::valueOf, seed -> true, "a whole number");

    static final Setting<Boolean> COUNT_CALLS =
            new Setting<>("transom.count.calls", false, Setting::parseBoolean, on -> true, "true or false");
    static final Setting<String> COORDINATOR = optional(
            "transom.coordinator", CoordinatorAddress::parse, "a host or host:port, with an IPv6 address in brackets");
    static final Setting<Path> MEETING_DIRECTORY =
            new Setting<>("transom.meeting.directory", home().resolve(".transom"), Path::of, path -> true, "a path");
    static final Setting<String> SECRET_FILE = optional("transom.secret.file", Path::of, "a path");
    static final Setting<String> INTERFACE =
            optional("transom.interface", Interfaces::parse, "a name such as eth0, or a subnet such as 10.1.0.0/16");
    static final Setting<String> PORTS = optional("transom.ports", Ports::parse, "a range such as 7421-7484");
    static final Setting<Encryption> ENCRYPTION = choice("transom.encryption", Encryption.AUTO, Encryption.class);

    static final List<Setting<?>> ALL = List.of(
            TRANSPORT,
            PROGRESS,
            JOIN_TIMEOUT,
            FAILURE_TIMEOUT,
            DIRECTORY,
            SOCKET_BUFFER,
            SIMULATED_HOSTS,
            COUNT_CALLS,
            LOSS,
            LOSS_SEED,
            COORDINATOR,
            MEETING_DIRECTORY,
            SECRET_FILE,
            INTERFACE,
            PORTS,
            ENCRYPTION);

    String variable() {
        return property.toUpperCase(Locale.ROOT).replace('.', '_');
    }

    /** The property's value, or else the variable's, or else the default. A blank one counts as unset. */
    T lookUp(Function<String, String> properties, Function<String, String> environment) {
        String fromProperty = properties.apply(property).strip();
        String name = fromProperty.isEmpty() ? variable() : property;
        String text = fromProperty.isEmpty() ? environment.apply(name).strip() : fromProperty;
        try {
            return text.isEmpty() ? fallback : check(parser.apply(text));
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new IllegalArgumentException(name + " must be " + expected + ", not '" + text + "'", e);
        }
    }

    T check(T value) {
        if (!valid.test(requireNonNull(value, property))) {
            throw new IllegalArgumentException(property + " must be " + expected + ", not " + format(value));
        }
        return value;
    }

    static String format(Object value) {
        // Unlike toMillis, this does not overflow.
        return value instanceof Duration duration ? TimeUnit.MILLISECONDS.convert(duration) + "ms" : value.toString();
    }

    /** Text that is empty by default, and otherwise what {@code parser} accepts. */
    private static Setting<String> optional(String property, Function<String, ?> parser, String expected) {
        Predicate<String> valid = text -> {
            try {
                return text.isEmpty() || parser.apply(text) != null;
            } catch (IllegalArgumentException e) {
                return false;
            }
        };
        return new Setting<>(property, "", text -> text, valid, expected);
    }

    /** The JVM's {@code user.home} ignores HOME, which is what a scheduler or container sets. */
    private static Path home() {
        String home = System.getenv().getOrDefault("HOME", "");
        return Path.of(home.isBlank() ? System.getProperty("user.home") : home);
    }

    private static <E extends Enum<E>> Setting<E> choice(String property, E fallback, Class<E> type) {
        String names = List.of(type.getEnumConstants()).toString().toLowerCase(Locale.ROOT);
        return new Setting<>(
                property,
                fallback,
                text -> Enum.valueOf(type, text.toUpperCase(Locale.ROOT)),
                value -> true,
                "one of " + names);
    }

    private static Setting<Duration> duration(String property, Duration fallback, long leastMs) {
        return new Setting<>(
                property,
                fallback,
                Setting::parseDuration,
                value -> value.compareTo(Duration.ofMillis(leastMs)) >= 0 && value.toDays() <= 3650,
                "a time from " + leastMs + "ms to ten years, with its unit (ms, s, m or h)");
    }

    private static boolean parseBoolean(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw new IllegalArgumentException(text);
        };
    }

    private static Duration parseDuration(String text) {
        Matcher parts = DURATION.matcher(text.toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            throw new IllegalArgumentException(text);
        }
        BigDecimal unit = BigDecimal.valueOf(MILLIS.getOrDefault(parts.group(2), 1L));
        return Duration.ofMillis(
                new BigDecimal(parts.group(1)).multiply(unit).toBigInteger().longValueExact());
    }
}
