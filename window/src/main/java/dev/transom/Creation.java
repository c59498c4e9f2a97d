package dev.transom;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The collective steps that make a window or communicator. For one call on one thread.
 *
 * <p>The ranks swap cards, each sets up its memory, and they compare outcomes. So it fails on all ranks or none, and
 * every rank is ready for operations before any returns. No lock is held across a step.
 */
final class Creation {
    /** What a member tells the others of its memory. {@code fileId} identifies the file of a file window. */
    record Card(int id, long bytes, boolean readOnly, long position, long fileId, boolean crowded) {}

    private interface Work {
        void run() throws IOException;
    }

    private static final int CARD_WORDS = 7;
    private static final int MAX_MESSAGE_BYTES = 1000;

    private final CollectiveQueue collectives;
    private final Group parent;
    private final Rank rank;
    private final Offer offer;
    private final Mappings mappings = new Mappings();
    private final MemorySetup setup;

    private @Nullable Throwable ownFailure;
    private @Nullable Territory territory;
    private int id = -1;
    private long oldFileBytes;
    private long fileId;

    Creation(CollectiveQueue collectives, Group parent, Offer offer) {
        this.collectives = collectives;
        this.parent = parent;
        this.offer = offer;
        rank = parent.rank;
        setup = new MemorySetup(rank, offer, mappings);
    }

    /** Makes it for these ranks of the parent. {@code open} runs with the engine's lock. */
    <T> T run(int[] members, Function<Territory, T> open) {
        boolean othersMayFinish = false;
        try {
            prepare();
            Card[] all = swapCards();
            Card[] cards =
                    Arrays.stream(members).mapToObj(member -> all[member]).toArray(Card[]::new);
            attempt(() -> territory = setup.build(parent.select(members), cards));
            swapCards();
            othersMayFinish = true;
            // A rank that fails in the last step tells those that may finish it, so all must have their memory by then.
            collectives.run(new Reduction(parent).barrier(offer.call()), false);
            return rank.locked(() -> open.apply(requireNonNull(territory)));
        } catch (RuntimeException | Error e) {
            boolean deserts = othersMayFinish || e instanceof PeerFailedException;
            rank.runLocked(() -> {
                if (territory != null && deserts) {
                    desert(territory.control(), e instanceof PeerFailedException peer ? peer.rank() : rank.worldRank());
                }
                if (id >= 0) {
                    rank.exposures.release(id);
                }
                mappings.close();
            });
            throw e;
        } finally {
            setup.unlinkFiles();
        }
    }

    /** A death or a close in the last step may let other ranks finish it, and they must not wait for this one. */
    private void desert(Control control, int culprit) {
        if (offer.call().makesWindow()) {
            Lingering.tellAllOfClose(control, culprit);
            control.publishToAll(WindowWords.deserter(control.group.self), culprit + 1L);
        } else {
            new Mailbox(control).desert(culprit, true);
            new Shrink(control).excuse();
        }
    }

    private void prepare() {
        attempt(() -> {
            offer.check();
            id = rank.locked(() -> {
                rank.lingering.advance();
                if (!offer.isShareable() && parent.size > 1) {
                    rank.engine.startNetwork();
                }
                return rank.exposures.reserve();
            });
        });
        if (offer.call() == Call.MAP_WINDOW) {
            // Were one rank to extend a shared file first, another would take the hole before it for data.
            attempt(() -> oldFileBytes = offer.fileBytes());
            swapCards();
            attempt(() -> {
                offer.extendFile(oldFileBytes);
                fileId = setup.offerFile(id);
            });
        }
    }

    private void attempt(Work work) {
        try {
            if (ownFailure == null) {
                work.run();
            }
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            ownFailure = e;
        }
    }

    /** Throws on every rank if one has failed so far. */
    private Card[] swapCards() {
        long[] own = {
            ownFailure == null ? 0 : 1,
            id,
            offer.bytes(),
            offer.isReadOnly() ? 1 : 0,
            offer.position(),
            fileId,
            rank.engine.seat().crowded() ? 1 : 0
        };
        long[] all = new long[CARD_WORDS * parent.size];
        collectives.run(
                new AllGather(parent, offer.call(), MemorySegment.ofArray(own), MemorySegment.ofArray(all), null),
                false);
        Card[] cards = new Card[parent.size];
        for (int member = 0, at = 0; member < cards.length; member++, at += CARD_WORDS) {
            if (all[at] != 0) {
                throw failureOn(member);
            }
            cards[member] = new Card(
                    (int) all[at + 1], all[at + 2], all[at + 3] != 0, all[at + 4], all[at + 5], all[at + 6] != 0);
        }
        return cards;
    }

    private RuntimeException failureOn(int member) {
        boolean selfExplanatory = ownFailure instanceof RuntimeException
                || (ownFailure != null && ownFailure.getClass() == IOException.class);
        String cause = selfExplanatory && ownFailure != null
                ? String.valueOf(ownFailure.getMessage())
                : String.valueOf(ownFailure);
        byte[] message = Arrays.copyOf(cause.getBytes(UTF_8), MAX_MESSAGE_BYTES);
        collectives.run(new Broadcast(parent, offer.call(), member, MemorySegment.ofArray(message)), false);
        if (ownFailure instanceof IllegalArgumentException badArgument) {
            return badArgument;
        }
        return new TransomException(
                offer.call().method + " failed on rank " + member + ": " + new String(message, UTF_8).trim(),
                ownFailure);
    }
}
