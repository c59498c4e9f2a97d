package dev.transom.tools.launch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.SequenceInputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class LinePumpTest {
    private final List<String> writes = Collections.synchronizedList(new ArrayList<>());
    private final Output output = new Output(new ByteArrayOutputStream() {
        @Override
        public synchronized void write(int single) {
            writes.add(Character.toString(single));
        }

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            writes.add(new String(bytes, offset, length, ISO_8859_1));
        }
    });

    /** Each piece arrives in reads of its own. */
    private void pump(boolean terminal, String... pieces) throws InterruptedException {
        InputStream source = new SequenceInputStream(Collections.enumeration(Arrays.stream(pieces)
                .map(piece -> new ByteArrayInputStream(piece.getBytes(ISO_8859_1)))
                .toList()));
        LinePump pump = new LinePump(source, output, terminal);
        pump.start();
        pump.join();
    }

    @Test
    void bytesPassUnchangedInWholeLines() throws Exception {
        pump(false, "on", "e\r", "\ntw", "o \u00ff\n\nrest");

        assertThat(writes).containsExactly("one\r\n", "two \u00ff\n\n", "rest");
    }

    @Test
    void aLineOfProgressShowsAtOnceOnATerminal() throws Exception {
        pump(true, "1%\r", "2%\r");

        assertThat(writes).containsExactly("1%\r", "2%\r");
    }

    @Test
    void anUnfinishedLineIsNotJoinedToAnotherRanks() throws Exception {
        pump(false, "first");
        pump(false, "second\n");

        assertThat(String.join("", writes)).isEqualTo("first\nsecond\n");
    }

    @Test
    void anOverlongLinePassesInBoundedPieces() throws Exception {
        pump(false, "x".repeat(2 * LinePump.MAX_LINE_BYTES + 5) + "\n");

        assertThat(writes.stream().map(String::length))
                .containsExactly(LinePump.MAX_LINE_BYTES, LinePump.MAX_LINE_BYTES, 6);
    }

    @Test
    void aPipeThatStaysOpenDoesNotHoldTheLauncher() throws Exception {
        try (PipedOutputStream leftBehind = new PipedOutputStream()) {
            LinePump pump = new LinePump(new PipedInputStream(leftBehind), output, false);
            leftBehind.write("last words\n".getBytes(ISO_8859_1));
            pump.start();

            pump.finish();

            assertThat(writes).containsExactly("last words\n");
        }
    }
}
