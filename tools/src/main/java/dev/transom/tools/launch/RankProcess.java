package dev.transom.tools.launch;

import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A started rank, as the launcher sees it. */
record RankProcess(int rank, Process process, Path reportFile, List<LinePump> pumps) {
    /** A process that a signal ended has this status plus the signal's number. */
    private static final int SIGNALLED = 128;

    private static final Map<Integer, String> SIGNALS =
            Map.of(1, "SIGHUP", 2, "SIGINT", 6, "SIGABRT", 9, "SIGKILL", 11, "SIGSEGV", 15, "SIGTERM");

    /** Why the rank failed, waiting up to {@code patience} for it to end. Nothing if it succeeded or runs on. */
    Optional<Failure> failure(Duration patience) throws InterruptedException {
        boolean ended = process.waitFor(patience);
        Optional<FailureReport> report = FailureReport.read(reportFile);
        if (report.isPresent()) {
            return Optional.of(new Failure(
                    "rank " + rank + " " + report.get().text(), 1, report.get().blamedRank()));
        }
        if (!ended || process.exitValue() == 0) {
            return Optional.empty();
        }
        int status = process.exitValue();
        String signal = SIGNALS.get(status - SIGNALLED);
        String how = signal == null ? "exited with status " + status : "was killed by " + signal;
        return Optional.of(new Failure("rank " + rank + " (process " + process.pid() + ") " + how, status));
    }

    /** Waits until all the output of the ended rank has been passed on. */
    void finishOutput() throws InterruptedException {
        for (LinePump pump : pumps) {
            pump.finish();
        }
    }
}
