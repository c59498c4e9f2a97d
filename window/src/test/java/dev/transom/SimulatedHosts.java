package dev.transom;

import dev.transom.transport.RankDirectory;
import dev.transom.transport.host.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Deals ranks over hosts in turn. Those that share one map real files, and take the direct path to each other. */
final class SimulatedHosts implements AutoCloseable {
    final RankDirectory directory;

    private final List<Host> byRank = new ArrayList<>();
    private final @Nullable Job files;

    SimulatedHosts(int ranks, int hosts) {
        directory = new RankDirectory(
                LongStream.range(0, ranks).map(rank -> rank % hosts).toArray());
        files = hosts < ranks ? Job.create(ranks, Config.defaults()) : null;
        long annexBytes = RankCommunicator.controlBytes(ranks);
        try {
            for (int rank = 0; rank < ranks; rank++) {
                byRank.add(
                        files == null
                                ? Host.isolated(rank, annexBytes)
                                : Host.create(rank, files.directory(), annexBytes, rank, true));
                for (int mate = rank - hosts; mate >= 0; mate -= hosts) {
                    of(rank).admit(mate, of(mate).directoryOf(mate), mate);
                    of(mate).admit(rank, of(rank).directoryOf(rank), rank);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Host of(int rank) {
        return byRank.get(rank);
    }

    boolean areShared() {
        return files != null;
    }

    boolean areTogether(int rank, int other) {
        return directory.hostOf(rank) == directory.hostOf(other);
    }

    @Override
    public void close() {
        if (files != null) {
            files.close();
        }
    }
}
