package dev.transom.transport.join;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import dev.transom.transport.TransportException;
import dev.transom.transport.host.MappedFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** Makes files that only their owner can open, and that a reader sees whole or not at all. */
final class PrivateFiles {
    private PrivateFiles() {}

    /** Makes the directory if need be, and refuses one in which another user could plant a file. */
    static Path directory(Path directory) throws IOException {
        try {
            if (!Files.isDirectory(directory)) {
                Files.createDirectories(directory, mode("rwx------"));
            }
        } catch (IOException e) {
            throw new TransportException(
                    "the directory " + directory + " could not be made (" + e + "). Set transom.meeting.directory", e);
        }
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(directory);
        if (permissions.contains(GROUP_WRITE) || permissions.contains(OTHERS_WRITE)) {
            throw new TransportException("other users can write to " + directory
                    + ". Set transom.meeting.directory to a directory of your own, with mode 700");
        }
        return directory;
    }

    /** Throws {@link java.nio.file.FileAlreadyExistsException} if there is such a file. */
    static void create(Path file, byte[] content) throws IOException {
        Path draft = draft(file, content);
        try {
            // A link appears whole, and unlike a rename never replaces.
            Files.createLink(file, draft);
        } finally {
            Files.delete(draft);
        }
    }

    static void replace(Path file, byte[] content) throws IOException {
        Files.move(draft(file, content), file, ATOMIC_MOVE);
    }

    private static Path draft(Path file, byte[] content) throws IOException {
        String name = "draft-" + Long.toHexString(ThreadLocalRandom.current().nextLong());
        Path draft = Files.createFile(file.resolveSibling(name), mode("rw-------"));
        try {
            return Files.write(draft, content);
        } catch (IOException e) {
            Files.deleteIfExists(draft);
            throw MappedFiles.explain(e, file, content.length);
        }
    }

    private static FileAttribute<Set<PosixFilePermission>> mode(String text) {
        return PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString(text));
    }
}
