package dev.transom;

import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An ordered group of ranks, with its collective calls. Any thread may call any method.
 *
 * <p>Every rank makes the same collective calls in the same order. If the calls differ in kind, root, size, type or
 * operator, each throws a {@link TransomException} that names both, and no buffer changes. If a rank is gone, they throw
 * {@link PeerFailedException}. A call that is interrupted while it waits for the others to arrive throws, but still
 * counts: it finishes in the background, on copies of its buffers. Collectives do not complete window operations.
 *
 * <p>A reduction combines in an order fixed by the communicator's size and the call's arguments, so floating-point
 * results have the same bits on every rank and run. Its source and result may be the same segment.
 */
public interface Communicator extends AutoCloseable {
    /** This rank's number, from 0 to {@code size() - 1}. */
    int rank();

    /** The number of ranks. */
    int size();

    /** This rank's place in its job, which has {@link Transom#poll} and {@link Transom#statistics}. */
    Transom transom();

    /** Waits until every rank has called it. */
    void barrier();

    /** A barrier that completes {@code request} instead of waiting. */
    <C extends @Nullable Object> Request<C> barrier(Request<C> request);

    /** Copies the root's {@code data} into every other rank's. */
    void broadcast(int root, MemorySegment data);

    /** A broadcast that completes {@code request} instead of waiting. */
    <C extends @Nullable Object> Request<C> broadcast(int root, MemorySegment data, Request<C> request);

    /** Combines one value of each rank. */
    long allReduce(long value, Op op);

    /** Combines one value of each rank. */
    double allReduce(double value, Op op);

    /** Combines the ranks' sources, element by element, into every rank's {@code result}. */
    void allReduce(MemorySegment source, MemorySegment result, DataType type, Op op);

    /** An all-reduce that completes {@code request} instead of waiting. */
    <C extends @Nullable Object> Request<C> allReduce(
            MemorySegment source, MemorySegment result, DataType type, Op op, Request<C> request);

    /** Combines the ranks' sources into the root's {@code result}. Other ranks' {@code result} is ignored. */
    void reduce(int root, MemorySegment source, MemorySegment result, DataType type, Op op);

    /** Combines the sources of ranks 0 to this one into {@code result}. */
    void scan(MemorySegment source, MemorySegment result, DataType type, Op op);

    /** Lays the ranks' equal-sized sources end to end in the root's {@code result}, which others do not need. */
    void gather(int root, MemorySegment source, MemorySegment result);

    /** A gather in which rank r gives {@code sizes[r]} bytes. Every rank passes the same sizes. */
    void gather(int root, MemorySegment source, MemorySegment result, long[] sizes);

    /** Lays the ranks' equal-sized sources end to end in every rank's {@code result}. */
    void allGather(MemorySegment source, MemorySegment result);

    /** An all-gather in which rank r gives {@code sizes[r]} bytes. Every rank passes the same sizes. */
    void allGather(MemorySegment source, MemorySegment result, long[] sizes);

    /** Deals equal pieces of the root's {@code source}, which others do not need, to the ranks in order. */
    void scatter(int root, MemorySegment source, MemorySegment result);

    /** A scatter in which rank r gets {@code sizes[r]} bytes. Every rank passes the same sizes. */
    void scatter(int root, MemorySegment source, MemorySegment result, long[] sizes);

    /** Sends the r-th equal piece of {@code source} to rank r, whose piece for this rank becomes the r-th of result. */
    void allToAll(MemorySegment source, MemorySegment result);

    /**
     * An all-to-all that sends {@code sourceSizes[r]} bytes to rank r, and takes {@code resultSizes[r]} from it.
     * Only the receiver can tell that those two differ: it throws, and its result is incomplete.
     */
    void allToAll(MemorySegment source, long[] sourceSizes, MemorySegment result, long[] resultSizes);

    /** Collective. A communicator of the same ranks, whose collectives are independent of this one's. */
    Communicator duplicate();

    /** Collective. A communicator of the ranks that pass this {@code color}, ordered by key and then by rank. */
    Communicator split(int color, int key);

    /** Collective. A communicator of the ranks that share memory with this one. */
    Communicator splitByHost();

    /**
     * Collective among the ranks that have neither failed nor left, and allowed once. All get the same communicator, in
     * the same order. A rank that dies during the call may be in it; then its collectives throw, and it can be shrunk.
     */
    Communicator shrink();

    /** Calls {@code listener} once for each rank of this communicator that has failed or will, as a callback. */
    void onFailure(Consumer<PeerFailedException> listener);

    /**
     * Collective. A window of zeroed memory, which ranks of one host reach directly. Sizes may differ or be zero. Like
     * every creation, it fails on all ranks if it fails on one, and finishes even if its thread is interrupted. Only
     * when a rank dies during the call can some survivors finish and others throw; those then count as having closed.
     */
    Window allocateWindow(long bytes);

    /** As {@link #allocateWindow(long)}, stating what other ranks may do to this rank's memory. */
    Window allocateWindow(long bytes, Access access);

    /** Collective. A window over the caller's heap or shared memory. Other ranks reach it through messages. */
    Window createWindow(MemorySegment memory);

    /** As {@link #createWindow(MemorySegment)}, stating what other ranks may do to this rank's memory. */
    Window createWindow(MemorySegment memory, Access access);

    /** Collective. A window with no memory until {@link Window#attach}. Other ranks reach it through messages. */
    Window createDynamicWindow();

    /**
     * Collective. A window over {@code bytes} raw bytes of {@code file}, from {@code position} on. Ranks name their own
     * files or different parts of one; only parts that are read-only may overlap others. A missing or short file is
     * created or extended with zeros, unless it is mapped {@link Access#READ_ONLY}, which then holds for this rank too.
     */
    Window mapWindow(Path file, long position, long bytes, Access access);

    /** Ends this rank's use of the communicator, without waiting for other ranks. Its windows stay open. */
    @Override
    void close();
}
