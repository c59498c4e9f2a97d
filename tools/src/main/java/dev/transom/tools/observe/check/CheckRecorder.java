package dev.transom.tools.observe.check;

import dev.transom.CallEvent;
import dev.transom.CallEvent.Kind;
import dev.transom.TransomException;
import dev.transom.tools.observe.Recorder;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Logs a rank's accesses and synchronisation. A start is logged before the call acts and a finish after, so if one call
 * learns something from another, the logs' times say so too.
 */
public final class CheckRecorder extends Recorder {
    static final int MAX_LOG_BYTES = 2_000_000_000;

    private static final Set<Kind> IRRELEVANT =
            EnumSet.of(Kind.ATTACH, Kind.DETACH, Kind.FORCE, Kind.AWAIT, Kind.JOIN, Kind.LEAVE, Kind.SCOPE);

    private static final class LastStart {
        long id;
        int position;
    }

    @SuppressWarnings("ThreadLocalUsage") // A thread may call several ranks.
    private final ThreadLocal<LastStart> lastStart = ThreadLocal.withInitial(LastStart::new);

    private @Nullable LogWriter log;

    public CheckRecorder() {}

    public CheckRecorder(Path directory) {
        super(directory);
    }

    @Override
    protected void open(RandomAccessFile file) throws IOException {
        log = new LogWriter(file);
    }

    @Override
    protected void started(CallEvent call) throws IOException {
        if (log == null || IRRELEVANT.contains(call.kind())) {
            return;
        } else if (log.position() > MAX_LOG_BYTES) {
            log.end(false);
            log = null;
            return;
        }
        LastStart last = lastStart.get();
        last.id = call.id();
        last.position = log.position();
        log.start(call);
    }

    @Override
    protected void ended(CallEvent call) throws IOException {
        if (log == null || IRRELEVANT.contains(call.kind())) {
            return;
        }
        if (wasRefused(call) && lastStart.get().id == call.id()) {
            log.refuse(lastStart.get().position);
        } else if (Statement.finishesAtEnd(call)) {
            log.finish(call);
        }
    }

    @Override
    protected void completed(CallEvent call) throws IOException {
        if (log != null) {
            log.finish(call);
        }
    }

    @Override
    protected void finish(RandomAccessFile file, boolean left) throws IOException {
        if (log != null) {
            log.end(left);
        }
    }

    /** A call that threw at its arguments did nothing. But a rank with a bad offer still joins in making a window. */
    private static boolean wasRefused(CallEvent call) {
        Throwable failure = call.failure();
        return failure != null
                && !(failure instanceof TransomException)
                && !(failure instanceof IllegalArgumentException && call.name().endsWith("Window"));
    }
}
