package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

class CompleterTest {
    private final List<String> events = new CopyOnWriteArrayList<>();
    private final Request<String> request = Request.of("context", (done, context) -> {
        TransomException failure = done.failure();
        events.add(failure == null ? context : context + ": " + failure.getMessage());
    });

    @Test
    void anotherThreadEndsTheRequestAndItsCallbackRunsOnce() {
        Topology.DIRECT.run(1, world -> {
            Completer completer = world.transom().begin(request, () -> events.add("stop"));
            assertThat(request.isDone()).isFalse();
            assertThatIllegalStateException().isThrownBy(() -> world.transom().begin(request, () -> {}));

            Thread.ofVirtual().start(completer::complete);
            request.await();
        });

        assertThat(events).containsExactly("context");
    }

    @Test
    void aLateCallLeavesTheNextUseOfTheRequestAlone() {
        Topology.DIRECT.run(1, world -> {
            Completer first = world.transom().begin(request, () -> {});
            assertThat(first.complete()).isTrue();
            Completer second = world.transom().begin(request, () -> {});

            assertThat(first.complete()).isFalse();
            assertThat(request.isDone()).isFalse();
            assertThat(second.fail(new TransomException("no luck"))).isTrue();
            assertThatThrownBy(request::await).hasMessage("no luck");
        });

        assertThat(events).containsExactly("context", "context: no luck");
    }

    @Test
    void leavingStopsTheWorkWhileWindowsAreOpenAndThenFailsTheRequest() {
        Topology.DIRECT.run(1, world -> {
            AtomicReference<Runnable> stop = new AtomicReference<>(() -> {});
            world.transom().begin(request, () -> stop.get().run());
            Window younger = world.allocateWindow(8);
            stop.set(() -> events.add("stop sees " + younger.size(0) + " bytes"));

            world.transom().close();

            assertThatIllegalStateException().isThrownBy(() -> world.transom().begin(request, () -> {}));
        });

        assertThat(events)
                .containsExactly("stop sees 8 bytes", "context: rank 0 left the job before the request was done");
    }
}
