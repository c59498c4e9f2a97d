package dev.transom.transport.aeron;

import dev.transom.transport.TransportException;
import dev.transom.transport.host.MappedFiles;
import io.aeron.Aeron;
import io.aeron.driver.Configuration;
import io.aeron.driver.DutyCycleTracker;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.StaticDelayGenerator;
import io.aeron.driver.ThreadingMode;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.agrona.CloseHelper;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.NoOpIdleStrategy;
import org.agrona.concurrent.NoOpLock;
import org.jspecify.annotations.Nullable;

/** A media driver and its client that have no threads, and run only when called. Needs the engine's lock. */
final class EmbeddedDriver implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger("dev.transom");

    /** Aeron's timeouts cannot be recovered from and do not discount pauses, so Transom's own detector decides. */
    private static final long NEVER_NS = TimeUnit.DAYS.toNanos(10_000);

    private static final long NAK_RETRY_NS = 200_000;
    private static final long RETRANSMIT_LINGER_NS = 50_000;
    private static final int SMALLEST_BUFFER_BYTES = 1 << 20;

    final Aeron client;

    private final MediaDriver driver;
    private final Agent agent;
    private @Nullable Throwable lastError;

    /** Starts in {@code parent}. The {@code context} brings the endpoints and the clock. */
    EmbeddedDriver(Path parent, MediaDriver.Context context) {
        long freeBytes = MappedFiles.freeBytes(parent);
        if (freeBytes < Listener.DRIVER_BYTES) {
            throw new TransportException(noRoomIn(parent));
        }
        driver = MediaDriver.launch(
                context.aeronDirectoryName(parent.resolve("aeron").toString())
                        .threadingMode(ThreadingMode.INVOKER)
                        .asyncTaskExecutorThreads(0)
                        .errorHandler(this::onError)
                        .counterValuesBufferLength(SMALLEST_BUFFER_BYTES)
                        .errorBufferLength(Configuration.ERROR_BUFFER_LENGTH_DEFAULT)
                        .lossReportBufferLength(Configuration.LOSS_REPORT_BUFFER_LENGTH_DEFAULT)
                        .termBufferSparseFile(false)
                        .lowStorageWarningThreshold(0)
                        .mtuLength(Listener.MIN_MTU_BYTES)
                        .reResolutionCheckIntervalNs(0)
                        .clientLivenessTimeoutNs(NEVER_NS)
                        .publicationUnblockTimeoutNs(2 * NEVER_NS)
                        .imageLivenessTimeoutNs(NEVER_NS)
                        .publicationConnectionTimeoutNs(NEVER_NS)
                        .unicastFeedbackDelayGenerator(new StaticDelayGenerator(0, NAK_RETRY_NS))
                        .retransmitUnicastLingerNs(RETRANSMIT_LINGER_NS)
                        .sendToStatusMessagePollRatio(1)
                        .conductorDutyCycleTracker(new DutyCycleTracker())
                        .senderDutyCycleTracker(new DutyCycleTracker())
                        .receiverDutyCycleTracker(new DutyCycleTracker()));
        agent = driver.sharedAgentInvoker().agent();
        try {
            client = Aeron.connect(new Aeron.Context()
                    .aeronDirectoryName(driver.aeronDirectoryName())
                    .useConductorAgentInvoker(true)
                    .driverAgentInvoker(driver.sharedAgentInvoker())
                    .clientLock(NoOpLock.INSTANCE)
                    .awaitingIdleStrategy(NoOpIdleStrategy.INSTANCE)
                    .driverTimeoutMs(TimeUnit.NANOSECONDS.toMillis(NEVER_NS))
                    .preTouchMappedMemory(true)
                    .errorHandler(this::onError)
                    .subscriberErrorHandler(this::onError));
        } catch (RuntimeException e) {
            CloseHelper.quietClose(driver);
            throw e;
        }
    }

    /** Sends a datagram per publication, and reads one. Bypasses the invoker, which an interrupt would stop. */
    void cycle() {
        try {
            agent.doWork();
        } catch (Exception e) {
            throw new TransportException("the media driver failed: " + e, e);
        }
    }

    /** Lets the client take the driver's events. With no timeouts, that is needed only when an image is new. */
    void serveClient() {
        while (client.conductorAgentInvoker().invoke() > 0) {
            Thread.onSpinWait();
        }
    }

    @Nullable
    Throwable lastError() {
        return lastError;
    }

    @Override
    public void close() {
        CloseHelper.closeAll(client, driver);
    }

    /** Names the cause of a failure to set something up in {@code parent}, where Aeron or the JDK does not. */
    static String explain(RuntimeException failure, Path parent) {
        String message = String.valueOf(failure.getMessage());
        for (Throwable cause = failure.getCause(); cause != null; cause = cause.getCause()) {
            message += message.contains(String.valueOf(cause.getMessage())) ? "" : ": " + cause;
        }
        // Ranks that start together all see the same free space, and the last to touch its pages gets the fault.
        if (message.contains("InternalError") || message.contains("insufficient usable storage")) {
            return noRoomIn(parent);
        }
        return message.contains("Mount point not found")
                ? "the mount table could not be read, most likely because of: Too many open files"
                : message;
    }

    private static String noRoomIn(Path parent) {
        return "Aeron needs " + Listener.DRIVER_BYTES + " bytes a rank, and more for each link, in " + parent
                + ", which has too few free. Enlarge it, or set transom.directory to a place with more room";
    }

    private void onError(Throwable error) {
        lastError = error;
        LOG.log(Level.DEBUG, "Aeron reported an error", error);
    }
}
