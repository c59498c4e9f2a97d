package dev.transom.tools.observe;

import dev.transom.CallEvent;
import dev.transom.CallEvent.Kind;
import dev.transom.CallListener;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * One rank's listener for a {@link Probe}. It records from the rank's join until it leaves or its JVM ends. A subclass
 * is called by one thread at a time. The file is no channel, which an interrupt of the program's thread would close.
 */
public abstract class Recorder implements CallListener {
    static final String DIRECTORY_PROPERTY = "dev.transom.recording";

    /** A file by which a rank that is not one of the launcher's makes itself known. */
    static final String STRANGER = "stranger";

    private final Path directory;
    private @Nullable RandomAccessFile file;

    /** For a rank that the launcher started. */
    protected Recorder() {
        this(Path.of(System.getProperty(DIRECTORY_PROPERTY)));
    }

    protected Recorder(Path directory) {
        this.directory = directory;
    }

    static Path fileOf(Path directory, Class<?> recorder, int rank) {
        return directory.resolve(recorder.getSimpleName() + "-" + rank);
    }

    protected void open(RandomAccessFile file) throws IOException {}

    protected void started(CallEvent call) throws IOException {}

    protected void ended(CallEvent call) throws IOException {}

    protected void completed(CallEvent call) throws IOException {}

    /** Writes what is left. {@code left} is false if the JVM ends while the rank is still in the job. */
    protected abstract void finish(RandomAccessFile file, boolean left) throws IOException;

    @Override
    public final synchronized void onStart(CallEvent call) {
        try {
            if (call.kind() == Kind.JOIN) {
                claim(call.rank());
            }
            if (file != null) {
                started(call);
            }
        } catch (IOException e) {
            throw giveUp(e);
        }
    }

    @Override
    public final synchronized void onEnd(CallEvent call) {
        try {
            if (file != null) {
                ended(call);
            }
        } catch (IOException e) {
            throw giveUp(e);
        }
        if (call.kind() == Kind.LEAVE) {
            close(true);
        }
    }

    @Override
    public final synchronized void onComplete(CallEvent call) {
        try {
            if (file != null) {
                completed(call);
            }
        } catch (IOException e) {
            throw giveUp(e);
        }
    }

    /** The launcher has the file open. Without a name it goes when both have ended, however they do. */
    private void claim(int rank) throws IOException {
        Path offered = fileOf(directory, getClass(), rank);
        Path taken = offered.resolveSibling(
                offered.getFileName() + "-" + ProcessHandle.current().pid());
        try {
            Files.move(offered, taken);
        } catch (NoSuchFileException claimedAlready) {
            Files.write(directory.resolve(STRANGER), new byte[0]);
            return;
        }
        file = new RandomAccessFile(taken.toFile(), "rw");
        Files.delete(taken);
        open(file);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> close(false), "transom-recorder"));
    }

    private synchronized void close(boolean left) {
        try (RandomAccessFile open = file) {
            file = null;
            if (open != null) {
                finish(open, left);
            }
        } catch (IOException e) {
            throw giveUp(e);
        }
    }

    private UncheckedIOException giveUp(IOException cause) {
        file = null;
        return new UncheckedIOException(
                "cannot record in " + directory + ". Make room there, or set java.io.tmpdir in JDK_JAVA_OPTIONS",
                cause);
    }
}
