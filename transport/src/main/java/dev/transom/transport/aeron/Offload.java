package dev.transom.transport.aeron;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.ByteOrder.BIG_ENDIAN;

import java.io.File;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.channels.DatagramChannel;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Linux's options with which many datagrams pass the network stack as one: see udp(7). The JDK has no such options and
 * hides its descriptors, so this asks the C library, if the JVM was told to allow that. The socket must still be open.
 */
final class Offload {
    private static final int SOL_UDP = 17;
    private static final int UDP_SEGMENT = 103;
    private static final int UDP_GRO = 104;
    private static final int SOCKET_ADDRESS_BYTES = 128;

    /** The same in an IPv4 and an IPv6 address. */
    private static final int PORT_OFFSET = 2;

    private final int descriptor;

    private Offload(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Finds the descriptor of a connected {@code channel} by its two ports. Returns null if that cannot be done. */
    static @Nullable Offload of(DatagramChannel channel) {
        String[] open = Offload.class.getModule().isNativeAccessEnabled() ? new File("/proc/self/fd").list() : null;
        if (open == null) {
            return null;
        }
        int localPort = channel.socket().getLocalPort();
        int remotePort = channel.socket().getPort();
        try {
            int[] matches = Arrays.stream(open)
                    .mapToInt(Integer::parseInt)
                    .filter(descriptor -> portOf(Libc.GETSOCKNAME, descriptor) == localPort
                            && portOf(Libc.GETPEERNAME, descriptor) == remotePort)
                    .toArray();
            return matches.length == 1 ? new Offload(matches[0]) : null;
        } catch (LinkageError noSuchFunction) {
            return null;
        }
    }

    /** Has the kernel cut each write into datagrams of that length, or with 0 no longer. Returns whether it will. */
    boolean cutWrites(int datagramBytes) {
        return set(UDP_SEGMENT, datagramBytes) && get(UDP_SEGMENT) == datagramBytes;
    }

    /** Lets one read bring several datagrams. Returns whether it may. */
    boolean joinReads() {
        return set(UDP_GRO, 1);
    }

    private boolean set(int option, int value) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment from = arena.allocateFrom(JAVA_INT, value);
            return (int) Libc.SETSOCKOPT.invokeExact(descriptor, SOL_UDP, option, from, Integer.BYTES) == 0;
        } catch (Throwable e) {
            throw new LinkageError("setsockopt could not be called", e);
        }
    }

    /** A sandbox may accept an option that it ignores. */
    private int get(int option) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment into = arena.allocate(JAVA_INT);
            MemorySegment length = arena.allocateFrom(JAVA_INT, Integer.BYTES);
            return (int) Libc.GETSOCKOPT.invokeExact(descriptor, SOL_UDP, option, into, length) == 0
                    ? into.get(JAVA_INT, 0)
                    : -1;
        } catch (Throwable e) {
            throw new LinkageError("getsockopt could not be called", e);
        }
    }

    /** Negative for what is no socket. */
    private static int portOf(MethodHandle function, int descriptor) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment address = arena.allocate(SOCKET_ADDRESS_BYTES, Long.BYTES);
            MemorySegment length = arena.allocateFrom(JAVA_INT, SOCKET_ADDRESS_BYTES);
            return (int) function.invokeExact(descriptor, address, length) == 0
                    ? Short.toUnsignedInt(address.get(JAVA_SHORT.withOrder(BIG_ENDIAN), PORT_OFFSET))
                    : -1;
        } catch (Throwable e) {
            throw new LinkageError("a socket's address could not be asked for", e);
        }
    }

    /** Loaded only where native access is allowed, so that the JVM never warns. */
    private static final class Libc {
        static final MethodHandle GETSOCKNAME = function("getsockname", JAVA_INT, ADDRESS, ADDRESS);
        static final MethodHandle GETPEERNAME = function("getpeername", JAVA_INT, ADDRESS, ADDRESS);
        static final MethodHandle GETSOCKOPT = function("getsockopt", JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, ADDRESS);
        static final MethodHandle SETSOCKOPT = function("setsockopt", JAVA_INT, JAVA_INT, JAVA_INT, ADDRESS, JAVA_INT);

        @SuppressWarnings("restricted")
        private static MethodHandle function(String name, MemoryLayout... parameters) {
            Linker linker = Linker.nativeLinker();
            return linker.downcallHandle(
                    linker.defaultLookup().findOrThrow(name), FunctionDescriptor.of(JAVA_INT, parameters));
        }
    }
}
