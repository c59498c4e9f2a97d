package dev.transom.transport.host;

import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.DirectoryStream;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An owner-only directory whose name records its process, so that the next job can sweep it if that was killed. */
public final class ScratchDirectory implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("dev.transom");
    private static final Pattern NAME = Pattern.compile("transom-(\\d{1,18})-(\\d{1,18})-(\\p{XDigit}{1,16})-\\w+");

    private static final Set<Path> OPEN = ConcurrentHashMap.newKeySet();

    static {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> OPEN.forEach(ScratchDirectory::delete)));
        } catch (IllegalStateException e) {
            LOG.log(Level.DEBUG, "The JVM is already shutting down", e);
        }
    }

    private final Path path;

    private ScratchDirectory(Path path) {
        this.path = path;
    }

    /** Where files are memory and nothing else, if the system has such a place. */
    public static Path defaultParent() {
        Path sharedMemory = Path.of("/dev/shm");
        return Files.isWritable(sharedMemory) ? sharedMemory : Path.of(System.getProperty("java.io.tmpdir"));
    }

    /** Makes one in {@code parent}, and deletes those there that this user's dead processes left. */
    public static ScratchDirectory create(Path parent) throws IOException {
        if (!Files.isDirectory(parent) || !Files.isWritable(parent)) {
            throw new IOException(
                    parent + " is no directory that this user can write to. Make it one, or set transom.directory");
        }
        ProcessId self = ProcessId.CURRENT;
        String name = String.join(
                "-",
                "transom",
                Long.toString(self.pid()),
                Long.toString(self.started()),
                Long.toHexString(self.space()),
                Long.toHexString(ThreadLocalRandom.current().nextLong()));
        Path path = Files.createDirectory(
                parent.toAbsolutePath().resolve(name),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        OPEN.add(path);
        sweep(parent, Files.getOwner(path));
        return new ScratchDirectory(path);
    }

    /** Those in {@code parent} of this user's running processes. */
    public static List<Path> inUse(Path parent) throws IOException {
        // The owner of a new file is the one name for this user that needs no entry in the password database.
        try (ScratchDirectory own = create(parent)) {
            return inUse(parent, Files.getOwner(own.path));
        }
    }

    /** One of {@link #inUse}, and those in it whose processes run. Nothing if it is gone by now. */
    public static List<Path> withChildrenInUse(Path directory) throws IOException {
        try {
            List<Path> all = inUse(directory, Files.getOwner(directory));
            all.add(directory);
            return all;
        } catch (NoSuchFileException gone) {
            return List.of();
        }
    }

    public Path path() {
        return path;
    }

    @Override
    public void close() {
        delete(path);
        OPEN.remove(path);
    }

    private static List<Path> inUse(Path parent, UserPrincipal user) throws IOException {
        List<Path> found = new ArrayList<>();
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(parent)) {
            for (Path entry : entries) {
                ProcessId process = processOf(entry, user);
                if (process != null && !process.hasEnded()) {
                    found.add(entry);
                }
            }
        }
        return found;
    }

    private static void sweep(Path parent, UserPrincipal user) {
        try (DirectoryStream<Path> entries = Files.newDirectoryStream(parent)) {
            for (Path entry : entries) {
                ProcessId process = processOf(entry, user);
                if (process != null && process.hasEnded() && !sheltersTheLiving(entry, user)) {
                    delete(entry);
                }
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "Could not sweep " + parent, e);
        }
    }

    /** Ranks may outlive the launcher that made their job's directory. */
    private static boolean sheltersTheLiving(Path entry, UserPrincipal user) throws IOException {
        try {
            return !inUse(entry, user).isEmpty();
        } catch (NoSuchFileException | NotDirectoryException e) {
            return false;
        }
    }

    /** Null unless {@code entry} is such a directory, and this user's. */
    private static @Nullable ProcessId processOf(Path entry, UserPrincipal user) throws IOException {
        Matcher name = NAME.matcher(entry.getFileName().toString());
        try {
            return name.matches()
                            && Files.getOwner(entry, LinkOption.NOFOLLOW_LINKS).equals(user)
                    ? new ProcessId(
                            Long.parseUnsignedLong(name.group(3), 16),
                            Long.parseLong(name.group(1)),
                            Long.parseLong(name.group(2)))
                    : null;
        } catch (NoSuchFileException sweptByAnother) {
            return null;
        }
    }

    /** Follows no link: a file window leaves one to the user's data here. */
    private static void delete(Path tree) {
        try {
            Files.walkFileTree(tree, new SimpleFileVisitor<>() {
                @Override
                public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) throws IOException {
                    Files.deleteIfExists(file);
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult visitFileFailed(Path file, IOException failure) {
                    return FileVisitResult.CONTINUE;
                }

                @Override
                public FileVisitResult postVisitDirectory(Path directory, @Nullable IOException failure)
                        throws IOException {
                    Files.deleteIfExists(directory);
                    return FileVisitResult.CONTINUE;
                }
            });
        } catch (IOException e) {
            LOG.log(Level.WARNING, "Could not delete " + tree, e);
        }
    }
}
