package dev.transom;

import static dev.transom.Segments.EMPTY;
import static dev.transom.Segments.longs;
import static dev.transom.Segments.longsOf;
import static dev.transom.Segments.zeros;
import static dev.transom.Threads.inParallel;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.lang.foreign.MemorySegment;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Requests and their callbacks. */
class RequestTest {
    @OnEveryPath
    void aFailureThatNobodyAskedForIsThrownWhenTheRankLeaves(Topology topology) {
        Function<Consumer<Request<?>>, RankMain> refusedPut = heed -> world -> {
            Window window = world.createDynamicWindow();
            Request<?> request = window.put(1, 64, zeros(8), Request.create());
            window.fence();
            heed.accept(request);
        };
        assertThatThrownBy(() -> topology.run(2, refusedPut.apply(request -> {})))
                .hasMessageContainingAll("nothing saw that", "offset 64");
        topology.run(
                2, refusedPut.apply(request -> assertThat(request.failure()).isNotNull()));
        topology.run(
                2,
                refusedPut.apply(request -> assertThatThrownBy(request::await).hasMessageContaining("64")));
        topology.run(
                2, refusedPut.apply(request -> assertThat(request.toFuture()).isCompletedExceptionally()));
    }

    @Test
    void failuresThatNobodySawAreThrownHoweverManyOthersWereSeen() {
        IntConsumer askFirst = asked -> Transom.runLocal(1, Config.defaults(), world -> {
            Window window = world.createDynamicWindow();
            List<Request<Void>> refused = IntStream.range(0, 1500)
                    .mapToObj(_ -> window.put(0, 0, zeros(8), Request.create()))
                    .toList();
            assertThat(refused.subList(0, asked)).allMatch(request -> request.failure() != null);
        });
        assertThatThrownBy(() -> askFirst.accept(1499)).hasMessageContaining("nothing saw that");
        askFirst.accept(1500);
    }

