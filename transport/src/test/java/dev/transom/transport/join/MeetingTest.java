package dev.transom.transport.join;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.transom.transport.Seat;
import dev.transom.transport.aeron.Address;
import dev.transom.transport.host.ProcessId;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Ranks that no launcher of Transom's own has started meet over TCP, here as threads on loopback. */
class MeetingTest {
    private static final String SECRET = "what only this job knows";
    private static final InetAddress LOOPBACK = InetAddress.getLoopbackAddress();
    private static final Duration SHORT = Duration.ofSeconds(1);

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final ConcurrentLinkedQueue<AutoCloseable> resources = new ConcurrentLinkedQueue<>();

    @TempDir
    Path folder;

    private int port;
    private boolean byAddress = true;
    private boolean encrypts;
    private String job = "job";
    private Duration timeout = Duration.ofSeconds(30);
    private Path secretFile = Path.of("");
    private Path memory = Path.of("");

    @BeforeEach
    void chooseAPortAndASecret() throws IOException {
        try (ServerSocket probe = new ServerSocket(0, 1, LOOPBACK)) {
            port = probe.getLocalPort();
        }
        useSecret(SECRET);
        memory = folder;
    }

    @AfterEach
    void endAllRanks() {
        threads.shutdownNow();
        threads.close();
        CloseHelper.closeAll(resources);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ranksMeetInAnyOrderAndCanMeetAgain(boolean withCoordinator) throws Exception {
        byAddress = withCoordinator;
        for (List<Integer> order : List.of(List.of(3, 1, 2, 0), List.of(0, 2, 3, 1))) {
            List<Future<Seat>> seats = order.stream().map(rank -> join(rank, 4)).toList();
            for (int i = 0; i < order.size(); i++) {
                assertThat(seats.get(i).get().rank()).isEqualTo(order.get(i));
                assertThat(seats.get(i).get().directory().ranksOn(0)).containsExactly(0, 1, 2, 3);
            }
        }
    }

    @Test
    void withNoSettingRanksMakeOneOwnerOnlySecretAndLeaveNothingElse() throws Exception {
        byAddress = false;
        secretFile = Path.of("");
        assertAllMeet(join(0, 3), join(1, 3), join(2, 3));
        try (Stream<Path> left = Files.list(home())) {
            assertThat(left).containsExactly(home().resolve("secret"));
        }
        assertThat(Files.getPosixFilePermissions(home().resolve("secret")))
                .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aNoticeThatAKilledJobLeftDoesNoHarm(boolean damaged) throws Exception {
        byAddress = false;
        Files.writeString(
                PrivateFiles.directory(home()).resolve("meeting-" + Long.toHexString(ProcessId.hash(job))),
                damaged ? "1\n" : "1\n" + ProcessId.NETWORK + "\n" + port + "\n0");
        assertAllMeet(join(1, 2), join(0, 2));
    }

    @Test
    void aMissingRankIsNamedToAllThoughOnlyAGuestHasRunOutOfTime() throws Exception {
        Future<Seat> first = join(0, 4);
        connect();
        timeout = SHORT;
        assertAllFail("ranks [1, 3] did not join within 1000 ms", join(2, 4), first);
    }

    @ParameterizedTest
    @CsvSource({"true, TCP port", "false, set transom.coordinator"})
    void aMissingRankZeroIsNamedWithAdvice(boolean withCoordinator, String advice) {
        byAddress = withCoordinator;
        timeout = Duration.ofMillis(300);
        assertThat(failureOf(join(1, 2))).contains("rank 0 was not found within 300 ms", advice);
    }

    @Test
    void aDuplicateRankEndsTheMeetingAtOnce() {
        assertAllFail("two processes came as rank 1", join(0, 3), join(1, 3), join(1, 3));
    }

    @Test
    void aSecondRankZeroAtTheSameAddressIsNamed() throws Exception {
        Future<Seat> first = join(0, 2);
        connect();
        assertThat(failureOf(join(0, 2))).contains("second rank 0");
        assertAllMeet(first, join(1, 2));
    }

    @Test
    void aSecondRankZeroOfTheSameNameIsNamed() throws Exception {
        byAddress = false;
        List<Future<Seat>> both = List.of(join(0, 2), join(0, 2));
        while (both.stream().noneMatch(Future::isDone)) {
            Thread.sleep(5);
        }
        assertThat(failureOf(both.get(both.getFirst().isDone() ? 0 : 1))).contains("second process has come as rank 0");
    }

    @Test
    void aWrongSizeEndsTheMeetingAtOnce() {
        assertAllFail("rank 1 was started for a job of 3 ranks, and rank 0 for 2", join(0, 2), join(1, 3));
    }

    @Test
    void ranksMustAgreeOnEncryption() {
        Future<Seat> first = join(0, 2);
        encrypts = true;
        assertAllFail("rank 1 encrypts and rank 0 does not", first, join(1, 2));
    }

    @Test
    void aRankThatCannotComeTellsTheOthersWhy() {
        Future<Seat> first = join(0, 3);
        Future<Seat> second = join(1, 3);
        memory = folder.resolve("absent");
        assertAllFail("rank 2 could not join: " + memory + " is no directory", first, second, join(2, 3));
    }

    @Test
    void aGuestThatIsLateWithItsCardStillHearsWhyRankZeroHungUp() throws Exception {
        memory = folder.resolve("absent");
        Future<Seat> first = join(0, 2);
        Address address = new Address(new InetSocketAddress(LOOPBACK, port), 0, 0);
        Card card = new Card(2, 0, 0, ProcessId.CURRENT, folder, 0, address, false);
        try (Guest late = new Guest(
                new Identity(1, 2, job, null),
                new CoordinatorAddress("localhost", port),
                Secrets.find(settings().cluster()),
                Deadline.after(timeout))) {
            late.gather();
            assertThat(failureOf(first)).contains("is no directory");

            assertThat(catchThrowable(() -> late.exchange(card))).hasMessageContaining("is no directory");
        }
    }

    @Test
    void aWrongSecretIsNamedOnBothSidesAndShownOnNeither() throws Exception {
        Future<Seat> first = join(0, 3);
        useSecret("what another job knows");
        assertThat(failureOf(join(1, 3)))
                .contains("has another secret", secretFile.toString())
                .doesNotContain("job knows");
        useSecret(SECRET);
        assertThat(failureOfRankZeroOnceRankTwoGivesUp(first))
                .contains("ranks [1] did not join", "came as rank 1 has another secret")
                .doesNotContain("job knows");
    }

    @Test
    void spaceAroundASecretIsNoPartOfIt() throws Exception {
        Future<Seat> first = join(0, 2);
        useSecret("\r\n " + SECRET + " \r\n");
        assertAllMeet(first, join(1, 2));
    }

    @Test
    void aShortSecretOrOneThatOthersCanReadIsRefused() throws Exception {
        useSecret("password");
        assertThat(failureOf(join(0, 2))).contains("fewer than 16 characters").doesNotContain("password");
        useSecret(SECRET);
        Files.setPosixFilePermissions(secretFile, PosixFilePermissions.fromString("rw-r-----"));
        assertThat(failureOf(join(0, 2))).contains("chmod 600");
    }

    @Test
    void aRankOfAnotherJobIsTurnedAwayAndTheMeetingGoesOn() throws Exception {
        Future<Seat> first = join(0, 2);
        job = "other";
        assertThat(failureOf(join(1, 2))).contains("belongs to the job 'job', not 'other'");
        job = "job";
        assertAllMeet(first, join(1, 2));
    }

    @Test
    void rankZeroNamesACallerWithAnotherProtocolVersion() throws Exception {
        Future<Seat> first = join(0, 3);
        Socket caller = connect();
        caller.getOutputStream().write(greetingOfVersion999(1));
        caller.getInputStream().readAllBytes();
        assertThat(failureOfRankZeroOnceRankTwoGivesUp(first)).contains("came as rank 1 speaks protocol version 999");
    }

    @Test
    void aGuestNamesARankZeroWithAnotherProtocolVersion() throws Exception {
        try (ServerSocket server = new ServerSocket(port, 1, LOOPBACK)) {
            Future<Seat> guest = join(1, 2);
            keep(server.accept()).getOutputStream().write(greetingOfVersion999(0));
            assertThat(failureOf(guest)).contains("rank 0 at", "speaks protocol version 999");
        }
    }

    @Test
    void callersThatSayNothingOrNonsenseKeepNoRankOut() throws Exception {
        Future<Seat> first = join(0, 2);
        Socket oldest = connect();
        for (int i = 0; i < Reception.ROOM_FOR_STRANGERS + 2; i++) {
            connect();
        }
        assertThat(oldest.getInputStream().readAllBytes())
                .as("no more than a greeting")
                .hasSizeLessThan(100);
        connect().getOutputStream().write("GET / HTTP/1.1\r\n\r\n".getBytes(UTF_8));
        assertAllMeet(first, join(1, 2));
    }

    @Test
    void aRecordedMeetingShowsNoSecretAndAdmitsNobodyWhenPlayedAgain() throws Exception {
        int coordinatorPort = port;
        ByteArrayOutputStream said = new ByteArrayOutputStream();
        ByteArrayOutputStream answered = new ByteArrayOutputStream();
        Future<Seat> first = join(0, 2);
        Socket upstream = connect();
        try (ServerSocket relay = new ServerSocket(0, 1, LOOPBACK)) {
            port = relay.getLocalPort();
            Future<Seat> second = join(1, 2);
            Socket downstream = keep(relay.accept());
            Future<Boolean> answers = threads.submit(() -> record(upstream, downstream, answered));
            record(downstream, upstream, said);
            answers.get();
            assertAllMeet(first, second);
        }
        assertThat(said.toString(ISO_8859_1) + answered.toString(ISO_8859_1))
                .contains("TRANSOM")
                .doesNotContain(SECRET, folder.toString());

        port = coordinatorPort;
        Future<Seat> again = join(0, 2);
        Socket replay = connect();
        replay.getOutputStream().write(said.toByteArray());
        while (catchThrowable(() -> replay.getOutputStream().write(0)) == null) {
            Thread.sleep(5);
        }
        assertAllMeet(again, join(1, 2));
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void anInterruptEndsTheWait(int rank) {
        Thread.currentThread().interrupt();
        Throwable thrown = catchThrowable(() -> Joining.join(new Identity(rank, 2, job, null), settings()));
        assertThat(Thread.interrupted()).isTrue();
        assertThat(thrown).hasMessageContaining("interrupted while waiting");
    }

    private String failureOfRankZeroOnceRankTwoGivesUp(Future<Seat> first) {
        timeout = SHORT;
        failureOf(join(2, 3));
        return failureOf(first);
    }

    private static boolean record(Socket from, Socket to, ByteArrayOutputStream tape) throws IOException {
        for (int next; (next = from.getInputStream().read()) >= 0; ) {
            tape.write(next);
            to.getOutputStream().write(next);
        }
        return true;
    }

    private static byte[] greetingOfVersion999(int rank) {
        return ByteBuffer.allocate(16)
                .put("TRANSOM\n".getBytes(UTF_8))
                .putInt(999)
                .putInt(rank)
                .array();
    }

    private Socket connect() throws IOException, InterruptedException {
        while (true) {
            try {
                return keep(new Socket(LOOPBACK, port));
            } catch (ConnectException notYet) {
                Thread.sleep(5);
            }
        }
    }

    private <T extends AutoCloseable> T keep(T resource) {
        resources.add(resource);
        return resource;
    }

    private void useSecret(String text) throws IOException {
        secretFile = Files.writeString(Files.createTempFile(folder, "secret", null), text);
    }

    private Path home() {
        return folder.resolve("home");
    }

    private Future<Seat> join(int rank, int size) {
        Identity identity = new Identity(rank, size, job, null);
        JoinSettings settings = settings();
        return threads.submit(() -> {
            Seat seat = Joining.join(identity, settings);
            keep(seat.network());
            keep(seat.host());
            return seat;
        });
    }

    private JoinSettings settings() {
        ClusterSettings cluster = new ClusterSettings(
                byAddress ? new CoordinatorAddress("localhost", port) : null,
                home(),
                secretFile.toString().isEmpty() ? null : secretFile,
                Interfaces.parse(""),
                Ports.ANY,
                true,
                encrypts);
        return new JoinSettings(memory, 1, true, timeout, timeout, 1 << 16, 0, 0, null, cluster);
    }

    private static String failureOf(Future<Seat> rank) {
        Throwable thrown = catchThrowable(rank::get);
        assertThat(thrown).isNotNull();
        return String.valueOf(thrown.getMessage());
    }

    @SafeVarargs
    private static void assertAllMeet(Future<Seat>... ranks) throws Exception {
        for (Future<Seat> rank : ranks) {
            assertThat(rank.get().ranks()).isEqualTo(ranks.length);
        }
    }

    @SafeVarargs
    private static void assertAllFail(String message, Future<Seat>... ranks) {
        for (Future<Seat> rank : ranks) {
            assertThat(failureOf(rank)).contains(message);
        }
    }
}
