package dev.transom.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.RankMain;
import dev.transom.Request;
import dev.transom.Shape;
import dev.transom.TestJob;
import dev.transom.Transport;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

final class Fixtures {
    /** Small, so that a small file takes many rounds. */
    static final int CHUNK_BYTES = 256;

    private Fixtures() {}

    static void run(int ranks, RankMain main) {
        run(ranks, Transport.AUTO, main);
    }

    static void run(int ranks, Transport transport, RankMain main) {
        TestJob.of(ranks, Config.builder().transport(transport).build()).run(main);
    }

    static Request<String> request() {
        return Request.of("unused", (request, context) -> {});
    }

    static Tuning tapped(RawFile.Tap tap) {
        return new Tuning(CHUNK_BYTES, 3, tap);
    }

    static ParallelFile open(Communicator world, Path path, RawFile.Tap tap) {
        return Opening.open(world, path, FileMode.UPDATE, tapped(tap));
    }

    /** Every rank's turn of {@code bytes}, {@code count} times. It starts at {@code bytes * rank}. */
    static Shape cyclic(Communicator world, long count, long bytes) {
        return Shape.strided(count, bytes, bytes * world.size());
    }

    static byte[] random(long seed, long length) {
        byte[] bytes = new byte[Math.toIntExact(length)];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    static MemorySegment filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return MemorySegment.ofArray(bytes);
    }

    /** The bytes of {@code whole} that a shape selects, end to end. */
    static byte[] select(byte[] whole, long offset, Shape shape) {
        ByteBuffer selected = ByteBuffer.allocate((int) shape.byteSize());
        shape.forEachRun((start, count, blockBytes, strideBytes) -> {
            for (long i = 0; i < count; i++) {
                selected.put(whole, (int) (offset + start + i * strideBytes), (int) blockBytes);
            }
        });
        return selected.array();
    }

    static void assertReads(ParallelFile file, long offset, Shape shape, byte[] expected) {
        byte[] seen = new byte[expected.length];
        file.readAll(offset, shape, MemorySegment.ofArray(seen));
        assertThat(seen).isEqualTo(expected);
    }

    static List<String> names(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> folder.relativize(file).toString()).toList();
        }
    }
}
