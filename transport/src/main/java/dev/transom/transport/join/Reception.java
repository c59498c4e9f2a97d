package dev.transom.transport.join;

import dev.transom.transport.host.Uninterrupted;
import dev.transom.transport.seal.Secret;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Rank 0's TCP sockets. Passes on what callers say once they have proved the secret. Thread-safe.
 *
 * <p>Other callers cannot end the meeting or keep ranks out by holding connections: the oldest of them makes room.
 */
final class Reception implements AutoCloseable {
    static final int ROOM_FOR_STRANGERS = 64;

    private static final System.Logger LOG = System.getLogger("dev.transom");
    private static final long ACCEPT_RETRY_MS = 50;

    /** The {@code message} is null when the connection has ended. */
    record Heard(Conversation from, @Nullable Message message) {}

    private final int ranks;
    private final Secret secret;
    private final BlockingQueue<Heard> heard = new LinkedBlockingQueue<>();
    private final AtomicReferenceArray<@Nullable String> refusalByRank;
    private final List<ServerSocket> servers = new ArrayList<>();
    private final List<Thread> acceptors = new ArrayList<>();
    private final SequencedSet<Socket> unproven = new LinkedHashSet<>();
    private final Set<Socket> proven = new HashSet<>();

    private boolean listening = true;

    Reception(int ranks, Secret secret) {
        this.ranks = ranks;
        this.secret = secret;
        refusalByRank = new AtomicReferenceArray<>(ranks);
    }

    /** Returns the port. */
    synchronized int listen(InetSocketAddress local, long meeting) throws IOException {
        ServerSocket server = new ServerSocket();
        servers.add(server);
        try {
            server.setReuseAddress(true);
            server.bind(local, ranks + ROOM_FOR_STRANGERS);
        } catch (IOException e) {
            servers.removeLast().close();
            throw e;
        }
        acceptors.add(Thread.ofVirtual().name("transom-reception").start(() -> accept(server, meeting)));
        return server.getLocalPort();
    }

    @Nullable
    Heard next(long timeoutMs) {
        try {
            return heard.poll(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw Deadline.interrupted(e);
        }
    }

    /** Why the last caller that claimed to be {@code rank} was turned away. */
    Optional<String> refusalOf(int rank) {
        return Optional.ofNullable(refusalByRank.get(rank));
    }

    /** The ports are free when this returns. */
    void stopListening() {
        synchronized (this) {
            listening = false;
            CloseHelper.quietCloseAll(servers);
            CloseHelper.quietCloseAll(unproven);
            unproven.clear();
        }
        acceptors.forEach(Uninterrupted::join);
    }

    @Override
    public void close() {
        stopListening();
        synchronized (this) {
            CloseHelper.quietCloseAll(proven);
        }
    }

    private void accept(ServerSocket server, long meeting) {
        while (!server.isClosed()) {
            try {
                Socket socket = server.accept();
                makeRoomFor(socket);
                Thread.ofVirtual().name("transom-caller").start(() -> serve(socket, meeting));
            } catch (IOException e) {
                if (!server.isClosed()) {
                    LOG.log(Level.DEBUG, "A call was not accepted", e);
                    Deadline.sleep(ACCEPT_RETRY_MS);
                }
            }
        }
    }

    private synchronized void makeRoomFor(Socket socket) {
        unproven.add(socket);
        if (!listening || unproven.size() > ranks + ROOM_FOR_STRANGERS) {
            CloseHelper.quietClose(unproven.removeFirst());
        }
    }

    private void serve(Socket socket, long meeting) {
        try {
            Conversation caller = Conversation.answer(socket, secret, meeting);
            Message first = firstMessage(caller);
            if (admit(socket)) {
                relay(caller, first);
            }
        } catch (Conversation.Mismatch e) {
            if (e.rank >= 0 && e.rank < ranks) {
                refusalByRank.set(
                        e.rank,
                        "A process on " + socket.getInetAddress().getHostAddress() + " that came as rank " + e.rank
                                + " " + e.getMessage());
            }
        } catch (IOException e) {
            LOG.log(Level.DEBUG, "A caller was not admitted", e);
        } finally {
            dismissUnlessAdmitted(socket);
        }
    }

    private static Message firstMessage(Conversation caller) throws IOException {
        try {
            return caller.receive(0);
        } catch (Conversation.Mismatch e) {
            caller.refuse();
            throw e;
        }
    }

    private synchronized boolean admit(Socket socket) {
        return unproven.remove(socket) && proven.add(socket);
    }

    private synchronized void dismissUnlessAdmitted(Socket socket) {
        if (unproven.remove(socket)) {
            CloseHelper.quietClose(socket);
        }
    }

    private void relay(Conversation caller, Message first) {
        try {
            for (Message message = first; ; message = caller.receive(0)) {
                heard.add(new Heard(caller, message));
            }
        } catch (IOException ended) {
            heard.add(new Heard(caller, null));
        }
    }
}
