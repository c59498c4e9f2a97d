package dev.transom;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.CallEvent.Kind;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CallListenerTest {
    private static final MemorySegment WORD = MemorySegment.ofArray(new long[1]);

    private final Queue<CallEvent> ended = new ConcurrentLinkedQueue<>();
    private final Queue<CallEvent> completed = new ConcurrentLinkedQueue<>();

    @ParameterizedTest
    @EnumSource(names = {"DIRECT", "UDP"})
    void callsFromCallbacksBelongToTheScopeOfTheirRequestAndToNoOther(Topology topology) {
        observe(topology, 2, world -> {
            try (Window window = world.allocateWindow(64)) {
                int other = 1 - world.rank();
                Request<Integer> chain = Request.of(3, (request, left) -> {
                    if (left > 1) {
                        window.put(other, 0, WORD, request.context(left - 1));
                    }
                });
                try (Scope scope = world.transom().scope("write")) {
                    window.put(other, 0, WORD, chain);
                }
                Request<String> plain =
                        window.put(other, 8, WORD, Request.of("", (request, context) -> window.putLong(other, 16, 1)));
                try (Scope scope = world.transom().scope("bystander")) {
                    chain.await();
                    plain.await();
                }
            }
        });

        assertThat(calls(0, Kind.PUT).stream().map(put -> put.offset() + " in " + scopeName(put)))
                .containsExactlyInAnyOrder("0 in write", "0 in write", "0 in write", "8 in none", "16 in none");
        assertThat(calls(0, Kind.AWAIT)).extracting(CallListenerTest::scopeName).containsOnly("bystander");
        assertThat(completed).hasSize(8).allMatch(call -> call.completedNs() - call.startNs() > 0);
    }

    @Test
    void theOwnTimesOfNestedCallsAddUpToTheOutermostDuration() {
        observe(Topology.DIRECT, 1, world -> {
            Window window = world.allocateWindow(8);
            try (Scope outer = world.transom().scope("outer")) {
                Scope leftOpen = world.transom().scope("inner");
                window.put(0, 0, WORD, Request.of("", (request, context) -> window.putLong(0, 0, 1)));
                assertThat(leftOpen).isNotSameAs(outer);
            }
            window.fence();
        });

        CallEvent outer = calls(0, Kind.SCOPE).getLast();
        List<CallEvent> inside =
                ended.stream().filter(call -> call.scope() != null).toList();
        assertThat(inside).extracting(CallEvent::name).containsExactly("putLong", "put", "inner");
        assertThat(outer.ownNs() + inside.stream().mapToLong(CallEvent::ownNs).sum())
                .isEqualTo(outer.endNs() - outer.startNs());
    }

    @Test
    void aWindowHasOneIdOnAllItsRanksAndTargetsAreRanksOfTheWorld() {
        observe(Topology.DIRECT, 4, world -> {
            Communicator half = world.split(world.rank() % 2, 0);
            try (Window window = half.allocateWindow(64).named("halo")) {
                window.put(1, 8, Shape.strided(2, 4, 16), WORD, Shape.contiguous(8));
            }
        });

        List<CallEvent> puts = List.of(put(0), put(1), put(2), put(3));
        assertThat(puts).extracting(CallEvent::target).containsExactly(2, 3, 2, 3);
        assertThat(puts).allMatch(put -> put.subjectName().equals("halo") && put.bytes() == 8 && put.offset() == 8);
        assertThat(put(0).subjectId()).isEqualTo(put(2).subjectId()).isNotEqualTo(put(1).subjectId());
    }

    @Test
    void refusalsAndTimeoutsAreSeenAsSuch() {
        observe(Topology.DIRECT, 1, world -> {
            Window window = world.allocateWindow(8);
            assertThatThrownBy(() -> window.putLong(7, 0, 1)).hasMessageContaining("no rank 7");
            assertThat(window.waitUntil(0, value -> value == 1, Duration.ZERO)).isEmpty();
        });

        assertThat(ended)
                .extracting(CallEvent::name)
                .containsExactly("join", "allocateWindow", "putLong", "waitUntil", "leave");
        assertThat(put(0).failure()).isInstanceOf(IllegalArgumentException.class);
        assertThat(calls(0, Kind.WAIT_UNTIL)).singleElement().matches(CallEvent::timedOut);
    }

    @Test
    void aListenerThatThrowsHarmsNeitherTheCallNorOtherListeners() {
        AtomicInteger thrown = new AtomicInteger();
        Config config = Config.builder()
                .listener(call -> {
                    throw new IllegalStateException("expected by the test, number " + thrown.incrementAndGet());
                })
                .listener(ended::add)
                .build();

        Transom.runLocal(
                1, config, world -> assertThat(world.allReduce(5, Op.SUM)).isEqualTo(5));

        assertThat(ended).hasSize(3).hasSize(thrown.get());
    }

    @Test
    void withoutAListenerNothingIsDecorated() {
        Topology.DIRECT.run(1, world -> {
            assertThat(world.allocateWindow(8).named("bare")).isInstanceOf(RankWindow.class);
            assertThat(world.transom().scope("a")).isSameAs(world.transom().scope("b"));
        });
    }

    private void observe(Topology topology, int ranks, RankMain main) {
        CallListener listener = new CallListener() {
            @Override
            public void onEnd(CallEvent call) {
                ended.add(call);
            }

            @Override
            public void onComplete(CallEvent call) {
                completed.add(call);
            }
        };
        Transom.runLocal(ranks, topology.config().listener(listener).build(), main);
    }

    private List<CallEvent> calls(int rank, Kind kind) {
        return ended.stream()
                .filter(call -> call.rank() == rank && call.kind() == kind)
                .toList();
    }

    private CallEvent put(int rank) {
        return calls(rank, Kind.PUT).getFirst();
    }

    private static String scopeName(CallEvent call) {
        return call.scope() == null
                ? "none"
                : Objects.requireNonNull(call.scope()).name();
    }
}
