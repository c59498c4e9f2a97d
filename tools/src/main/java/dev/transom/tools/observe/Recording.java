package dev.transom.tools.observe;

import dev.transom.CallListener;
import dev.transom.Config;
import dev.transom.Job;
import dev.transom.TransomException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The files into which the ranks of one job record. They can be large, so they are on disk, not in shared memory. */
public final class Recording implements AutoCloseable {
    private static final int BUFFER_BYTES = 1 << 16;

    /** For its directory alone, which the next recording sweeps if this launcher is killed. */
    private final Job folder;

    private final Path directory;
    private final Map<Probe, List<InputStream>> files = new LinkedHashMap<>();
    private final List<String> jvmOptions = new ArrayList<>();

    public Recording(List<Probe> probes, int ranks) throws IOException {
        Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
        try {
            folder = Job.create(ranks, Config.builder().directory(temporary).build());
        } catch (TransomException e) {
            throw new IOException(
                    "the recording needs a folder in " + temporary + " (java.io.tmpdir), and could not make one", e);
        }
        directory = folder.directory();
        jvmOptions.add("-D" + Recorder.DIRECTORY_PROPERTY + "=" + directory);
        try {
            for (Probe probe : probes) {
                add(probe, ranks);
            }
            Path services = Files.createDirectories(directory.resolve("META-INF/services"));
            Files.write(
                    services.resolve(CallListener.class.getName()),
                    probes.stream().map(probe -> probe.recorder().getName()).toList());
        } catch (IOException | RuntimeException e) {
            close();
            throw e;
        }
    }

    /** On a rank's class path, this makes it load the probes' recorders. */
    public Path directory() {
        return directory;
    }

    public List<String> jvmOptions() {
        return List.copyOf(jvmOptions);
    }

    /** Has every probe report, once the ranks have ended. Returns false to fail the job. */
    public boolean report(PrintStream out) throws IOException {
        if (Files.exists(directory.resolve(Recorder.STRANGER))) {
            out.println("transom: the program ran a job of its own, as with Transom.runLocal. Only the ranks that"
                    + " this command starts can be observed: use Transom.run, or set a listener in the Config");
            return false;
        }
        boolean passed = true;
        for (Map.Entry<Probe, List<InputStream>> entry : files.entrySet()) {
            passed &= entry.getKey().report(entry.getValue(), out);
        }
        return passed;
    }

    @Override
    public void close() throws IOException {
        for (List<InputStream> byRank : files.values()) {
            for (InputStream file : byRank) {
                file.close();
            }
        }
        folder.close();
    }

    private void add(Probe probe, int ranks) throws IOException {
        List<InputStream> byRank = new ArrayList<>();
        files.put(probe, byRank);
        for (int rank = 0; rank < ranks; rank++) {
            Path file = Files.createFile(Recorder.fileOf(directory, probe.recorder(), rank));
            byRank.add(new BufferedInputStream(Files.newInputStream(file), BUFFER_BYTES));
        }
        jvmOptions.addAll(probe.prepare(directory));
    }
}
