package dev.transom.tools.observe.check;

import dev.transom.CallEvent;
import dev.transom.CallEvent.Kind;
import dev.transom.Shape;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes a rank's log, which {@link LogReader} reads. Each entry is a tag, the time of the host's monotonic clock, and
 * its fields. Not thread-safe.
 */
final class LogWriter {
    static final byte START = 0;
    static final byte REFUSED_START = 1;
    static final byte FINISH = 2;
    static final byte END = 3;

    private final RandomAccessFile file;
    private final DataOutputStream out;
    private final Map<Statement, Integer> statements = new HashMap<>();

    LogWriter(RandomAccessFile file) throws IOException {
        this.file = file;
        out = new DataOutputStream(new BufferedOutputStream(new FileOutputStream(file.getFD()), 1 << 16));
    }

    /** Where the next entry goes. */
    int position() {
        return out.size();
    }

    void start(CallEvent call) throws IOException {
        Statement statement = Statement.of(call);
        begin(START);
        Integer number = statements.get(statement);
        out.writeInt(number != null ? number : statements.size());
        if (number == null) {
            statements.put(statement, statements.size());
            statement.write(out);
        }
        out.writeShort(call.target());
        if (statement.finishes()) {
            out.writeLong(call.id());
        }
        if (call.kind().isTransfer()) {
            writeRanges(call);
        } else {
            out.writeShort(call.peers().size());
            for (int peer : call.peers()) {
                out.writeShort(peer);
            }
        }
    }

    /** Withdraws the start that was written at {@code position}. */
    void refuse(int position) throws IOException {
        out.flush();
        file.seek(position);
        file.write(REFUSED_START);
        file.seek(position());
    }

    void finish(CallEvent call) throws IOException {
        begin(FINISH);
        out.writeLong(call.id());
        out.writeBoolean(call.failure() == null && !call.timedOut());
        out.writeLong(call.offset());
    }

    void end(boolean left) throws IOException {
        begin(END);
        out.writeBoolean(left);
        out.flush();
    }

    private void begin(byte tag) throws IOException {
        out.writeByte(tag);
        out.writeLong(System.nanoTime());
    }

    private void writeRanges(CallEvent call) throws IOException {
        out.writeLong(call.offset());
        out.writeLong(call.bytes());
        if (call.kind() == Kind.SIGNAL) {
            out.writeLong(call.signalOffset());
        }
        List<Entry.Run> runs = new ArrayList<>();
        Shape shape = call.shape();
        if (shape != null) {
            shape.forEachRun((offset, count, bytes, stride) -> runs.add(new Entry.Run(offset, count, bytes, stride)));
        }
        out.writeInt(runs.size());
        for (Entry.Run run : runs) {
            out.writeLong(run.offset());
            out.writeLong(run.count());
            out.writeLong(run.blockBytes());
            out.writeLong(run.strideBytes());
        }
    }
}
