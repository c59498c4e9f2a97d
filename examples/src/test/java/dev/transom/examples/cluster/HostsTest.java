package dev.transom.examples.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.examples.cluster.Capture.Packet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Jobs across hosts, whose ranks are started as by a Kubernetes Indexed Job, the last one first. */
@Tag("cluster")
class HostsTest {
    private static final String SECRET = "the secret of this test's job";
    private static final String COORDINATOR = "TRANSOM_COORDINATOR=host0";
    private static final String SHARED_HOME = "TRANSOM_JOB=a job";

    @TempDir
    Path folder;

    @Test
    void fourHostsBehindLossyFirewallsNeedOnlyAnAddressAndASecretAndShowNothingInClear() throws Exception {
        try (Lab lab = new Lab(folder, 4, 1500)) {
            for (Lab.Host host : lab.hosts()) {
                host.filter("""
                        iif lo accept; meta l4proto udp numgen random mod 100 < 3 counter drop comment "lost";
                        ct state established,related accept; tcp dport 7420 accept; udp dport 7421-7422 accept; drop""");
            }
            Capture capture = new Capture(lab);
            List<Command> ranks = start(
                    lab, 8, COORDINATOR, "TRANSOM_SECRET=" + SECRET, "TRANSOM_PORTS=7421-7422", "HOME=/nonexistent");

            assertThat(sumOf("retransmits", finish(ranks))).isPositive();
            for (Lab.Host host : lab.hosts()) {
                assertThat(host.counted("lost")).isPositive();
                assertThat(host.shell("ls /dev/shm")).isEmpty();
            }
            List<Packet> packets = capture.packets();
            assertFillsButNeverExceeds(1500, packets);
            assertThat(packets.stream().filter(packet -> packet.shows("TRANSOM")))
                    .as("the meeting")
                    .isNotEmpty();
            assertThat(packets).noneMatch(packet -> packet.shows(AllToAll.TEXT) || packet.shows(SECRET));
        }
    }

    @Test
    void fourHostsWithJumboFramesMeetInTheirHomeDirectoryAndWithEncryptionOffShowTheirWindows() throws Exception {
        try (Lab lab = new Lab(folder, 4, 9000)) {
            for (Lab.Host host : lab.hosts()) {
                host.shell("ip link add docker0 up type bridge; ip address add 198.51.100.1/24 dev docker0");
            }
            Capture capture = new Capture(lab);
            assertThat(sumOf("rejected", finish(start(lab, 8, SHARED_HOME, "TRANSOM_ENCRYPTION=off"))))
                    .isZero();

            assertFillsButNeverExceeds(9000, capture.packets());
            assertThat(capture.packets().stream().anyMatch(packet -> packet.shows(AllToAll.TEXT)))
                    .isTrue();
            try (var left = Files.list(folder.resolve(".transom"))) {
                assertThat(left).containsExactly(folder.resolve(".transom/secret"));
            }
        }
    }

    @Test
    void ranksOfOneHostListenOnLoopbackOnly() throws Exception {
        try (Lab lab = new Lab(folder, 1, 1500)) {
            String listening = "ss -Hlntu | awk '{print $5}'";
            Command first = start(lab, 0, 2, SHARED_HOME);
            while (lab.host(0).shell(listening).isEmpty()) {
                Thread.sleep(20);
            }
            String whileMeeting = lab.host(0).shell(listening);
            Command second = start(lab, 1, 2, SHARED_HOME).awaitOutput("halfway");
            assertThat((whileMeeting + lab.host(0).shell(listening)).lines())
                    .hasSizeGreaterThanOrEqualTo(3)
                    .allMatch(address -> address.contains("127.0.0.1"));
            finish(List.of(first, second));
        }
    }

    @Test
    void hostsWithOnlyIpv6MeetByItAndUseTheSubnetOrInterfaceThatIsChosen() throws Exception {
        try (Lab lab = new Lab(folder, 2, 1500)) {
            for (int i = 0; i < 2; i++) {
                lab.host(i).shell("""
                        ip -4 address flush dev eth0; ip address add 2001:db8:1::%d/64 dev eth0 nodad
                        ip link add fast link eth0 up type macvlan mode bridge
                        ip address add 2001:db8:2::%<d/64 dev fast nodad""".formatted(i + 1));
                lab.host(i).filter("""
                        ip6 daddr 2001:db8:1::/64 meta l4proto udp counter comment "routed";
                        ip6 daddr 2001:db8:2::/64 meta l4proto udp counter comment "chosen\"""");
            }
            String coordinator = "TRANSOM_COORDINATOR=[2001:db8:1::1]:7000";
            finish(List.of(
                    start(lab, 0, 2, coordinator, "TRANSOM_INTERFACE=fast"),
                    start(lab, 1, 2, coordinator, "TRANSOM_INTERFACE=2001:db8:2::/48")));
            assertThat(lab.host(0).counted("chosen")).isPositive();
            assertThat(lab.host(0).counted("routed")).isZero();

            finish(start(lab, 2, SHARED_HOME, "TRANSOM_INTERFACE=eth0"));
            assertThat(lab.host(0).counted("routed")).isPositive();
        }
    }

