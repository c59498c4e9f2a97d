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
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Linux's UDP_SEGMENT on one socket, with which a write of many datagrams passes the network stack once: see udp(7). The
 * JDK has no such option and hides its descriptors, so this asks the C library, if the JVM was told to allow that.
 */
final class SegmentOption {
    private static final int SOL_UDP = 17;
    private static final int UDP_SEGMENT = 103;
    private static final int SOCKET_ADDRESS_BYTES = 128;

    /** The same in an IPv4 and an IPv6 address. */
    private static final int PORT_OFFSET = 2;

    private final int descriptor;

    private SegmentOption(int descriptor) {
        this.descriptor = descriptor;
    }

    /** Sets it on this process's UDP socket that connects those two ports. Returns null if that cannot be done. */
    static @Nullable SegmentOption set(int localPort, int remotePort, int segmentBytes) {
        String[] open =
                SegmentOption.class.getModule().isNativeAccessEnabled() ? new File("/proc/self/fd").list() : null;
        if (open == null) {
            return null;
        }
        try {
            return setOnOneOf(open, localPort, remotePort, segmentBytes);
        } catch (LinkageError noSuchFunction) {
            return null;
        }
    }

    private static @Nullable SegmentOption setOnOneOf(String[] open, int localPort, int remotePort, int segmentBytes) {
        int[] matches = Arrays.stream(open)
                .mapToInt(Integer::parseInt)
                .filter(descriptor -> portOf(Libc.GETSOCKNAME, descriptor) == localPort
                        && portOf(Libc.GETPEERNAME, descriptor) == remotePort)
                .toArray();
        SegmentOption option = matches.length == 1 ? new SegmentOption(matches[0]) : null;
        return option != null && option.setTo(segmentBytes) ? option : null;
    }

    /** The socket must still be open. */
    void clear() {
        setTo(0);
    }

    private boolean setTo(int segmentBytes) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocateFrom(JAVA_INT, segmentBytes);
            MemorySegment length = arena.allocateFrom(JAVA_INT, Integer.BYTES);
            // A sandbox may accept an option that it ignores, so the value is read back.
            return (int) Libc.SETSOCKOPT.invokeExact(descriptor, SOL_UDP, UDP_SEGMENT, value, Integer.BYTES) == 0
                    && (int) Libc.GETSOCKOPT.invokeExact(descriptor, SOL_UDP, UDP_SEGMENT, value.fill((byte) 0), length)
                            == 0
                    && value.get(JAVA_INT, 0) == segmentBytes;
        } catch (Throwable e) {
            throw new LinkageError("setsockopt could not be called", e);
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
