package dev.transom.transport.host;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.agrona.concurrent.status.CountersReader.COUNTER_LENGTH;
import static org.agrona.concurrent.status.CountersReader.METADATA_LENGTH;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.CountersManager;
import org.agrona.concurrent.status.CountersReader;

/**
 * A rank's Agrona counters, in a file that other processes of its user can read whatever state the rank is in. After
 * the gauges comes one for each thread in a long wait: the label says for what, and the value since when. Thread-safe.
 */
public final class LiveCounters {
    /** What a rank showed. */
    public record Reading(Map<Gauge, Long> gauges, List<Wait> waits) {
        public long get(Gauge gauge) {
            return gauges.getOrDefault(gauge, -1L);
        }
    }

    public record Wait(String what, long sinceMs) {}

    public static final int NO_WAIT = -1;

    /** The number changes with the layout, so that a reader of another version finds nothing. */
    private static final String FILE = "counters-1";

    private static final List<Gauge> GAUGES = List.of(Gauge.values());
    private static final int WAIT_TYPE = 1000;
    private static final int MAX_WAITS = 16;
    private static final int METADATA_BYTES = (GAUGES.size() + MAX_WAITS) * METADATA_LENGTH;
    private static final int BYTES = METADATA_BYTES + (GAUGES.size() + MAX_WAITS) * COUNTER_LENGTH;

    private final CountersManager counters;

    private LiveCounters(MemorySegment memory) {
        counters = new CountersManager(metadata(memory), values(memory), US_ASCII);
        for (Gauge gauge : GAUGES) {
            counters.allocate(gauge.name(), gauge.ordinal());
        }
        set(Gauge.PROCESS, ProcessId.CURRENT.pid());
        set(Gauge.CALLS, -1);
        set(Gauge.CALL_BYTES, -1);
    }

    static LiveCounters createIn(Path directory) throws IOException {
        MappedFiles.fillWithZeros(directory.resolve(FILE), 0, BYTES);
        return new LiveCounters(MappedFiles.map(directory.resolve(FILE), 0, BYTES, true, Arena.ofAuto()));
    }

    static LiveCounters unseen() {
        return new LiveCounters(Arena.ofAuto().allocate(BYTES, Long.BYTES));
    }

    /** Nothing if {@code directory} is not that of a rank which has joined, or is gone by now. */
    public static Optional<Reading> read(Path directory) throws IOException {
        Path file = directory.resolve(FILE);
        try (Arena arena = Arena.ofConfined()) {
            if (Files.size(file) < BYTES) {
                return Optional.empty();
            }
            MemorySegment memory = MappedFiles.map(file, 0, BYTES, false, arena);
            Reading reading = read(new CountersReader(metadata(memory), values(memory), US_ASCII));
            return reading.get(Gauge.PUBLISHED_AT) > 0 ? Optional.of(reading) : Optional.empty();
        } catch (NoSuchFileException gone) {
            return Optional.empty();
        }
    }

    public void set(Gauge gauge, long value) {
        counters.setCounterValue(gauge.ordinal(), value);
    }

    /** Shows a wait, in place of {@code id} if that is one, and returns its id. With no room left, {@link #NO_WAIT}. */
    public synchronized int showWait(int id, String what, long sinceMs) {
        if (id != NO_WAIT) {
            counters.setCounterLabel(id, what);
            return id;
        } else if (counters.available() == 0) {
            return NO_WAIT;
        }
        int made = counters.allocate(what, WAIT_TYPE);
        counters.setCounterValue(made, sinceMs);
        return made;
    }

    public synchronized void endWait(int id) {
        if (id != NO_WAIT) {
            counters.setCounterValue(id, 0);
            counters.free(id);
        }
    }

    private static Reading read(CountersReader counters) {
        Map<Gauge, Long> gauges = new EnumMap<>(Gauge.class);
        List<Wait> waits = new ArrayList<>();
        counters.forEach((value, id, label) -> {
            if (id < GAUGES.size()) {
                gauges.put(GAUGES.get(id), value);
            } else if (value != 0) {
                waits.add(new Wait(label, value));
            }
        });
        return new Reading(gauges, waits);
    }

    private static UnsafeBuffer metadata(MemorySegment memory) {
        return new UnsafeBuffer(memory.asSlice(0, METADATA_BYTES).asByteBuffer());
    }

    private static UnsafeBuffer values(MemorySegment memory) {
        return new UnsafeBuffer(memory.asSlice(METADATA_BYTES).asByteBuffer());
    }
}
