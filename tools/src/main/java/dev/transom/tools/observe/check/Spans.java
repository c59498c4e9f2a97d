package dev.transom.tools.observe.check;

import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The last access to each byte, as ranges that do not overlap. */
final class Spans {
    interface Visitor {
        /** Takes an access, and the part of the range in question that it covers. */
        void visit(Access access, long start, long end);
    }

    private record Span(long start, long end, Access access) {}

    private final TreeMap<Long, Span> byStart = new TreeMap<>();

    int size() {
        return byStart.size();
    }

    void put(long start, long end, Access access) {
        for (Span old = lastBefore(end); old != null && old.end > start; ) {
            if (old.end > end) {
                add(new Span(end, old.end, old.access));
            }
            if (old.start <= start) {
                if (old.start < start) {
                    add(new Span(old.start, start, old.access));
                }
                break;
            }
            byStart.remove(old.start);
            old = lastBefore(old.start);
        }
        add(new Span(start, end, access));
    }

    void forEachOverlap(long start, long end, Visitor visitor) {
        for (Span span = lastBefore(end); span != null && span.end > start; ) {
            visitor.visit(span.access, Math.max(start, span.start), Math.min(end, span.end));
            span = span.start > start ? lastBefore(span.start) : null;
        }
    }

    void removeIf(Predicate<Access> which) {
        byStart.values().removeIf(span -> which.test(span.access));
    }

    private void add(Span span) {
        byStart.put(span.start, span);
    }

    private @Nullable Span lastBefore(long end) {
        Map.Entry<Long, Span> entry = byStart.isEmpty() ? null : byStart.lowerEntry(end);
        return entry == null ? null : entry.getValue();
    }
}
