package dev.transom.io;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.AsynchronousFileChannel;
import java.nio.file.Files;
import java.nio.file.OpenOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.AbstractExecutorService;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/**
 * One rank's handle on a file. Thread-safe; each call does its work on the caller's thread.
 *
 * <p>An interrupt would close a {@code FileChannel} under every thread. It does not close this kind of channel.
 */
final class RawFile implements Closeable {
    /** Sees each access before it happens, and may fail it. */
    interface Tap {
        Tap NONE = (offset, bytes) -> {};

        void beforeAccess(long offset, long bytes) throws IOException;
    }

    enum Direction {
        READ,
        WRITE
    }

    private static final long MAX_ACCESS_BYTES = 1 << 30;
    private static final long STAGE_BYTES = 1 << 18;
    private static final Queue<MemorySegment> SPARE_STAGES = new ArrayBlockingQueue<>(16);

    private final AsynchronousFileChannel channel;
    private final Tap tap;

    RawFile(Path path, Set<? extends OpenOption> options, Tap tap) throws IOException {
        if (Files.isDirectory(path)) {
            throw new IOException("Is a directory");
        }
        channel = AsynchronousFileChannel.open(path, options, new CallerRuns());
        this.tap = tap;
    }

    /** Moves every piece, with one access for each block. */
    void transfer(Direction direction, Pieces pieces, MemorySegment buffer) throws IOException {
        MemorySegment stage = buffer.isNative() && !Arguments.isConfined(buffer) ? null : takeStage();
        for (Pieces.Run run; (run = pieces.takeBefore(Pieces.NO_MORE)) != null; ) {
            for (long i = 0; i < run.count(); i++) {
                long offset = run.offset() + i * run.strideBytes();
                MemorySegment block = buffer.asSlice(run.position() + i * run.blockBytes(), run.blockBytes());
                if (stage == null) {
                    transfer(direction, offset, block);
                } else {
                    transferStaged(direction, offset, block, stage);
                }
            }
        }
        if (stage != null) {
            SPARE_STAGES.offer(stage);
        }
    }

    /** Moves all of {@code memory}, which is neither on the heap nor confined. */
    void transfer(Direction direction, long offset, MemorySegment memory) throws IOException {
        for (long done = 0; done < memory.byteSize(); ) {
            long wanted = Math.min(memory.byteSize() - done, MAX_ACCESS_BYTES);
            ByteBuffer bytes = memory.asSlice(done, wanted).asByteBuffer();
            long at = offset + done;
            tap.beforeAccess(at, wanted);
            int moved = resultOf(direction == Direction.WRITE ? channel.write(bytes, at) : channel.read(bytes, at));
            if (moved < 0) {
                throw tooShort(offset + memory.byteSize());
            }
            done += moved;
        }
    }

    long size() throws IOException {
        return channel.size();
    }

    void requireSize(long bytes) throws IOException {
        if (size() < bytes) {
            throw tooShort(bytes);
        }
    }

    void resize(long bytes) throws IOException {
        if (bytes <= size()) {
            channel.truncate(bytes);
        } else {
            transfer(Direction.WRITE, bytes - 1, Arena.ofAuto().allocate(1));
        }
    }

    void force() throws IOException {
        channel.force(true);
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }

    private static MemorySegment takeStage() {
        MemorySegment spare = SPARE_STAGES.poll();
        return spare != null ? spare : Arena.ofAuto().allocate(STAGE_BYTES);
    }

    /**
     * A channel takes no heap memory but byte arrays, and of those it makes a copy of the whole. Since JDK-8358958 this
     * kind refuses confined memory too.
     */
    private void transferStaged(Direction direction, long offset, MemorySegment block, MemorySegment stage)
            throws IOException {
        for (long done = 0; done < block.byteSize(); done += stage.byteSize()) {
            MemorySegment part = stage.asSlice(0, Math.min(stage.byteSize(), block.byteSize() - done));
            if (direction == Direction.WRITE) {
                MemorySegment.copy(block, done, part, 0, part.byteSize());
            }
            transfer(direction, offset + done, part);
            if (direction == Direction.READ) {
                MemorySegment.copy(part, 0, block, done, part.byteSize());
            }
        }
    }

    private EOFException tooShort(long end) throws IOException {
        return new EOFException("the file has " + size() + " bytes, and the read needs " + end);
    }

    private static int resultOf(Future<Integer> access) throws IOException {
        if (access.state() == Future.State.FAILED) {
            Throwable failure = access.exceptionNow();
            throw failure instanceof IOException cause ? cause : new IOException(failure);
        }
        return access.resultNow();
    }

    /** On Linux and macOS the channel makes a plain system call in a task, which so is over when it is handed in. */
    private static final class CallerRuns extends AbstractExecutorService {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public void shutdown() {}

        @Override
        public List<Runnable> shutdownNow() {
            return List.of();
        }

        @Override
        public boolean isShutdown() {
            return false;
        }

        @Override
        public boolean isTerminated() {
            return false;
        }

        @Override
        public boolean awaitTermination(long timeout, TimeUnit unit) {
            return false;
        }
    }
}
