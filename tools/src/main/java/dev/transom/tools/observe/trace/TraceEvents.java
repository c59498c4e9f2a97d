package dev.transom.tools.observe.trace;

import dev.transom.CallEvent;
import dev.transom.tools.observe.Text;
import java.io.IOException;
import java.io.Writer;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;

/** Writes one rank's trace events as JSON objects in ASCII, one a line. Not thread-safe. */
final class TraceEvents {
    /** The row on which requests complete. Those of the threads follow. */
    private static final int COMPLETIONS = 1;

    private static final int RANK_BITS = 8;

    private final Writer out;
    private final int rank;
    private final long originNs;
    private final StringBuilder line = new StringBuilder();
    private final Map<Thread, Integer> rows = new HashMap<>();

    TraceEvents(Writer out, int rank, long originNs) throws IOException {
        this.out = out;
        this.rank = rank;
        this.originNs = originNs;
        metadata("process_name", COMPLETIONS, "rank " + rank);
        metadata("thread_name", COMPLETIONS, "completions");
        begin("M", "process_sort_index", COMPLETIONS)
                .append(",\"args\":{\"sort_index\":")
                .append(rank)
                .append('}');
        end();
    }

    /** A call that has not ended is drawn up to {@code nowNs}. */
    void call(CallEvent call, Thread caller, long nowNs) throws IOException {
        int row = rowOf(caller);
        boolean unfinished = call.endNs() == 0;
        slice(call, row, call.startNs(), (unfinished ? nowNs : call.endNs()) - call.startNs());
        line.append(",\"args\":{\"bytes\":").append(call.bytes());
        if (!call.subjectName().isEmpty()) {
            text("on", call.subjectName());
        }
        if (call.target() != CallEvent.NONE) {
            line.append(",\"target\":").append(call.target());
        }
        if (call.offset() != CallEvent.NONE) {
            line.append(",\"offset\":").append(call.offset());
        }
        CallEvent scope = call.scope();
        if (scope != null) {
            text("scope", scope.name());
        }
        Throwable failure = call.failure();
        if (failure != null) {
            text("failure", failure.toString());
        }
        line.append(unfinished ? ",\"unfinished\":true}" : "}");
        end();
        if (call.completedNs() != 0) {
            arrow("s", call, row, call.startNs());
            // An arrow needs a slice to point at.
            slice(call, COMPLETIONS, call.completedNs(), 1);
            end();
            arrow("f", call, COMPLETIONS, call.completedNs());
        }
    }

    /** Marks where the calls that were kept begin. */
    void dropped(long calls, long untilNs) throws IOException {
        begin("i", Text.count(calls) + " earlier calls were dropped", COMPLETIONS)
                .append(",\"s\":\"p\"");
        micros("ts", untilNs - originNs);
        end();
    }

    private int rowOf(Thread thread) throws IOException {
        Integer row = rows.get(thread);
        if (row == null) {
            row = COMPLETIONS + 1 + rows.size();
            rows.put(thread, row);
            metadata("thread_name", row, thread.getName().isEmpty() ? "thread " + thread.threadId() : thread.getName());
        }
        return row;
    }

    private void slice(CallEvent call, int row, long startNs, long durationNs) {
        begin("X", call.name(), row);
        text("cat", call.kind().name());
        micros("ts", startNs - originNs);
        micros("dur", durationNs);
    }

    private void arrow(String phase, CallEvent call, int row, long atNs) throws IOException {
        // Unique in the job, and exact as a JavaScript number.
        long id = call.id() << RANK_BITS | rank;
        begin(phase, "request", row)
                .append(",\"cat\":\"request\",\"bp\":\"e\",\"id\":")
                .append(id);
        micros("ts", atNs - originNs);
        end();
    }

    private void metadata(String what, int row, String name) throws IOException {
        begin("M", what, row).append(",\"args\":{\"name\":");
        quote(name);
        line.append('}');
        end();
    }

    private StringBuilder begin(String phase, String name, int row) {
        // Viewers keep process 0 for the kernel.
        line.append("{\"ph\":\"").append(phase).append("\",\"pid\":").append(rank + 1);
        // They also take a thread id to be unique among processes.
        line.append(",\"tid\":").append(row << RANK_BITS | rank);
        text("name", name);
        return line;
    }

    private void end() throws IOException {
        out.append(line.append("}\n"));
        line.setLength(0);
    }

    private void micros(String key, long ns) {
        long fraction = ns % 1000;
        line.append(",\"").append(key).append("\":").append(ns / 1000);
        line.append(fraction < 10 ? ".00" : fraction < 100 ? ".0" : ".").append(fraction);
    }

    private void text(String key, String value) {
        line.append(",\"").append(key).append("\":");
        quote(value);
    }

    /** A JSON library would come first on every rank's class path, in place of the program's own version of it. */
    private void quote(String text) {
        String shortened = Text.shortened(text);
        line.append('"');
        for (int i = 0; i < shortened.length(); i++) {
            char c = shortened.charAt(i);
            if (c >= ' ' && c <= '~' && c != '"' && c != '\\') {
                line.append(c);
            } else {
                line.append("\\u").append(HexFormat.of().toHexDigits(c));
            }
        }
        line.append('"');
    }
}
