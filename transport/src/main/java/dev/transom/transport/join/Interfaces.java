package dev.transom.transport.join;

import dev.transom.transport.TransportException;
import java.io.IOException;
import java.math.BigInteger;
import java.net.InetAddress;
import java.net.InterfaceAddress;
import java.net.NetworkInterface;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The network interfaces that a job on several hosts may use: all, or those with one name or in one subnet. */
public final class Interfaces {
    private record Local(String name, InetAddress address, int prefixBits) {
        @Override
        public String toString() {
            return name + " " + address.getHostAddress() + "/" + prefixBits;
        }
    }

    private final String choice;
    private final Predicate<Local> allowed;

    private Interfaces(String choice, Predicate<Local> allowed) {
        this.choice = choice;
        this.allowed = allowed;
    }

    /** From a name, a subnet, an address or nothing. Throws {@link IllegalArgumentException} for other text. */
    public static Interfaces parse(String text) {
        if (text.matches("([A-Za-z][\\w.@-]*(:\\d+)?)?")) {
            return new Interfaces(text, local -> text.isEmpty() || local.name.equalsIgnoreCase(text));
        }
        String[] parts = text.split("/", 2);
        InetAddress network = InetAddress.ofLiteral(parts[0].strip());
        int addressBits = network.getAddress().length * Byte.SIZE;
        int prefixBits = parts.length == 1 ? addressBits : Integer.parseInt(parts[1].strip());
        if (prefixBits < 0 || prefixBits > addressBits) {
            throw new IllegalArgumentException(text);
        }
        return new Interfaces(text, local -> shareSubnet(local.address, network, prefixBits));
    }

    /** Where to listen, given the address of this host that is known to reach the others. */
    InetAddress choose(InetAddress routed) throws IOException {
        if (choice.isEmpty() && !routed.isLoopbackAddress()) {
            return withoutScope(routed);
        } else if (choice.isEmpty()) {
            throw new TransportException(
                    "the ranks are on several hosts, but met over loopback. Set transom.interface");
        }
        List<InetAddress> addresses = addresses();
        return addresses.stream()
                .filter(address -> address.getClass() == routed.getClass())
                .min(Comparator.comparing(address -> !address.equals(routed)))
                .orElse(addresses.getFirst());
    }

    /** The allowed addresses that another host might reach, IPv4 first. There is at least one. */
    List<InetAddress> addresses() throws IOException {
        List<Local> locals = locals();
        List<InetAddress> addresses =
                locals.stream().filter(allowed).map(Local::address).toList();
        if (addresses.isEmpty()) {
            throw new TransportException(
                    locals.isEmpty()
                            ? "this host has no address that another host could reach"
                            : "transom.interface is " + choice + ", but this host has only "
                                    + locals.stream().map(Local::toString).collect(Collectors.joining(", ")));
        }
        return addresses;
    }

    /** Another host's addresses, neighbouring ones first, without any that this host has too, as with a Docker bridge. */
    static List<InetAddress> worthTrying(List<InetAddress> remote) throws IOException {
        List<Local> locals = locals();
        return remote.stream()
                .filter(address -> locals.stream().noneMatch(local -> local.address.equals(address)))
                .sorted(Comparator.comparing(address ->
                        locals.stream().noneMatch(local -> shareSubnet(local.address, address, local.prefixBits))))
                .toList();
    }

    static boolean shareSubnet(InetAddress one, InetAddress other, int prefixBits) {
        byte[] bytes = one.getAddress();
        BigInteger difference = new BigInteger(1, bytes).xor(new BigInteger(1, other.getAddress()));
        return one.getClass() == other.getClass() && difference.bitLength() <= bytes.length * Byte.SIZE - prefixBits;
    }

    private static List<Local> locals() throws IOException {
        List<Local> locals = new ArrayList<>();
        for (NetworkInterface device : Collections.list(NetworkInterface.getNetworkInterfaces())) {
            for (InterfaceAddress each : device.getInterfaceAddresses()) {
                InetAddress address = each.getAddress();
                if (device.isUp() && !address.isLoopbackAddress() && !address.isLinkLocalAddress()) {
                    locals.add(new Local(device.getName(), withoutScope(address), each.getNetworkPrefixLength()));
                }
            }
        }
        locals.sort(Comparator.comparingInt((Local local) -> local.address.getAddress().length)
                .thenComparing(Local::name));
        return locals;
    }

    /** An IPv6 scope names an interface of this host, and means nothing on another. */
    private static InetAddress withoutScope(InetAddress address) throws IOException {
        return InetAddress.getByAddress(address.getAddress());
    }
}
