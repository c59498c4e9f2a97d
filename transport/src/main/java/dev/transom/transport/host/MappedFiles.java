package dev.transom.transport.host;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.Set;

/** Maps files whose pages exist. A sparse file would turn a full device into a bus error at some later store. */
public final class MappedFiles {
    private static final ByteBuffer ZEROS = ByteBuffer.allocateDirect(1 << 18).asReadOnlyBuffer();

    private interface ChannelWork<T> {
        T run(FileChannel channel) throws IOException;
    }

    private MappedFiles() {}

    /** Writes zeros to a range of {@code file}, creating it if need be. */
    public static void fillWithZeros(Path file, long position, long bytes) throws IOException {
        try {
            long[] done = {0};
            withChannel(file, Set.of(CREATE, WRITE), channel -> {
                if (done[0] == 0 && bytes > ZEROS.capacity() && bytes > freeBytes(file)) {
                    throw new IOException("No space left on device");
                }
                ByteBuffer zeros = ZEROS.duplicate();
                while (done[0] < bytes) {
                    zeros.clear().limit((int) Math.min(zeros.capacity(), bytes - done[0]));
                    done[0] += channel.write(zeros, position + done[0]);
                }
                return bytes;
            });
        } catch (IOException e) {
            throw explain(e, file, bytes);
        }
    }

    /** Says why so many {@code bytes} could not be written to {@code file}. */
    public static IOException explain(IOException failure, Path file, long bytes) {
        Path directory = file.toAbsolutePath().getParent();
        if (directory == null || !Files.isDirectory(directory)) {
            return new IOException("there is no directory " + directory, failure);
        } else if (failure instanceof FileSystemException) {
            // The file could not be opened, and this says why.
            return failure;
        }
        return new IOException(
                bytes + " bytes are needed in " + directory + ", which has " + freeBytes(directory) + " free: "
                        + failure.getMessage(),
                failure);
    }

    /** Maps a range that the file already has. */
    public static MemorySegment map(Path file, long position, long bytes, boolean writable, Arena arena)
            throws IOException {
        return withChannel(file, writable ? Set.of(READ, WRITE) : Set.of(READ), channel -> {
            if (channel.size() < position + bytes) {
                throw new IOException(file + " has " + channel.size() + " bytes, not " + (position + bytes));
            }
            return channel.map(writable ? MapMode.READ_WRITE : MapMode.READ_ONLY, position, bytes, arena);
        });
    }

    public static long freeBytes(Path path) {
        return path.toFile().getUsableSpace();
    }

    /** An interrupt closes the channel. So it is put off, and {@code work} is called again with a new one. */
    private static <T> T withChannel(Path file, Set<? extends OpenOption> options, ChannelWork<T> work)
            throws IOException {
        boolean interrupted = false;
        try {
            while (true) {
                try (FileChannel channel = FileChannel.open(file, options)) {
                    return work.run(channel);
                } catch (ClosedByInterruptException e) {
                    interrupted |= Thread.interrupted();
                }
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
