package dev.transom.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.Config;
import dev.transom.Transom;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import picocli.CommandLine;

class CheckpointTest {
    @Test
    void whatFourRanksSaveAsRawDoublesIsRestoredByThree(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("matrix");

        run(4, "--size=101", "--file=" + file);
        run(3, "--size=101", "--file=" + file, "--restore");

        ByteBuffer values = ByteBuffer.wrap(Files.readAllBytes(file)).order(ByteOrder.nativeOrder());
        assertThat(values.capacity()).isEqualTo(101 * 101 * Double.BYTES);
        assertThat(values.getDouble(5000 * Double.BYTES)).isEqualTo(5000.5);
    }

    @Test
    void aChangedByteOrAnotherSizeIsNoticed(@TempDir Path folder) throws IOException {
        Path file = folder.resolve("matrix");
        run(3, "--size=2", "--file=" + file);
        byte[] bytes = Files.readAllBytes(file);
        bytes[9]++;
        Files.write(file, bytes);

        assertThatThrownBy(() -> run(1, "--size=2", "--file=" + file, "--restore"))
                .hasStackTraceContaining("wrong result: the file differs");
        assertThatThrownBy(() -> run(1, "--size=1", "--file=" + file, "--restore"))
                .hasStackTraceContaining("has 32 bytes, but --size 1 needs 8");
    }

    private static void run(int ranks, String... options) {
        Transom.runLocal(ranks, Config.defaults(), CommandLine.populateCommand(new Checkpoint(), options));
    }
}
