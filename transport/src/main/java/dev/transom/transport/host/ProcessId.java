package dev.transom.transport.host;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/**
 * Names a process for good: a pid alone is reused, and means nothing in another container.
 *
 * @param space the kernel and pid namespace in which {@code pid} is valid
 * @param started the start time in the kernel's ticks, which a change of the wall clock does not move; 0 if unknown
 */
public record ProcessId(long space, long pid, long started) {
    private static final Path PROC = Path.of("/proc");
    private static final int STATE_FIELD = 0;
    private static final int USER_TIME_FIELD = 11;
    private static final int SYSTEM_TIME_FIELD = 12;
    private static final int START_FIELD = 19;

    /** The same for all processes under one running kernel. */
    public static final long MACHINE = hash(machine());

    /** The same for all processes that reach each other over loopback. */
    public static final long NETWORK = MACHINE ^ networkNamespace();

    public static final ProcessId CURRENT = current();

    /** False also when that cannot be seen from here. */
    public boolean hasEnded() {
        if (space != CURRENT.space || equals(CURRENT)) {
            return false;
        }
        if (started == 0) {
            return ProcessHandle.of(pid).isEmpty();
        }
        try {
            String[] status = status(pid);
            return status[STATE_FIELD].equals("Z") || Long.parseLong(status[START_FIELD]) != started;
        } catch (IOException e) {
            // Running out of descriptors is no proof of death.
            return Files.notExists(PROC.resolve(Long.toString(pid)));
        }
    }

    /** The processor time that another process has had, or 0 when that cannot be seen from here. */
    public long cpuTicks() {
        if (space != CURRENT.space || equals(CURRENT)) {
            return 0;
        }
        try {
            String[] status = status(pid);
            return Long.parseLong(status[USER_TIME_FIELD]) + Long.parseLong(status[SYSTEM_TIME_FIELD]);
        } catch (IOException e) {
            return 0;
        }
    }

    /** A 63-bit digest, for ids that are compared between processes. */
    public static long hash(String text) {
        long hash = 0xcbf29ce484222325L;
        for (int i = 0; i < text.length(); i++) {
            hash = (hash ^ text.charAt(i)) * 0x100000001b3L;
        }
        return hash >>> 1;
    }

    private static ProcessId current() {
        long pid = ProcessHandle.current().pid();
        try {
            String namespace =
                    Files.readSymbolicLink(PROC.resolve("self/ns/pid")).toString();
            return new ProcessId(MACHINE ^ hash(namespace), pid, Long.parseLong(status(pid)[START_FIELD]));
        } catch (IOException e) {
            return new ProcessId(MACHINE, pid, 0);
        }
    }

    private static long networkNamespace() {
        try {
            return hash(Files.readSymbolicLink(PROC.resolve("self/ns/net")).toString());
        } catch (IOException notLinux) {
            return 0;
        }
    }

    /** The fields of proc_pid_stat(5) that follow the command's name, which may itself hold spaces and brackets. */
    private static String[] status(long pid) throws IOException {
        String line = Files.readString(PROC.resolve(Long.toString(pid)).resolve("stat"), ISO_8859_1);
        return line.substring(line.lastIndexOf(')') + 2).split(" ", -1);
    }

    private static String machine() {
        try {
            return Files.readString(PROC.resolve("sys/kernel/random/boot_id"));
        } catch (IOException notLinux) {
            try {
                return java.net.InetAddress.getLocalHost().getHostName();
            } catch (IOException nameless) {
                return UUID.randomUUID().toString();
            }
        }
    }
}
