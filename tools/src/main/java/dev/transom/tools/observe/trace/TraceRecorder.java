package dev.transom.tools.observe.trace;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.transom.CallEvent;
import dev.transom.tools.observe.Recorder;
import java.io.BufferedWriter;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.RandomAccessFile;
import java.io.Writer;
import java.nio.file.Path;
import java.util.ArrayDeque;

/**
 * Keeps a rank's latest calls, and writes them at its end: a line each for the numbers kept and dropped, the trace
 * events, and an empty line.
 */
public final class TraceRecorder extends Recorder {
    static final String LIMIT_PROPERTY = "dev.transom.trace.limit";
    static final String ORIGIN_PROPERTY = "dev.transom.trace.origin";

    private record Kept(CallEvent call, Thread thread) {}

    private final ArrayDeque<Kept> kept = new ArrayDeque<>();
    private final int limit;
    private final long originNs;
    private long dropped;

    public TraceRecorder() {
        limit = Integer.getInteger(LIMIT_PROPERTY);
        originNs = Long.getLong(ORIGIN_PROPERTY);
    }

    public TraceRecorder(Path directory, int limit, long originNs) {
        super(directory);
        this.limit = limit;
        this.originNs = originNs;
    }

    /** Kept from its start, so that the trace of a job that hung shows the calls that never ended. */
    @Override
    protected void started(CallEvent call) {
        if (kept.size() == limit) {
            kept.removeFirst();
            dropped++;
        }
        kept.addLast(new Kept(call, Thread.currentThread()));
    }

    @Override
    protected void finish(RandomAccessFile file, boolean left) throws IOException {
        long nowNs = System.nanoTime();
        CallEvent first = kept.getFirst().call;
        try (Writer out = new BufferedWriter(new OutputStreamWriter(new FileOutputStream(file.getFD()), US_ASCII))) {
            out.write(kept.size() + "\n" + dropped + "\n");
            TraceEvents events = new TraceEvents(out, first.rank(), originNs);
            if (dropped > 0) {
                events.dropped(dropped, first.startNs());
            }
            for (Kept entry : kept) {
                events.call(entry.call, entry.thread, nowNs);
            }
            out.write("\n");
        }
        kept.clear();
    }
}
