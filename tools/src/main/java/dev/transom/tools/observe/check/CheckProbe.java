package dev.transom.tools.observe.check;

import dev.transom.tools.observe.Probe;
import dev.transom.tools.observe.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;

/** Reports a job's conflicting accesses. It fails the job if there are any, or if it could not check all of it. */
public final class CheckProbe implements Probe {
    @Override
    public Class<CheckRecorder> recorder() {
        return CheckRecorder.class;
    }

    @Override
    public List<String> prepare(Path directory) throws IOException {
        return List.of("-javaagent:" + CallSiteAgent.writeJar(directory));
    }

    @Override
    public boolean report(List<InputStream> byRank, PrintStream out) throws IOException {
        Conflicts conflicts = new Conflicts();
        String obstacle = replay(byRank, conflicts);
        conflicts.print(out);
        out.println("transom: "
                + (conflicts.size() == 0 ? "no conflicts" : Text.count(conflicts.size(), "conflict", "conflicts"))
                + " in " + (obstacle.isEmpty() ? "" : "the first ")
                + Text.count(conflicts.checked, "operation", "operations") + obstacle);
        return conflicts.size() == 0 && obstacle.isEmpty();
    }

    /** Returns why it stopped early, or nothing. */
    private static String replay(List<InputStream> logs, Conflicts conflicts) throws IOException {
        try {
            OptionalInt cut = new Replay(logs.size(), conflicts).run(logs);
            return cut.isEmpty()
                    ? ""
                    : ". The check stops where the log of rank " + cut.getAsInt()
                            + " does: it failed, was stopped, never joined, or logged more than "
                            + Text.bytes(CheckRecorder.MAX_LOG_BYTES);
        } catch (OutOfMemoryError e) {
            return ". Then the check ran out of memory: use a smaller problem, or a larger -Xmx in JDK_JAVA_OPTIONS";
        }
    }
}
