package dev.transom.transport.join;

import dev.transom.transport.TransportException;
import dev.transom.transport.host.ProcessId;
import dev.transom.transport.seal.Secret;
import java.io.IOException;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Rank 0's side of a meeting over TCP: two rounds, whatever the size of the job. See {@link Guest} for the other. */
final class Coordinator implements Rendezvous {
    private static final int ATTEND_INTERVAL_MS = 20;
    private static final int MOST_REFUSALS_NAMED = 4;

    private final Identity identity;
    private final Venue venue;
    private final Deadline deadline;
    private final Reception reception;
    private final Map<Integer, Conversation> guests = new TreeMap<>();
    private final Set<Conversation> toBeTold = new HashSet<>();
    private final Map<Integer, byte[]> cards = new TreeMap<>();

    private @Nullable InetAddress outward;

    Coordinator(Identity identity, Venue venue, Secret secret, Deadline deadline) {
        this.identity = identity;
        this.venue = venue;
        this.deadline = deadline;
        reception = new Reception(identity.size(), secret);
    }

    @Override
    public Optional<InetAddress> gather() throws IOException {
        venue.open(reception);
        Deadline visit = Deadline.after(Duration.ZERO);
        while (guests.size() < identity.size() - 1) {
            if (visit.hasPassed()) {
                venue.attend(reception);
                visit = Deadline.after(Duration.ofMillis(ATTEND_INTERVAL_MS));
            }
            hearNext(guests.keySet());
        }
        // Before any rank can go on, and perhaps come to meet again.
        reception.stopListening();
        venue.close();
        tell(toBeTold, new Message.Gathered(Optional.ofNullable(outward), ProcessId.NETWORK));
        return Optional.ofNullable(outward);
    }

    @Override
    public Roster exchange(Card own) throws IOException {
        cards.put(0, own.encode());
        while (cards.size() < identity.size()) {
            hearNext(cards.keySet());
        }
        Message.Cards all = new Message.Cards(List.copyOf(cards.values()), Secret.randomText());
        tell(toBeTold, all);
        toBeTold.clear();
        return new Roster(Card.decodeAll(all.cards()), new Secret(all.secret()));
    }

    @Override
    public void apologise(String reason) {
        reception.stopListening();
        for (Reception.Heard heard; (heard = reception.next(0)) != null; ) {
            toBeTold.add(heard.from());
        }
        tell(toBeTold, new Message.Failure(reason));
    }

    @Override
    public void close() throws IOException {
        reception.close();
        venue.close();
    }

    private void hearNext(Set<Integer> present) {
        Reception.Heard heard = reception.next(Math.min(deadline.remainingMs(), ATTEND_INTERVAL_MS));
        if (heard == null) {
            if (deadline.hasPassed()) {
                throw missing(present, deadline);
            }
            return;
        }
        Conversation from = heard.from();
        if (heard.message() instanceof Message.Hello hello) {
            greet(from, hello);
        } else if (toBeTold.contains(from)) {
            switch (heard.message()) {
                case Message.Cards card -> cards.put(from.rank, card.cards().getFirst());
                case Message.Failure failure -> throw new TransportException(failure.reason());
                case Message.OutOfTime late ->
                    throw missing(present, Deadline.after(Duration.ofMillis(late.timeoutMs())));
                case null, default ->
                    throw new TransportException(
                            "rank " + from.rank + " went away before all had joined. Its own output says why");
            }
        }
    }

    private void greet(Conversation from, Message.Hello hello) {
        if (!hello.job().equals(identity.job())) {
            // The same user's other job, which is no reason to end this one.
            tell(
                    List.of(from),
                    new Message.Failure("the rank 0 that it found belongs to the job '" + identity.job() + "', not '"
                            + hello.job() + "'. Give each running job its own transom.coordinator"));
            return;
        }
        toBeTold.add(from);
        if (hello.size() != identity.size()) {
            throw new TransportException("rank " + from.rank + " was started for a job of " + hello.size()
                    + " ranks, and rank 0 for " + identity.size());
        }
        Conversation earlier = guests.putIfAbsent(from.rank, from);
        if (earlier != null) {
            throw new TransportException("two processes came as rank " + from.rank + ", from " + earlier.remoteHost()
                    + " and from " + from.remoteHost());
        }
        if (outward == null && hello.network() != ProcessId.NETWORK) {
            outward = from.localAddress();
        }
    }

    private TransportException missing(Set<Integer> present, Deadline missed) {
        int[] ranks = IntStream.range(1, identity.size())
                .filter(rank -> !present.contains(rank))
                .toArray();
        String refusals = IntStream.of(ranks)
                .mapToObj(reception::refusalOf)
                .flatMap(Optional::stream)
                .limit(MOST_REFUSALS_NAMED)
                .map(refusal -> ". " + refusal)
                .collect(Collectors.joining());
        return new TransportException(missed.missedBy(IntStream.of(ranks)) + refusals);
    }

    /** A rank that does not read holds up no other. It is found out later, as is one whose connection has ended. */
    private void tell(Collection<Conversation> listeners, Message message) {
        List<Callable<Boolean>> sends = new ArrayList<>();
        listeners.forEach(listener -> sends.add(() -> {
            listener.send(message);
            return true;
        }));
        try (ExecutorService senders = Executors.newVirtualThreadPerTaskExecutor()) {
            senders.invokeAll(sends, Math.max(deadline.remainingMs(), Guest.GRACE_MS), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            throw Deadline.interrupted(e);
        }
    }
}
