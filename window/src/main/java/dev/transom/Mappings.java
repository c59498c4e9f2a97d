package dev.transom;

import dev.transom.transport.host.MappedFiles;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Owns all that was mapped or allocated for one window or communicator. One thread fills it, and any may close it.
 *
 * <p>Closing the arena stops other threads in mid-operation, perhaps under a stripe lock that other ranks share. A second
 * mapping outlives the arena, and those locks are freed through it.
 */
final class Mappings {
    final Arena arena = Arena.ofShared();

    private final List<StripeLocks> sharedLocks = new ArrayList<>();
    private @Nullable Arena rescue;

    /** {@code locksIn} finds the stripe locks in a mapping of the whole file. */
    @SuppressWarnings("MustBeClosedChecker") // By close.
    void rescueLocksOf(Path file, long bytes, Function<MemorySegment, List<StripeLocks>> locksIn) throws IOException {
        rescue = rescue != null ? rescue : Arena.ofShared();
        sharedLocks.addAll(locksIn.apply(MappedFiles.map(file, 0, bytes, true, rescue)));
    }

    /** Throws {@link IllegalStateException}, and frees nothing, while a channel uses the memory. */
    void close() {
        arena.close();
        if (rescue != null) {
            sharedLocks.forEach(StripeLocks::unlockOwn);
            rescue.close();
        }
    }
}
