package dev.transom;

import static java.util.Objects.requireNonNull;

import dev.transom.transport.Frame;
import dev.transom.transport.Network;
import dev.transom.transport.TransportException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** One rank's end of the simulated network. Its polls and sleeps are where other ranks get their turn. */
final class SimulatedNetwork implements Network {
    /** Long enough for a waiter to stop spinning. */
    private static final long IDLE_POLL_NS = 1_100_000;

    /** A pause that outlasts the library's grace periods, while the rank still counts as alive. */
    private static final long MAX_LULL_NS = 1_200_000_000;

    private static final long STALL_NS = 10 * MAX_LULL_NS;
    private static final long NEVER = Long.MAX_VALUE;

    @SuppressWarnings("ArrayRecordComponent")
    private record Datagram(long arrivalNs, byte[] bytes) {}

    /** The frames that one rank has sent and another has not read. */
    private static final class Wire {
        final SimulatedNetwork from;
        final SimulatedNetwork to;
        final long latencyNs;
        final ArrayDeque<Datagram> datagrams = new ArrayDeque<>();
        boolean pushedBack;

        Wire(SimulatedNetwork from, SimulatedNetwork to, long latencyNs) {
            this.from = from;
            this.to = to;
            this.latencyNs = latencyNs;
        }

        long nextArrivalNs() {
            return datagrams.isEmpty() || to.cutOff.get(from.rank) ? NEVER : datagrams.getFirst().arrivalNs;
        }
    }

    final int rank;
    long framesSent;
    long framesRefused;
    long framesLost;
    long lulls;

    private final SimulatedJob job;
    private final SimulatedClock clock;
    private final Int2ObjectHashMap<Wire> outbound = new Int2ObjectHashMap<>();
    private final List<Wire> inbound = new ArrayList<>();
    private final BitSet cutOff = new BitSet();
    private final Frame received;
    private SimulatedClock.@Nullable Task driver;
    private int idlePolls;
    private boolean polling;
    private boolean listening;
    private boolean woken;
    private boolean expectsBell;
    private boolean closed;
    private long silentUntilNs;

    private int fuse = -1;
    private boolean resumes;
    private boolean killed;
    private boolean toldOfKill;

    SimulatedNetwork(SimulatedJob job, int rank) {
        this.job = job;
        this.rank = rank;
        clock = job.clock;
        received = new Frame(ByteBuffer.allocateDirect(job.conditions.frameBytes()));
    }

    /** Only this task pauses in a poll. */
    SimulatedNetwork drivenBy(SimulatedClock.Task task) {
        driver = task;
        return this;
    }

    /** Silences the rank after that many polls: for good, or until the others have surely given it up. */
    void silenceAfter(int polls, boolean resumes) {
        fuse = polls;
        this.resumes = resumes;
    }

    boolean isDoomed() {
        return fuse >= 0 || wasSilenced();
    }

    boolean wasSilenced() {
        return silentUntilNs != 0;
    }

    /** Whether its driver has paused with the engine's lock, so that no other thread can enter the rank. */
    boolean isPolling() {
        return polling;
    }

    /** The ranks that it has a link to or from. */
    long partners() {
        return outbound.size()
                + inbound.stream()
                        .filter(wire -> !outbound.containsKey(wire.from.rank))
                        .count();
    }

    @Override
    public void start() {}

    @Override
    public void connect(int to) {
        if (!outbound.containsKey(to) && !cutOff.get(to) && !killed) {
            long latencyNs = job.conditions.latencyNs();
            Wire wire =
                    new Wire(this, job.networks.get(to), job.conditions.erratic() ? job.skewed(latencyNs) : latencyNs);
            outbound.put(to, wire);
            wire.to.inbound.add(wire);
        }
    }

    @Override
    public void disconnect(int from) {
        cutOff.set(from);
        loseTail(outbound.get(from));
    }

    @Override
    public int maxFrameBytes(int to) {
        return job.conditions.frameBytes();
    }

    @Override
    public boolean offer(int to, Frame frame, int length) {
        if (killed || closed || cutOff.get(to)) {
            return true;
        }
        Wire wire = requireNonNull(outbound.get(to), "the link is not open");
        if (wire.datagrams.size() >= job.conditions.linkFrames()) {
            wire.pushedBack = true;
            framesRefused++;
            return false;
        }
        byte[] bytes = new byte[length];
        frame.buffer.getBytes(0, bytes);
        boolean delayed = job.conditions.erratic() && job.random.nextInt(16) == 0;
        long arrivalNs = clock.nowNs() + wire.latencyNs + (delayed ? job.skewed(20 * job.conditions.latencyNs()) : 0);
        wire.datagrams.add(new Datagram(arrivalNs, bytes));
        wire.to.alert(wire.nextArrivalNs());
        framesSent++;
        idlePolls = 0;
        return true;
    }

