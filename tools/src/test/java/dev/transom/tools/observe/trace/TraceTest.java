package dev.transom.tools.observe.trace;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.Communicator;
import dev.transom.RankMain;
import dev.transom.Request;
import dev.transom.Scope;
import dev.transom.Transport;
import dev.transom.Window;
import dev.transom.tools.observe.ObservedJob;
import dev.transom.tools.observe.trace.TraceFile.Event;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TraceTest {
    @TempDir
    Path folder;

    @Test
    void anArrowLeadsFromEachRequestToItsCompletion() throws IOException {
        trace(100, 2, world -> {
            Window window = world.allocateWindow(8);
            window.getLong(1 - world.rank(), 0, Request.create()).await();
            world.barrier(Request.create()).await();
        });

        TraceFile trace = TraceFile.read(file());
        assertThat(trace.events("s", "request"))
                .extracting(Event::id)
                .hasSize(4)
                .doesNotHaveDuplicates();
        for (Event tail : trace.events("s", "request")) {
            Event head = trace.events("f", "request").stream()
                    .filter(event -> event.id() == tail.id())
                    .findAny()
                    .orElseThrow();
            assertThat(head.ts()).isGreaterThan(tail.ts());
            assertThat(sliceAt(trace, head).name())
                    .isEqualTo(sliceAt(trace, tail).name());
        }
    }

    @Test
    void namesStayText() throws IOException {
        String name = "\"},{\"ph\":\"X\\\n\t\0</script> größe 😀 %s";

        trace(100, 1, world -> {
            Thread.currentThread().setName(name);
            try (Scope scope = world.transom().scope(name)) {
                world.allocateWindow(8).named(name).fence();
            }
        });

        TraceFile trace = TraceFile.read(file());
        assertThat(trace.events("X", name)).hasSize(1);
        assertThat(trace.events("X", "fence").getFirst().args().get("on").getAsString())
                .isEqualTo(name);
    }

    @Test
    void beyondItsLimitItKeepsTheLastCallsAndSaysSo() throws IOException {
        String report = trace(10, 1, world -> {
            Window window = world.allocateWindow(1000);
            for (int offset = 0; offset < 100; offset++) {
                window.putInt(0, offset, 1);
            }
        });

        TraceFile trace = TraceFile.read(file());
        assertThat(trace.events("X", "putInt"))
                .extracting(put -> put.args().get("offset").getAsInt())
                .containsExactly(91, 92, 93, 94, 95, 96, 97, 98, 99);
        assertThat(trace.otherData().get("droppedCalls").getAsInt()).isEqualTo(93);
        assertThat(report).contains("dropped 93 earlier calls");
    }

    @ParameterizedTest
    @ValueSource(strings = {"class Precious {}", "{\"name\": \"precious\"}"})
    void aTraceIsReplacedButNoOtherFile(String text) throws IOException {
        trace(10, 1, world -> {});
        assertThat(trace(10, 1, Communicator::barrier)).contains("wrote 3 calls");
        Files.writeString(file(), text);

        assertThatThrownBy(() -> trace(10, 1, world -> {})).hasMessageContaining("is not a trace");
        assertThat(file()).hasContent(text);
    }

    private static Event sliceAt(TraceFile trace, Event end) {
        return trace.traceEvents().stream()
                .filter(event -> event.ph().equals("X") && event.tid() == end.tid() && event.ts() == end.ts())
                .findAny()
                .orElseThrow();
    }

    private Path file() {
        return folder.resolve("trace.json");
    }

    private String trace(int limit, int ranks, RankMain main) throws IOException {
        long originNs = System.nanoTime();
        return ObservedJob.run(
                        new TraceProbe(file(), limit),
                        directory -> new TraceRecorder(directory, limit, originNs),
                        Transport.UDP,
                        ranks,
                        main)
                .report();
    }
}
