package dev.transom.tools.observe;

import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;

/** The launcher's half of one way to observe a job. Its {@link Recorder} is the ranks' half. */
public interface Probe {
    Class<? extends Recorder> recorder();

    /** Called before the job starts. Returns options for the ranks' JVMs, whose files may go into {@code directory}. */
    default List<String> prepare(Path directory) throws IOException {
        return List.of();
    }

    /** Reads what each rank recorded, which may be cut short or empty. Returns false to fail the job. */
    boolean report(List<InputStream> byRank, PrintStream out) throws IOException;
}