    @Override
    public int poll(long nowNs, Receiver receiver) {
        if (clock.running() == driver) {
            takeTurn();
        }
        int frames = 0;
        int first = inbound.isEmpty() ? 0 : job.random.nextInt(inbound.size());
        long limit = job.conditions.erratic() ? 1 + job.random.nextInt(4) : NEVER;
        for (int i = 0; i < inbound.size() && !killed; i++) {
            Wire wire = inbound.get((first + i) % inbound.size());
            for (; frames < limit && wire.nextArrivalNs() <= clock.nowNs(); frames++) {
                deliver(wire, receiver);
            }
        }
        return frames;
    }

    @Override
    public boolean isSettled(int to) {
        Wire wire = outbound.get(to);
        return wire == null || wire.datagrams.isEmpty() || cutOff.get(to) || (wire.to.closed && !wire.to.killed);
    }

    @Override
    public long signsOfLife(int of) {
        SimulatedNetwork peer = job.networks.get(of);
        if (!outbound.containsKey(of) && !peer.outbound.containsKey(rank)) {
            return -1;
        }
        return peer.closed || peer.cutOff.get(rank) || clock.nowNs() < peer.silentUntilNs ? 0 : clock.nowNs();
    }

    @Override
    public long quietNs(long nowNs) {
        return NEVER;
    }

    /** Oversleeping makes a seed cheap: nearly all the simulated time is spent waiting for the failure timeout. */
    @Override
    public void sleep(long timeoutNs) {
        if (!woken) {
            expectsBell = job.hosts.of(rank).ownPage().isDoorbellArmed();
            listen(timeoutNs + job.random.nextLong(40_000_000));
            expectsBell = false;
        }
        woken = false;
    }

    @Override
    public void wake() {
        woken = true;
        alert(clock.nowNs());
    }

    @Override
    public long nanoTime() {
        return clock.nowNs();
    }

    @Override
    public Counts counts() {
        return new Counts(framesSent, framesLost, 0, outbound.size());
    }

    @Override
    public void close() {
        closed = true;
        loseTails();
    }

    private void takeTurn() {
        polling = true;
        if (job.hosts.areShared()) {
            job.networks.forEach(SimulatedNetwork::hearBell);
        }
        if (fuse >= 0 && fuse-- == 0) {
            fallSilent();
        } else if (job.conditions.erratic() && !job.hosts.areShared() && job.random.nextInt(3000) == 0) {
            lulls++;
            clock.pause(job.random.nextLong(MAX_LULL_NS));
        } else if (++idlePolls % 3 == 0) {
            listen(IDLE_POLL_NS);
        } else {
            clock.pause(job.conditions.erratic() ? job.random.nextInt(2000) : 1);
        }
        polling = false;
        if (killed && !toldOfKill) {
            // Nobody hears from it again, but its thread must end.
            toldOfKill = true;
            throw new TransportException("killed", new SimulatedJob.Sabotage("a kill"));
        }
    }

    private void fallSilent() {
        killed = !resumes;
        silentUntilNs = killed ? NEVER : clock.nowNs() + STALL_NS;
        if (killed) {
            loseTails();
        }
        clock.pause(STALL_NS);
    }

    private void hearBell() {
        if (expectsBell && !job.hosts.of(rank).ownPage().isDoorbellArmed()) {
            alert(clock.nowNs() + job.skewed(100_000));
        }
    }

    /** Pauses until a frame arrives, a full link has room or the time is up. */
    private void listen(long timeoutNs) {
        long untilNs = clock.nowNs() + timeoutNs;
        for (int i = 0; i < inbound.size() && !killed; i++) {
            untilNs = Math.min(untilNs, inbound.get(i).nextArrivalNs());
        }
        listening = true;
        clock.pause(Math.max(1, untilNs - clock.nowNs()));
        listening = false;
    }

    private void alert(long atNs) {
        if (listening) {
            requireNonNull(driver).wakeAt(atNs);
        }
    }

    private void deliver(Wire wire, Receiver receiver) {
        byte[] bytes = wire.datagrams.removeFirst().bytes;
        if (wire.pushedBack) {
            wire.pushedBack = false;
            wire.from.alert(clock.nowNs() + wire.latencyNs);
        }
        idlePolls = 0;
        clock.onActivity();
        job.digest.update(bytes);
        job.digest.update((int) clock.nowNs());
        received.buffer.putBytes(0, bytes);
        receiver.onFrame(wire.from.rank, received, 0, bytes.length);
    }

    private void loseTails() {
        outbound.values().forEach(this::loseTail);
    }

    /** Nobody is left to send again what was lost, and the receiver takes nothing after a gap. */
    private void loseTail(@Nullable Wire wire) {
        for (int lost = wire == null ? 0 : job.random.nextInt(wire.datagrams.size() + 1);
                wire != null && lost > 0;
                lost--) {
            wire.datagrams.removeLast();
            framesLost++;
        }
    }
}
