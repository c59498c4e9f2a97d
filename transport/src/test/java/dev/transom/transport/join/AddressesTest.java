package dev.transom.transport.join;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AddressesTest {
    @ParameterizedTest
    @CsvSource({
        "node-1.example, node-1.example:7420",
        "node1:99, node1:99",
        "192.0.2.1:99, 192.0.2.1:99",
        "[2001:db8::1]:99, [2001:db8::1]:99",
        "2001:db8::1, [2001:db8:0:0:0:0:0:1]:7420"
    })
    void aCoordinatorIsAHostWithAnOptionalPort(String text, String meant) {
        assertThat(CoordinatorAddress.parse(text)).hasToString(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"node:", "node:0", "node:70000", ":99", "tcp://node", "two nodes", "300.0.2.1", "[::g]"})
    void otherTextIsNoCoordinator(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> CoordinatorAddress.parse(text));
    }

    @ParameterizedTest
    @CsvSource({
        "192.0.2.200, 192.0.2.128, 25, true",
        "192.0.2.127, 192.0.2.128, 25, false",
        "192.0.2.1, 203.0.113.1, 0, true",
        "192.0.2.1, 192.0.2.1, 32, true",
        "2001:db8::1, 2001:db8:0:1::, 63, true",
        "2001:db8::1, 2001:db8:0:1::, 64, false",
        "192.0.2.1, ::, 0, false"
    })
    void aSubnetHoldsTheAddressesWithItsPrefix(String address, String network, int bits, boolean holds) {
        assertThat(Interfaces.shareSubnet(InetAddress.ofLiteral(address), InetAddress.ofLiteral(network), bits))
                .isEqualTo(holds);
    }

    @ParameterizedTest
    @ValueSource(strings = {"192.0.2.0/33", "192.0.2.0/", "eth0, eth1", "eth0/24"})
    void otherTextIsNoInterface(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Interfaces.parse(text));
    }

    @ParameterizedTest
    @ValueSource(strings = {"0-10", "20-10", "1-65536", "many", "1,2"})
    void otherTextIsNoPortRange(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> Ports.parse(text));
    }

    @Test
    void aPortRangeWithNoFreePortIsNamed() throws IOException {
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (DatagramSocket taken = Ports.ANY.bind(loopback, DatagramSocket::new)) {
            int port = taken.getLocalPort();
            assertThatThrownBy(() -> Ports.parse(port + " - " + port).bind(loopback, DatagramSocket::new))
                    .hasMessageContaining("no port from " + port + " to " + port);
        }
    }
}