    @Test
    void anInterfaceThatOneHostLacksIsNamedToAll() throws Exception {
        try (Lab lab = new Lab(folder, 2, 1500)) {
            for (Command rank :
                    List.of(start(lab, 0, 2, COORDINATOR), start(lab, 1, 2, COORDINATOR, "TRANSOM_INTERFACE=ib0"))) {
                assertThat(rank.finish(1))
                        .contains("rank 1 could not join: transom.interface is ib0, but this host has only eth0");
            }
        }
    }

    @Test
    void aPartitionFailsTheRanksOnBothSides() throws Exception {
        try (Lab lab = new Lab(folder, 3, 1500)) {
            List<Command> ranks = start(lab, 3, COORDINATOR, "TRANSOM_FAILURE_TIMEOUT=3s");
            for (Command rank : ranks) {
                rank.awaitOutput("halfway");
            }
            lab.login.shell("""
                    nft 'table bridge lab { chain cut { type filter hook forward priority 0;
                        iifname to-host2 drop; oifname to-host2 drop; }; }'""");
            for (Command rank : ranks) {
                rank.release();
            }
            assertThat(ranks.get(0).finish(1)).containsPattern("rank 2 was silent");
            assertThat(ranks.get(1).finish(1)).containsPattern("rank 2 was silent");
            assertThat(ranks.get(2).finish(1)).containsPattern("rank [01] was silent");
        }
    }

    @Test
    void replayedAndAlteredDatagramsFromAnotherHostAreCountedAndDoNoHarm() throws Exception {
        try (Lab lab = new Lab(folder, 2, 1500)) {
            Capture capture = new Capture(lab);
            List<Command> ranks = start(lab, 2, COORDINATOR, "TRANSOM_PORTS=7421");
            ranks.getFirst().awaitOutput("halfway");
            List<Packet> recorded = List.of();
            while (recorded.size() < 20) {
                recorded = capture.packets().stream()
                        .filter(packet -> packet.isFor(lab.host(0), 7421))
                        .limit(20)
                        .toList();
            }
            Path tape = Files.createDirectory(folder.resolve("tape"));
            for (int i = 0; i < recorded.size(); i++) {
                byte[] datagram = recorded.get(i).udpPayload();
                Files.write(tape.resolve("replayed-" + i), datagram);
                // A number that the receiver has not seen yet.
                datagram[datagram.length - 10] = 1;
                Files.write(tape.resolve("altered-" + i), datagram);
            }
            lab.login.shell("for file in tape/*; do cat $file > /dev/udp/" + lab.host(0).address + "/7421; done");
            while (!lab.host(0)
                    .shell("ss -Hlnu sport = 7421 | awk '{print $2}'")
                    .equals("0\n")) {
                Thread.sleep(5);
            }

            assertThat(sumOf("rejected", finish(ranks))).isEqualTo(2L * recorded.size());
        }
    }

    private static void assertFillsButNeverExceeds(int mtu, List<Packet> packets) {
        assertThat(packets).noneMatch(packet -> packet.isFragment() || packet.length() > mtu);
        assertThat(packets.stream()
                        .filter(Packet::isUdp)
                        .filter(packet -> packet.length() > mtu - 64)
                        .count())
                .isGreaterThan(100);
    }

    private static List<Command> start(Lab lab, int size, String... settings) throws IOException {
        List<Command> ranks = new ArrayList<>();
        for (int rank = size - 1; rank >= 0; rank--) {
            ranks.addFirst(start(lab, rank, size, settings));
        }
        return ranks;
    }

    private static Command start(Lab lab, int rank, int size, String... settings) throws IOException {
        Map<String, String> variables = new HashMap<>();
        variables.put("JOB_COMPLETION_INDEX", Integer.toString(rank));
        variables.put("TRANSOM_SIZE", Integer.toString(size));
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            variables.put(parts[0], parts[1]);
        }
        return lab.host(rank * lab.hosts().size() / size)
                .start(variables, lab.transom, "exec", "-cp", ".", AllToAll.class.getName());
    }

    /** Returns the output of all ranks, each of which must have verified its window. */
    private static String finish(List<Command> ranks) throws IOException, InterruptedException {
        for (Command rank : ranks) {
            rank.release();
        }
        StringBuilder all = new StringBuilder();
        for (int rank = 0; rank < ranks.size(); rank++) {
            String output = ranks.get(rank).finish(0);
            assertThat(output).contains("verified as rank " + rank + " of " + ranks.size());
            all.append(output);
        }
        return all.toString();
    }

    private static long sumOf(String count, String output) {
        return Pattern.compile(count + " (\\d+)")
                .matcher(output)
                .results()
                .mapToLong(match -> Long.parseLong(match.group(1)))
                .sum();
    }
}
