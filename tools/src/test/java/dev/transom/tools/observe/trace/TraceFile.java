package dev.transom.tools.observe.trace;

import com.google.gson.GsonBuilder;
import com.google.gson.JsonObject;
import com.google.gson.Strictness;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;

/** A trace, as a strict JSON parser reads it. */
public record TraceFile(List<Event> traceEvents, JsonObject otherData) {
    public record Event(String ph, String name, int pid, int tid, double ts, double dur, long id, JsonObject args) {}

    public static TraceFile read(Path file) throws IOException {
        return Objects.requireNonNull(new GsonBuilder()
                .setStrictness(Strictness.STRICT)
                .create()
                .fromJson(Files.readString(file), TraceFile.class));
    }

    public List<Event> events(String phase, String name) {
        return traceEvents.stream()
                .filter(event -> event.ph.equals(phase) && event.name.equals(name))
                .toList();
    }
}
