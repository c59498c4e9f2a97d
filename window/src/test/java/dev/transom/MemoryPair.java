package dev.transom;

import dev.transom.transport.Frame;
import dev.transom.transport.Network;
import dev.transom.transport.RankDirectory;
import dev.transom.transport.Seat;
import dev.transom.transport.host.Host;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.function.UnaryOperator;

/** Two ranks without threads or sockets, whose frames and clock are in a test's hands. */
final class MemoryPair {
    private static final int FRAME_BYTES = 1376;

    /** Stands still unless the test moves it. */
    final AtomicLong nowNs = new AtomicLong();

    /** Sees every frame that is sent, and returns what is to arrive. */
    volatile UnaryOperator<byte[]> inTransit = UnaryOperator.identity();

    /** Runs at the start of each cycle, with the number of its rank. */
    volatile IntConsumer onPoll = rank -> {};

    private final List<Queue<byte[]>> inboxes = List.of(new ConcurrentLinkedQueue<>(), new ConcurrentLinkedQueue<>());

    /** Waits for the other rank. */
    Transom join(int rank) {
        Host host = Host.isolated(rank, RankCommunicator.controlBytes(2));
        RankDirectory directory = new RankDirectory(new long[] {0, 1});
        return new Transom(new Seat(rank, directory, new End(rank), host, true, false, Duration.ofSeconds(10), 0));
    }

    private final class End implements Network {
        private final int self;

        End(int self) {
            this.self = self;
        }

        @Override
        public boolean offer(int rank, Frame frame, int length) {
            byte[] bytes = new byte[length];
            frame.buffer.getBytes(0, bytes);
            return inboxes.get(rank).add(inTransit.apply(bytes));
        }

        /** Each frame gets memory of exactly its size, so that a read past its end throws. */
        @Override
        public int poll(long cycleNs, Receiver receiver) {
            onPoll.accept(self);
            int frames = 0;
            for (byte[] bytes; (bytes = inboxes.get(self).poll()) != null; frames++) {
                receiver.onFrame(1 - self, new Frame(ByteBuffer.wrap(bytes)), 0, bytes.length);
            }
            return frames;
        }

        @Override
        public int maxFrameBytes(int rank) {
            return FRAME_BYTES;
        }

        @Override
        public boolean isSettled(int rank) {
            return true;
        }

        @Override
        public long signsOfLife(int rank) {
            return -1;
        }

        @Override
        public long quietNs(long cycleNs) {
            return 0;
        }

        @Override
        public long nanoTime() {
            return nowNs.get();
        }

        @Override
        public Counts counts() {
            return new Counts(0, 0, 0, 1);
        }

        @Override
        public void start() {}

        @Override
        public void connect(int rank) {}

        @Override
        public void disconnect(int rank) {}

        @Override
        public void sleep(long timeoutNs) {}

        @Override
        public void wake() {}

        @Override
        public void close() {}
    }
}
