package dev.transom.transport;

import java.util.ArrayDeque;
import java.util.ArrayList;
import org.agrona.BitUtil;
import org.agrona.BufferUtil;
import org.jspecify.annotations.Nullable;

/** A rank's outgoing links, opened on first use, and the frame buffers that they share. Needs the engine's lock. */
final class Links {
    private final Network network;
    private final Runnable onUnsent;
    private final long firstSequence;
    private final @Nullable Link[] byRank;
    private final ArrayList<Link> unsent = new ArrayList<>();
    private final ArrayDeque<Frame> spareFrames = new ArrayDeque<>();

    long bytesSent;
    long framesHeldBack;

    Links(int ranks, Network network, long firstSequence, Runnable onUnsent) {
        this.network = network;
        this.onUnsent = onUnsent;
        this.firstSequence = firstSequence;
        byRank = new Link[ranks];
    }

    Link to(int rank) {
        Link link = byRank[rank];
        if (link == null) {
            network.connect(rank);
            link = new Link(rank, this, network, firstSequence);
            byRank[rank] = link;
        }
        return link;
    }

    /** Sends what every link holds, as far as the network takes it. */
    int drain() {
        int sent = 0;
        for (int i = unsent.size() - 1; i >= 0; i--) {
            Link link = unsent.get(i);
            sent += link.drain();
            if (!link.hasUnsent()) {
                unsent.set(i, unsent.getLast());
                unsent.removeLast();
            }
        }
        return sent;
    }

    /** Whether some frame is still being filled. */
    boolean hasOpenBatch() {
        for (int i = 0; i < unsent.size(); i++) {
            if (unsent.get(i).hasOpenBatch()) {
                return true;
            }
        }
        return false;
    }

    boolean isOpen(int rank) {
        return byRank[rank] != null;
    }

    boolean isSettled(int rank) {
        Link link = byRank[rank];
        return link == null || (!link.hasUnsent() && network.isSettled(rank));
    }

    void close(int rank) {
        Link link = byRank[rank];
        if (link != null) {
            link.drain();
            link.close();
        }
        network.disconnect(rank);
    }

    void onUnsent(Link link) {
        unsent.add(link);
        onUnsent.run();
    }

    /** No larger than needed: a megabyte of replies that wait in frames of 1,376 bytes takes 760 of them. */
    Frame takeFrame(int bytes) {
        Frame spare = spareFrames.pollLast();
        return spare != null && spare.buffer.capacity() >= bytes
                ? spare
                : new Frame(BufferUtil.allocateDirectAligned(bytes, BitUtil.CACHE_LINE_LENGTH));
    }

    void recycle(Frame frame) {
        spareFrames.add(frame);
    }
}
