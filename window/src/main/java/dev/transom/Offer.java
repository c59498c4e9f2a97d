package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.host.MappedFiles;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * What a rank brings to a new window or communicator.
 *
 * @param bytes the size of its data
 * @param borrowed the caller's own memory, for {@code createWindow}
 * @param file with {@code position}, for {@code mapWindow}
 */
record Offer(
        Call call,
        long bytes,
        Access access,
        @Nullable MemorySegment borrowed,
        @Nullable Path file,
        long position) {
    /** More than any machine has, and little enough for the sizes of all ranks to be added up. */
    private static final long MAX_BYTES = 1L << 50;

    static Offer of(Call call, long bytes, Access access) {
        return new Offer(call, bytes, access, null, null, 0);
    }

    void check() {
        requireNonNull(access, "access");
        if (bytes < 0 || bytes > MAX_BYTES) {
            throw new IllegalArgumentException("a window has 0 to 2^50 bytes, not " + bytes);
        } else if (position < 0 || position + bytes < 0) {
            throw new IllegalArgumentException("a file has no position " + position);
        } else if (call == Call.MAP_WINDOW && file == null) {
            throw new IllegalArgumentException("the file is null");
        } else if (call == Call.CREATE_WINDOW && borrowed == null) {
            throw new IllegalArgumentException("the memory is null. To expose none, pass MemorySegment.NULL");
        } else if (borrowed != null) {
            Checks.requireExposable(borrowed);
        }
    }

    boolean isReadOnly() {
        return access == Access.READ_ONLY || (borrowed != null && borrowed.isReadOnly());
    }

    /** Whether ranks of one host map each other's memory. */
    boolean isShareable() {
        return call != Call.CREATE_WINDOW && call != Call.CREATE_DYNAMIC_WINDOW;
    }

    long fileBytes() throws IOException {
        return Files.exists(requireNonNull(file)) ? Files.size(file) : 0;
    }

    /** Gives the file the pages of this rank's part that lie beyond {@code oldBytes}. */
    void extendFile(long oldBytes) throws IOException {
        long start = Math.max(oldBytes, position);
        if (access == Access.READ_WRITE && (oldBytes == 0 || start < position + bytes)) {
            MappedFiles.fillWithZeros(requireNonNull(file), start, position + bytes - start);
        }
    }
}