    @OnEveryPath
    void aRequestHasAValueOnlyAfterAScalarFetchOfThatWidth(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            int other = 1 - world.rank();
            Request<?> request = Request.create();
            assertThatIllegalStateException().isThrownBy(request::longValue).withMessageContaining("no scalar fetch");
            window.putInt(other, 0, -1);
            window.getInt(other, 0, request).await();
            assertThat(request.intValue()).isEqualTo(-1);
            assertThatIllegalStateException().isThrownBy(request::doubleValue).withMessageContaining("4 bytes, not 8");
            world.barrier(request).await();
            assertThatIllegalStateException().isThrownBy(request::intValue).withMessageContaining("no scalar fetch");
            window.put(other, 0, zeros(4), request).await();
            assertThatIllegalStateException().isThrownBy(request::intValue).withMessageContaining("no scalar fetch");
        });
    }

    @OnEveryPath
    void everyKindOfOperationCallsBackOnceWithItsContextBeforeTheFlushReturns(Topology topology) {
        Shape shape = Shape.strided(2, 8, 16);
        topology.run(3, world -> {
            Window window = world.allocateWindow(1 << 18);
            for (int target = 0; target < 3; target++) {
                List<Integer> called = new ArrayList<>();
                AtomicInteger issued = new AtomicInteger();
                Supplier<Request<Integer>> fresh =
                        () -> Request.of(issued.getAndIncrement(), (request, context) -> called.add(context));
                window.put(target, 0, zeros(1 << 18), fresh.get());
                window.put(target, 0, EMPTY, fresh.get());
                window.get(target, 0, zeros(1 << 18), fresh.get());
                window.accumulate(target, 0, zeros(8), DataType.INT, Op.SUM, fresh.get());
                window.getAndAccumulate(target, 0, zeros(8), zeros(8), DataType.INT, Op.SUM, fresh.get());
                window.put(target, 0, shape, zeros(24), shape, fresh.get());
                window.get(target, 0, shape, zeros(24), shape, fresh.get());
                window.accumulate(target, 0, shape, zeros(24), shape, DataType.INT, Op.SUM, fresh.get());
                window.getAndAccumulate(
                        target, 0, shape, zeros(24), zeros(24), shape, DataType.INT, Op.SUM, fresh.get());
                window.getLong(target, 0, fresh.get());
                window.getAndAccumulateInt(target, 0, 1, Op.SUM, fresh.get());
                window.compareAndExchangeDouble(target, 0, 1, 2, fresh.get());
                window.putAndSignal(target, 0, zeros(8), 8, 1, Op.SUM, fresh.get());
                window.flush(target);
                assertThat(called)
                        .containsExactlyInAnyOrderElementsOf(
                                IntStream.range(0, 13).boxed().toList());
            }
        });
    }

    @OnEveryPath
    void callbacksNeverOverlapOrNestWhicheverThreadsIssue(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(8);
            AtomicInteger inside = new AtomicInteger();
            AtomicInteger overlaps = new AtomicInteger();
            AtomicIntegerArray calls = new AtomicIntegerArray(4 * 300 * 2);
            CompletionHandler<Integer> handler = new CompletionHandler<>() {
                @Override
                public void onComplete(Request<Integer> request, Integer id) {
                    overlaps.addAndGet(inside.getAndIncrement());
                    calls.incrementAndGet(id);
                    if (id % 2 == 0) {
                        window.getLong(world.rank(), 0, Request.of(id + 1, this));
                    }
                    inside.decrementAndGet();
                }
            };
            inParallel(4, thread -> {
                for (int i = 0; i < 300; i++) {
                    window.getLong(i % 3, 0, Request.of(2 * (300 * thread + i), handler));
                }
            });
            window.flushAll();
            window.flushAll();
            assertThat(overlaps).hasValue(0);
            assertThat(IntStream.range(0, calls.length()).map(calls::get).distinct())
                    .containsExactly(1);
        });
    }

    @OnEveryPath
    void aCallbackThatReusesItsRequestRunsAChainWithoutGrowingTheStack(Topology topology) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(16);
            for (int target : new int[] {(world.rank() + 1) % 3, world.rank()}) {
                boolean own = target == world.rank();
                long offset = own ? 8 : 0;
                int length = own ? 50_000 : 500;
                long[] sum = {0};
                Request<Integer> chain = Request.of(1, (request, step) -> {
                    sum[0] += request.longValue();
                    if (step < length) {
                        window.getAndAccumulateLong(target, offset, 1, Op.SUM, request.context(step + 1));
                    }
                });
                window.getAndAccumulateLong(target, offset, 1, Op.SUM, chain).await();
                assertThat(sum[0]).isEqualTo((long) length * (length - 1) / 2);
            }
        });
    }

    @OnEveryPath
    void everyCallThatWaitsThrowsInsideACallback(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            var other = window.getLong(0, 0, Request.create());
            List<ThrowingCallable> waits = List.of(
                    window::fence,
                    window::flushAll,
                    window::lockAll,
                    window::unlockAll,
                    window::start,
                    window::complete,
                    window::awaitComplete,
                    window::close,
                    world::barrier,
                    world::duplicate,
                    world::shrink,
                    world.transom()::close,
                    other::await,
                    () -> window.flush(0),
                    () -> window.getLong(0, 0),
                    () -> window.getAndAccumulateInt(1, 0, 1, Op.SUM),
                    () -> window.compareAndExchangeLong(1, 0, 0, 1),
                    () -> window.lock(0, LockMode.SHARED),
                    () -> window.tryLock(0, LockMode.SHARED, Duration.ZERO),
                    () -> window.unlock(0),
                    () -> window.waitUntil(0, value -> true),
                    () -> world.allReduce(1, Op.SUM),
                    () -> world.allocateWindow(8),
                    () -> world.split(0, 0));
            List<@Nullable Throwable> thrown = new ArrayList<>();
            window.getLong(
                            1,
                            0,
                            Request.of(
                                    waits, (request, calls) -> calls.forEach(call -> thrown.add(catchThrowable(call)))))
                    .await();
            assertThat(thrown)
                    .hasSameSizeAs(waits)
                    .allSatisfy(e -> assertThat(e)
                            .isInstanceOf(IllegalStateException.class)
                            .hasMessageContaining("callback"));
            window.fence();
            assertThat(longsOf(window.memory())).containsExactly(0);
        });
    }

    @OnEveryPath
    void otherThreadsUseTheRankWhileACallbackRuns(Topology topology) {
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            Window second = world.allocateWindow(8);
            int peer = 1 - world.rank();
            AtomicLong seen = new AtomicLong();
            window.getLong(
                            peer,
                            0,
                            Request.of(
                                    seen,
                                    (request, result) -> inParallel(1, thread -> {
                                        second.putLong(peer, 0, 7);
                                        result.set(second.getLong(peer, 0));
                                    })))
                    .await();
            assertThat(seen).hasValue(7);
        });
    }

    @OnEveryPath
    void aFailedRequestCallsBackOnceReportsEverywhereAndCanBeReused(Topology topology) {
        topology.run(2, world -> {
            Window window = world.createDynamicWindow();
            window.attach(0, longs(5));
            world.barrier();
            for (int target = 0; target < 2; target++) {
                List<Optional<TransomException>> outcomes = new ArrayList<>();
                Request<String> request =
                        Request.of("context", (done, context) -> outcomes.add(Optional.ofNullable(done.failure())));
                CompletableFuture<String> future =
                        window.getLong(target, 64, request).toFuture();
                assertThatThrownBy(request::await)
                        .isSameAs(request.failure())
                        .hasMessageContainingAll("rank " + target, "offset 64");
                assertThatThrownBy(request::longValue).isSameAs(request.failure());
                assertThatThrownBy(future::join).hasCause(request.failure());
                assertThat(request.toFuture()).isCompletedExceptionally();
                assertThat(outcomes).containsExactly(Optional.ofNullable(request.failure()));
                window.flush(target);

                window.getLong(target, 0, request).await();
                assertThat(request.failure()).isNull();
                assertThat(request.longValue()).isEqualTo(5);
            }
            window.fence();
        });
    }

    @OnEveryPath
    void aPendingRequestTimesOutAndRefusesASecondUse(Topology topology) {
        CountDownLatch checked = new CountDownLatch(1);
        topology.run(2, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 1) {
                checked.await();
                world.barrier();
                return;
            }
            Request<String> request = world.barrier(Request.of("first", (done, context) -> {}));
            CompletableFuture<String> future = request.toFuture();
            assertThat(request.isDone()).isFalse();
            assertThat(request.await(Duration.ofMillis(2))).isFalse();
            assertThat(request.await(Duration.ofSeconds(-1))).isFalse();
            assertThatIllegalStateException().isThrownBy(() -> window.put(0, 0, longs(1), request));
            assertThatIllegalStateException().isThrownBy(() -> world.barrier(request));
            assertThatIllegalStateException().isThrownBy(() -> request.context("second"));
            assertThatIllegalStateException().isThrownBy(request::longValue);
            assertThat(future).isNotDone();
            checked.countDown();

            assertThat(future.get()).isEqualTo("first");
            assertThat(request.await(Duration.ofSeconds(Long.MAX_VALUE))).isTrue();
            assertThat(request.isDone()).isTrue();
            assertThat(longsOf(window.memory())).containsExactly(0);
            assertThat(window.getLong(1, 0, request.context("second"))
                            .toFuture()
                            .get())
                    .isEqualTo("second");
        });
    }

    @Test
    void aRequestThatWasNeverUsedIsDone() {
        Request<String> request = Request.of("context", (done, context) -> {});
        assertThat(request.isDone()).isTrue();
        assertThat(request.await(Duration.ZERO)).isTrue();
        assertThat(request.failure()).isNull();
        assertThat(request.toFuture()).isCompletedWithValue("context");
    }

    @OnEveryPath
    void theContextsOfFinishedRequestsCanBeCollected(Topology topology) {
        checkContextsAreCollected(topology, 20_000);
    }

    @Tag("soak")
    @OnEveryPath
    void theContextsOfAMillionRequestsCanBeCollected(Topology topology) {
        checkContextsAreCollected(topology, 1_000_000);
    }

    private static void checkContextsAreCollected(Topology topology, int count) {
        topology.run(3, world -> {
            Window window = world.allocateWindow(8);
            if (world.rank() == 0) {
                List<WeakReference<MemorySegment>> contexts = issueWithDistinctContexts(window, count);
                System.gc();
                assertThat(contexts.stream()
                                .filter(context -> !context.refersTo(null))
                                .count())
                        .isZero();
            }
            window.fence();
        });
    }

    /** Each context is also its request's buffer, which the library must let go of too. */
    private static List<WeakReference<MemorySegment>> issueWithDistinctContexts(Window window, int count) {
        List<WeakReference<MemorySegment>> contexts = new ArrayList<>();
        AtomicInteger calls = new AtomicInteger();
        for (int i = 0; i < count; i++) {
            MemorySegment context = longs(i);
            contexts.add(new WeakReference<>(context));
            Request<MemorySegment> request = Request.of(context, (done, given) -> calls.incrementAndGet());
            if (i % 2 == 0) {
                window.put(i % 3, 0, context, request);
            } else {
                window.get(i % 3, 0, context, request);
            }
        }
        window.flushAll();
        assertThat(calls).hasValue(count);
        return contexts;
    }
}
