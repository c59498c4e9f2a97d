package dev.transom.transport.join;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.TransportException;
import dev.transom.transport.host.ProcessId;
import dev.transom.transport.seal.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.nio.channels.SocketChannel;
import java.util.List;
import java.util.Optional;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The side of every rank but 0 in a meeting over TCP. See {@link Coordinator} for the other. */
final class Guest implements Rendezvous {
    /** How long the last word of a meeting may take, once its time is up. */
    static final int GRACE_MS = 2000;

    private static final int ATTEMPT_MS = 3000;
    private static final int FIRST_PAUSE_MS = 5;
    private static final int LONGEST_PAUSE_MS = 200;

    private final Identity identity;
    private final Venue venue;
    private final Secrets.Found secret;
    private final Deadline deadline;

    private @Nullable Conversation coordinator;
    private String obstacle = "this host has every address that it announced";

    Guest(Identity identity, Venue venue, Secrets.Found secret, Deadline deadline) {
        this.identity = identity;
        this.venue = venue;
        this.secret = secret;
        this.deadline = deadline;
    }

    @Override
    public Optional<InetAddress> gather() throws IOException {
        for (int pauseMs = FIRST_PAUSE_MS; !tryDoors(); pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
            Deadline.sleep(Math.min(pauseMs, deadline.remainingMs()));
            if (deadline.hasPassed()) {
                throw new TransportException("rank 0 was not found within "
                        + deadline.timeout().toMillis() + " ms (" + obstacle + "). " + venue.advice());
            }
        }
        InetAddress routed = requireNonNull(coordinator).localAddress();
        Message.Gathered gathered =
                ask(new Message.Hello(identity.size(), identity.job(), ProcessId.NETWORK), Message.Gathered.class);
        return gathered.network() == ProcessId.NETWORK ? gathered.outward() : Optional.of(routed);
    }

    @Override
    public Roster exchange(Card own) throws IOException {
        Message.Cards all = ask(new Message.Cards(List.of(own.encode()), ""), Message.Cards.class);
        return new Roster(Card.decodeAll(all.cards()), new Secret(all.secret()));
    }

    @Override
    public void apologise(String reason) throws IOException {
        if (coordinator != null) {
            coordinator.send(new Message.Failure(reason));
        }
    }

    @Override
    public void close() {
        CloseHelper.closeAll(coordinator, venue);
    }

    /** Ranks start in any order, so neither a name that does not resolve nor a refused call is final. */
    private boolean tryDoors() {
        try {
            for (Venue.Door door : venue.doors()) {
                if (!deadline.hasPassed() && tryDoor(door)) {
                    return true;
                }
            }
        } catch (IOException e) {
            obstacle = String.valueOf(e.getMessage());
        }
        return false;
    }

    private boolean tryDoor(Venue.Door door) throws IOException {
        // Unlike a plain socket, that of a channel heeds an interrupt.
        Socket socket = SocketChannel.open().socket();
        String place = door.address().getAddress().getHostAddress() + " port "
                + door.address().getPort();
        try {
            socket.connect(door.address(), Math.min(deadline.remainingMs(), ATTEMPT_MS));
            socket.setSoTimeout(Math.min(deadline.remainingMs(), ATTEMPT_MS));
            coordinator = Conversation.call(socket, secret.secret(), door.meeting(), identity.rank());
            return true;
        } catch (IOException e) {
            socket.close();
            if (e instanceof Conversation.Mismatch) {
                throw new TransportException("rank 0 at " + place + " " + e.getMessage(), e);
            }
            obstacle = place + ": " + (e.getMessage() == null ? "no answer" : e.getMessage());
            return false;
        }
    }

    private <T extends Message> T ask(Message question, Class<T> expected) {
        Conversation conversation = requireNonNull(coordinator);
        String who = "rank 0 on " + conversation.remoteHost();
        try {
            say(conversation, question);
            Message answer = awaitAnswer(conversation);
            if (answer instanceof Message.Failure(String reason)) {
                throw new TransportException(reason);
            }
            return expected.cast(answer);
        } catch (Conversation.Mismatch e) {
            throw new TransportException(
                    who + " has another secret than this rank, which took its own from " + secret.source(), e);
        } catch (SocketTimeoutException e) {
            throw new TransportException(
                    who + " did not answer within " + deadline.timeout().toMillis() + " ms", e);
        } catch (IOException e) {
            throw Thread.currentThread().isInterrupted()
                    ? Deadline.interrupted(e)
                    : new TransportException(who + " went away before all had joined. Its own output says why", e);
        }
    }

    private Message awaitAnswer(Conversation conversation) throws IOException {
        try {
            return conversation.receive(deadline.remainingMs());
        } catch (SocketTimeoutException e) {
            say(conversation, new Message.OutOfTime(deadline.timeout().toMillis()));
            return conversation.receive(GRACE_MS);
        }
    }

    /** Rank 0 may have hung up after saying why, and that is still there to be read. */
    private static void say(Conversation conversation, Message message) {
        try {
            conversation.send(message);
        } catch (IOException hungUp) {
            // The next read finds the reason, or the end of the connection.
        }
    }
}
