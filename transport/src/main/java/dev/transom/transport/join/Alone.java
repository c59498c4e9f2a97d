package dev.transom.transport.join;

import dev.transom.transport.seal.Secret;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;

/** A job of one meets nobody. It accepts no datagram either, so its secret guards nothing. */
final class Alone implements Rendezvous {
    @Override
    public Optional<InetAddress> gather() {
        return Optional.empty();
    }

    @Override
    public Roster exchange(Card own) {
        return new Roster(List.of(own), new Secret("a job of one"));
    }

    @Override
    public void apologise(String reason) {}

    @Override
    public void close() {}
}
