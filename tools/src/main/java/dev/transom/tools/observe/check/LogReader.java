package dev.transom.tools.observe.check;

import dev.transom.CallEvent;
import dev.transom.CallEvent.Kind;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/** Reads what {@link LogWriter} wrote, one entry ahead. Not thread-safe. */
final class LogReader {
    final int rank;

    private final DataInputStream in;
    private final List<Statement> statements = new ArrayList<>();
    private Entry next = new Entry.End(Long.MIN_VALUE, false);

    LogReader(int rank, InputStream log) throws IOException {
        this.rank = rank;
        in = new DataInputStream(log);
        advance();
    }

    Entry next() {
        return next;
    }

    /** A log that was cut short ends at the time of its last whole entry. */
    void advance() throws IOException {
        try {
            byte tag;
            Entry entry;
            do {
                tag = in.readByte();
                entry = read(tag, in.readLong());
            } while (tag == LogWriter.REFUSED_START);
            next = entry;
        } catch (EOFException e) {
            next = new Entry.End(next.timeNs(), false);
        }
    }

    private Entry read(byte tag, long timeNs) throws IOException {
        return switch (tag) {
            case LogWriter.START, LogWriter.REFUSED_START -> readStart(timeNs);
            case LogWriter.FINISH -> new Entry.Finish(timeNs, in.readLong(), in.readBoolean(), in.readLong());
            case LogWriter.END -> new Entry.End(timeNs, in.readBoolean());
            default -> throw new IOException("the log of rank " + rank + " is damaged");
        };
    }

    private Entry readStart(long timeNs) throws IOException {
        int number = in.readInt();
        if (number == statements.size()) {
            statements.add(Statement.read(in));
        }
        Statement statement = statements.get(number);
        int target = in.readShort();
        long id = statement.finishes() ? in.readLong() : 0;
        if (!statement.kind().isTransfer()) {
            List<Integer> peers = new ArrayList<>();
            for (int left = in.readUnsignedShort(); left > 0; left--) {
                peers.add((int) in.readShort());
            }
            return new Entry.Start(timeNs, rank, id, statement, target, 0, 0, CallEvent.NONE, List.of(), peers);
        }
        long offset = in.readLong();
        long bytes = in.readLong();
        long signalOffset = statement.kind() == Kind.SIGNAL ? in.readLong() : CallEvent.NONE;
        List<Entry.Run> runs = new ArrayList<>();
        for (int left = in.readInt(); left > 0; left--) {
            runs.add(new Entry.Run(in.readLong(), in.readLong(), in.readLong(), in.readLong()));
        }
        return new Entry.Start(timeNs, rank, id, statement, target, offset, bytes, signalOffset, runs, List.of());
    }
}
