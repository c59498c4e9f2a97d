package dev.transom.transport.join;

import dev.transom.transport.TransportException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The ports on which ranks may listen for other hosts. Port 0 leaves the choice to the system. */
public record Ports(int first, int last) {
    static final Ports ANY = new Ports(0, 0);

    private static final int HIGHEST = 65_535;
    private static final Pattern RANGE = Pattern.compile("(\\d+)(?:\\s*[-:]\\s*(\\d+))?");

    @FunctionalInterface
    interface Binder<T> {
        T bind(InetSocketAddress local) throws IOException;
    }

    /** From {@code first-last}, one port, or nothing. Throws {@link IllegalArgumentException} for other text. */
    public static Ports parse(String text) {
        if (text.isEmpty()) {
            return ANY;
        }
        Matcher range = RANGE.matcher(text);
        if (!range.matches()) {
            throw new IllegalArgumentException(text);
        }
        int first = port(range.group(1));
        int last = range.group(2) == null ? first : port(range.group(2));
        if (last < first) {
            throw new IllegalArgumentException(text);
        }
        return new Ports(first, last);
    }

    static int port(String text) {
        int port = Integer.parseInt(text);
        if (port < 1 || port > HIGHEST) {
            throw new IllegalArgumentException(text);
        }
        return port;
    }

    /** Binds the lowest free port of {@code address}, or of every address if that is null. */
    <T> T bind(@Nullable InetAddress address, Binder<T> binder) throws IOException {
        for (int port = first; ; port++) {
            try {
                return binder.bind(new InetSocketAddress(address, port));
            } catch (BindException e) {
                if (port == 0) {
                    throw e;
                } else if (port == last) {
                    throw new TransportException(
                            "no port from " + first + " to " + last + " could be bound (" + e.getMessage()
                                    + "). transom.ports needs one for each rank of a host",
                            e);
                }
            }
        }
    }
}
