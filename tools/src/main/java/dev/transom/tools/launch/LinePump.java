package dev.transom.tools.launch;

import java.io.IOException;
import java.io.InputStream;
import java.time.Duration;
import java.util.Arrays;

/** A thread that passes one stream of one rank on in whole lines, without looking at their encoding. */
final class LinePump extends Thread {
    /** A longer line is passed on in pieces, so that memory stays bounded. */
    static final int MAX_LINE_BYTES = 1 << 20;

    /** Silence is counted in slices, so that a pause of this whole process counts as only one. */
    private static final Duration SLICE = Duration.ofMillis(50);

    private static final int SILENT_SLICES = 10;

    private final InputStream source;
    private final Output output;
    private final boolean terminal;
    private byte[] buffer = new byte[8192];
    private int filled;

    /** Odd during a read, and never the same for two reads. */
    private volatile long phase;

    /** On a terminal a carriage return ends a line too, so that a line of progress shows. */
    LinePump(InputStream source, Output output, boolean terminal) {
        super("transom-output");
        this.source = source;
        this.output = output;
        this.terminal = terminal;
        setDaemon(true);
    }

    @Override
    public void run() {
        try (source) {
            for (long reads = 0; ; reads++) {
                phase = 2 * reads + 1;
                int count = source.read(buffer, filled, buffer.length - filled);
                phase = 2 * reads + 2;
                if (count < 0) {
                    break;
                }
                accept(count);
            }
        } catch (IOException e) {
            // The pipe went with its process, whose exit status tells the story.
        }
        passOn(filled);
    }

    /**
     * Waits until all that an ended rank wrote has been passed on, however slowly it is taken. A process that the rank
     * left behind may hold the pipe open for ever, so a read that stays silent counts as the end.
     */
    void finish() throws InterruptedException {
        long before = phase;
        for (int silent = 0; silent < SILENT_SLICES && !join(SLICE); before = phase) {
            silent = phase == before && before % 2 == 1 ? silent + 1 : 0;
        }
    }

    private void accept(int count) {
        int start = filled;
        filled += count;
        for (int end = filled; end > start; end--) {
            if (buffer[end - 1] == '\n' || (terminal && buffer[end - 1] == '\r')) {
                passOn(end);
                return;
            }
        }
        if (filled == MAX_LINE_BYTES) {
            passOn(filled);
        } else if (filled == buffer.length) {
            buffer = Arrays.copyOf(buffer, 2 * filled);
        }
    }

    private void passOn(int length) {
        output.write(this, buffer, length);
        filled -= length;
        System.arraycopy(buffer, length, buffer, 0, filled);
    }
}
