package dev.transom.transport.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transom.transport.TransportException;
import dev.transom.transport.host.ProcessId;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0 says where it listens in a file named after the job, in a directory that all hosts share.
 *
 * <p>It listens on loopback alone until a rank of another host knocks, by making a second file. A notice that an
 * earlier job left does no harm: nobody answers to its number, and rank 0 replaces it.
 */
final class NoticeBoard implements Venue {
    private static final System.Logger LOG = System.getLogger("dev.transom");
    private static final String PREFIX = "meeting-";
    private static final Duration ABANDONED_AFTER = Duration.ofDays(7);

    /** Until somebody knocks, there are no {@code addresses}. */
    private record Notice(long meeting, long network, int loopbackPort, int port, List<InetAddress> addresses) {
        byte[] encode() {
            return Stream.concat(
                            Stream.of(meeting, network, loopbackPort, port).map(String::valueOf),
                            addresses.stream().map(InetAddress::getHostAddress))
                    .collect(Collectors.joining("\n"))
                    .getBytes(UTF_8);
        }

        static Notice decode(List<String> lines) {
            return new Notice(
                    Long.parseLong(lines.get(0)),
                    Long.parseLong(lines.get(1)),
                    Ports.port(lines.get(2)),
                    Integer.parseInt(lines.get(3)),
                    lines.stream().skip(4).map(InetAddress::ofLiteral).toList());
        }
    }

    private final String job;
    private final ClusterSettings settings;
    private final Path directory;
    private final Path file;

    private @Nullable Notice posted;
    private @Nullable Path knock;

    NoticeBoard(String job, ClusterSettings settings) throws IOException {
        this.job = job;
        this.settings = settings;
        directory = PrivateFiles.directory(settings.meetingDirectory());
        file = directory.resolve(PREFIX + Long.toHexString(ProcessId.hash(job)));
    }

    @Override
    public void open(Reception reception) throws IOException {
        sweep();
        long meeting = ThreadLocalRandom.current().nextLong();
        int port = reception.listen(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), meeting);
        post(new Notice(meeting, ProcessId.NETWORK, port, 0, List.of()));
    }

    @Override
    public void attend(Reception reception) throws IOException {
        Notice own = posted;
        if (own == null || !isPosted(own)) {
            throw new TransportException("a second process has come as rank 0 of the job '" + job
                    + "'. Give each rank its own number, and each running job its own name");
        }
        if (own.addresses.isEmpty() && Files.exists(knockFor(own))) {
            List<InetAddress> addresses = settings.interfaces().addresses();
            InetAddress only = addresses.size() == 1 ? addresses.getFirst() : null;
            int port = settings.ports().bind(only, local -> reception.listen(local, own.meeting));
            post(new Notice(own.meeting, own.network, own.loopbackPort, port, addresses));
        }
    }

    @Override
    public List<Door> doors() throws IOException {
        Notice notice = read();
        if (notice.network == ProcessId.NETWORK) {
            return List.of(new Door(
                    new InetSocketAddress(InetAddress.getLoopbackAddress(), notice.loopbackPort), notice.meeting));
        }
        if (notice.addresses.isEmpty()) {
            withdrawKnockUnless(knockFor(notice));
            knock = Files.write(knockFor(notice), new byte[0]);
            throw new IOException("the rank 0 that wrote " + file + " does not answer");
        }
        return Interfaces.worthTrying(notice.addresses).stream()
                .map(address -> new Door(new InetSocketAddress(address, notice.port), notice.meeting))
                .toList();
    }

    @Override
    public String advice() {
        return "Check that it has started. If its host does not share " + directory
                + " with this one, set transom.coordinator and give all ranks the same secret";
    }

    @Override
    public void close() throws IOException {
        withdrawKnockUnless(null);
        if (posted != null && isPosted(posted)) {
            Files.deleteIfExists(file);
        }
        posted = null;
    }

    private void post(Notice notice) throws IOException {
        PrivateFiles.replace(file, notice.encode());
        posted = notice;
    }

    private boolean isPosted(Notice own) throws IOException {
        try {
            return read().meeting == own.meeting;
        } catch (NoSuchFileException e) {
            return false;
        }
    }

    private Notice read() throws IOException {
        // Opening the directory makes an NFS client forget which files it found missing.
        try (var _ = Files.newDirectoryStream(directory)) {
            if (Files.notExists(file)) {
                throw new NoSuchFileException(file.toString(), null, "it has left no notice for the job '" + job + "'");
            }
            return Notice.decode(Files.readAllLines(file));
        } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
            throw new IOException(file + " is damaged", e);
        }
    }

    private Path knockFor(Notice notice) {
        return directory.resolve(PREFIX + Long.toHexString(notice.meeting) + "-knock");
    }

    private void withdrawKnockUnless(@Nullable Path wanted) throws IOException {
        if (knock != null && !knock.equals(wanted)) {
            Files.deleteIfExists(knock);
            knock = null;
        }
    }

    /** Deletes what ranks that were killed while they waited have left. */
    private void sweep() {
        Instant limit = Instant.now().minus(ABANDONED_AFTER);
        try (var entries = Files.newDirectoryStream(directory, PREFIX + "*")) {
            for (Path entry : entries) {
                if (Files.getLastModifiedTime(entry).toInstant().isBefore(limit)) {
                    Files.deleteIfExists(entry);
                }
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "Could not sweep " + directory, e);
        }
    }
}
