package dev.transom.io;

import dev.transom.Communicator;
import dev.transom.Request;
import dev.transom.Shape;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A file of raw bytes that the ranks of a communicator read and write together. Any thread may call any method.
 *
 * <p><b>Shapes.</b> A shape selects bytes of the file from {@code offset} on, and must not overlap itself. The buffer
 * holds those bytes end to end, in the shape's order. A write changes no other byte.
 *
 * <p><b>Collective calls</b> are made by every rank in the same order, and follow the rank's earlier calls on the file.
 * One is done when it is done on all ranks, and an error on one rank is thrown on all. A rank with nothing to move
 * passes an empty buffer.
 *
 * <p><b>Requests.</b> A call with a request returns at once, and a thread of the file does the work. The buffer, which
 * cannot be confined, is lent until the request is done. Any other call waits, so it throws {@link
 * IllegalStateException} in a callback. An interrupt ends no call, and the thread keeps its flag.
 *
 * <p><b>Errors.</b> A bad argument throws at the call, which then does not count. Trouble with the file, such as a read
 * beyond its end, is a {@link FileException}. A collective call throws {@link dev.transom.PeerFailedException} when a
 * rank has closed the file or is gone. A read or write that failed may have moved some of its bytes.
 */
public interface ParallelFile extends AutoCloseable {
    /** Collective. Opens a file that all ranks can see, under one name, though perhaps in folders of different names. */
    static ParallelFile open(Communicator communicator, Path path, FileMode mode) {
        return Opening.open(communicator, path, mode, Tuning.DEFAULT);
    }

    /**
     * Collective. Has {@code writer} fill a new, empty file on every rank, syncs it, and then puts it in the place of
     * {@code path} in one step. If a writer throws, a write fails or the job is killed first, the old file stays whole.
     */
    static void replace(Communicator communicator, Path path, Consumer<ParallelFile> writer) {
        Opening.replace(communicator, path, writer, Tuning.DEFAULT);
    }

    /** Writes {@code source} at {@code offset}, on this rank alone. */
    default void write(long offset, MemorySegment source) {
        write(offset, Shape.contiguous(source.byteSize()), source);
    }

    /** A {@code write} that completes {@code request}. */
    default <C extends @Nullable Object> Request<C> write(long offset, MemorySegment source, Request<C> request) {
        return write(offset, Shape.contiguous(source.byteSize()), source, request);
    }

    /** Writes {@code source} to the bytes that {@code shape} selects, with one system call for each block. */
    void write(long offset, Shape shape, MemorySegment source);

    /** A shaped {@code write} that completes {@code request}. */
    <C extends @Nullable Object> Request<C> write(long offset, Shape shape, MemorySegment source, Request<C> request);

    /** Fills {@code destination} from {@code offset}, on this rank alone. */
    default void read(long offset, MemorySegment destination) {
        read(offset, Shape.contiguous(destination.byteSize()), destination);
    }

    /** A {@code read} that completes {@code request}. */
    default <C extends @Nullable Object> Request<C> read(long offset, MemorySegment destination, Request<C> request) {
        return read(offset, Shape.contiguous(destination.byteSize()), destination, request);
    }

    /** Fills {@code destination} from the bytes that {@code shape} selects, with one system call for each block. */
    void read(long offset, Shape shape, MemorySegment destination);

    /** A shaped {@code read} that completes {@code request}. */
    <C extends @Nullable Object> Request<C> read(
            long offset, Shape shape, MemorySegment destination, Request<C> request);

    /** Collective. Writes each rank's {@code source} at its {@code offset}. */
    default void writeAll(long offset, MemorySegment source) {
        writeAll(offset, Shape.contiguous(source.byteSize()), source);
    }

    /** A {@code writeAll} that completes {@code request}. */
    default <C extends @Nullable Object> Request<C> writeAll(long offset, MemorySegment source, Request<C> request) {
        return writeAll(offset, Shape.contiguous(source.byteSize()), source, request);
    }

    /** Collective. Writes each rank's {@code source} through its shape. A byte written twice gets either value. */
    void writeAll(long offset, Shape shape, MemorySegment source);

    /** A shaped {@code writeAll} that completes {@code request}. */
    <C extends @Nullable Object> Request<C> writeAll(
            long offset, Shape shape, MemorySegment source, Request<C> request);

    /** Collective. Fills each rank's {@code destination} from its {@code offset}. */
    default void readAll(long offset, MemorySegment destination) {
        readAll(offset, Shape.contiguous(destination.byteSize()), destination);
    }

    /** A {@code readAll} that completes {@code request}. */
    default <C extends @Nullable Object> Request<C> readAll(
            long offset, MemorySegment destination, Request<C> request) {
        return readAll(offset, Shape.contiguous(destination.byteSize()), destination, request);
    }

    /** Collective. Fills each rank's {@code destination} through its shape. Ranks may read the same bytes. */
    void readAll(long offset, Shape shape, MemorySegment destination);

    /** A shaped {@code readAll} that completes {@code request}. */
    <C extends @Nullable Object> Request<C> readAll(
            long offset, Shape shape, MemorySegment destination, Request<C> request);

    /** The file's length in bytes. Not collective. */
    long size();

    /** Collective. Cuts the file to {@code bytes}, or extends it with zeros. */
    void truncate(long bytes);

    /**
     * Collective. Forces what every rank has written to the storage device. Throws on all ranks if a {@link #write} has
     * failed on any since the last sync.
     */
    void sync();

    /** A sync that completes {@code request}. */
    <C extends @Nullable Object> Request<C> sync(Request<C> request);

    /**
     * Finishes this rank's independent calls, and fails its collective ones that are pending. It neither syncs nor waits
     * for another rank. A rank that leaves the job closes its files.
     */
    @Override
    void close();
}
