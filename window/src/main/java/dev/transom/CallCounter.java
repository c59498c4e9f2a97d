package dev.transom;

import dev.transom.transport.host.Gauge;
import dev.transom.transport.host.LiveCounters;
import java.util.concurrent.atomic.LongAdder;

/** Counts the operations of every path, for {@link Config#countCalls}. Thread-safe. */
final class CallCounter implements CallListener {
    private final LongAdder calls = new LongAdder();
    private final LongAdder bytes = new LongAdder();

    @Override
    public void onEnd(CallEvent call) {
        if (call.kind().isTransfer() && call.failure() == null) {
            calls.increment();
            bytes.add(call.bytes());
        }
    }

    void publish(LiveCounters counters) {
        counters.set(Gauge.CALL_BYTES, bytes.sum());
        counters.set(Gauge.CALLS, calls.sum());
    }
}
