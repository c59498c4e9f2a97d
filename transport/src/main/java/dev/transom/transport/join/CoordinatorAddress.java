package dev.transom.transport.join;

import dev.transom.transport.TransportException;
import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The host and TCP port of rank 0, as the user gave them. */
public record CoordinatorAddress(String host, int port) implements Venue {
    private static final int DEFAULT_PORT = 7420;
    private static final long ANY_MEETING = 0;
    private static final Pattern HOST_AND_PORT = Pattern.compile("([\\w.-]+|\\[[\\p{XDigit}:.]+])(?::(\\d+))?");

    /** From {@code host} or {@code host:port}. Throws {@link IllegalArgumentException} for other text. */
    public static CoordinatorAddress parse(String text) {
        Matcher parts = HOST_AND_PORT.matcher(text);
        if (!parts.matches()) {
            return new CoordinatorAddress("[" + InetAddress.ofLiteral(text).getHostAddress() + "]", DEFAULT_PORT);
        }
        CoordinatorAddress address = new CoordinatorAddress(
                parts.group(1), parts.group(2) == null ? DEFAULT_PORT : Ports.port(parts.group(2)));
        if (address.isLiteral()) {
            var _ = InetAddress.ofLiteral(address.host);
        }
        return address;
    }

    /** On its own host a name often means a loopback address, or nothing yet, so for a name it listens everywhere. */
    @Override
    public void open(Reception reception) throws IOException {
        InetAddress address = isLiteral() || host.equalsIgnoreCase("localhost") ? InetAddress.getByName(host) : null;
        try {
            reception.listen(new InetSocketAddress(address, port), ANY_MEETING);
        } catch (BindException e) {
            throw new TransportException(
                    "it cannot listen on " + this + " (" + e.getMessage() + "). transom.coordinator must name the host"
                            + " of rank 0, and a port that no other program or second rank 0 has taken",
                    e);
        }
    }

    @Override
    public List<Door> doors() throws IOException {
        return Stream.of(InetAddress.getAllByName(host))
                .map(address -> new Door(new InetSocketAddress(address, port), ANY_MEETING))
                .toList();
    }

    @Override
    public String advice() {
        return "Check that it runs on " + host + ", and that TCP port " + port + " is open there";
    }

    @Override
    public String toString() {
        return host + ":" + port;
    }

    private boolean isLiteral() {
        return host.matches("\\[.*|[\\d.]+");
    }
}
