package dev.transom.tools.observe;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transom.CallEvent;
import dev.transom.CallListener;
import dev.transom.Config;
import dev.transom.RankMain;
import dev.transom.Transom;
import dev.transom.Transport;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** The outcome of a job of threads under one probe. */
public record ObservedJob(boolean passed, String report) {
    public static ObservedJob run(
            Probe probe, Function<Path, Recorder> newRecorder, Transport transport, int ranks, RankMain main)
            throws IOException {
        try (Recording recording = new Recording(List.of(probe), ranks)) {
            List<Recorder> recorders = Stream.generate(() -> newRecorder.apply(recording.directory()))
                    .limit(ranks)
                    .toList();
            Transom.runLocal(
                    ranks,
                    Config.builder()
                            .transport(transport)
                            .listener(new ByRank(recorders))
                            .build(),
                    main);
            ByteArrayOutputStream report = new ByteArrayOutputStream();
            return new ObservedJob(recording.report(new PrintStream(report, true, UTF_8)), report.toString(UTF_8));
        }
    }

    private record ByRank(List<Recorder> recorders) implements CallListener {
        @Override
        public void onStart(CallEvent call) {
            recorders.get(call.rank()).onStart(call);
        }

        @Override
        public void onEnd(CallEvent call) {
            recorders.get(call.rank()).onEnd(call);
        }

        @Override
        public void onComplete(CallEvent call) {
            recorders.get(call.rank()).onComplete(call);
        }
    }
}
