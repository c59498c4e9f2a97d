package dev.transom.io;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.READ;

import java.io.IOException;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HexFormat;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;

/** The new version of a file that is being replaced. It lies beside the old one until one rename puts it in place. */
record Draft(Path target, Path path) {
    private static final String MARK = ".partial-";
    private static final int MAX_LINKS = 40;
    private static final int MAX_NAME_BYTES = 255;

    /** Behind any symbolic links, so that they go on pointing at the file. */
    static Draft of(Path file, long token) throws IOException {
        Path target = file.toAbsolutePath();
        for (int links = 0; Files.isSymbolicLink(target); links++) {
            if (links == MAX_LINKS) {
                throw new IOException("Too many levels of symbolic links");
            }
            target = target.resolveSibling(Files.readSymbolicLink(target));
        }
        if (Files.exists(target) && !Files.isRegularFile(target)) {
            throw new IOException("it is not a regular file");
        }
        return new Draft(
                target, target.resolveSibling(prefix(target) + HexFormat.of().toHexDigits(token)));
    }

    /** Deletes the drafts that killed jobs left, and makes this one with the old file's permissions. */
    void create() throws IOException {
        Pattern names = Pattern.compile(Pattern.quote(prefix(target)) + "[0-9a-f]{16}");
        try (DirectoryStream<Path> stale = Files.newDirectoryStream(
                folder(),
                file -> names.matcher(String.valueOf(file.getFileName())).matches())) {
            for (Path file : stale) {
                Files.deleteIfExists(file);
            }
        }
        if (!Files.exists(target)) {
            Files.createFile(path);
        } else if (!Files.isWritable(target)) {
            throw new AccessDeniedException(target.toString());
        } else {
            Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(target);
            Files.createFile(path, PosixFilePermissions.asFileAttribute(permissions));
            // Creation applies the umask.
            Files.setPosixFilePermissions(path, permissions);
        }
    }

    /** The rename outlasts a power cut only once the folder has been forced. */
    void publish() throws IOException {
        Files.move(path, target, StandardCopyOption.ATOMIC_MOVE);
        try (AsynchronousFileChannel folder = AsynchronousFileChannel.open(folder(), READ)) {
            folder.force(true);
        }
    }

    void discard() throws IOException {
        Files.deleteIfExists(path);
    }

    /** A name that would leave the suffix no room gives way to its digest. */
    private static String prefix(Path target) {
        String name = String.valueOf(target.getFileName());
        byte[] bytes = name.getBytes(UTF_8);
        return (bytes.length <= MAX_NAME_BYTES - MARK.length() - 2 * Long.BYTES ? name : UUID.nameUUIDFromBytes(bytes))
                + MARK;
    }

    private Path folder() {
        return target.resolveSibling(".");
    }
}
