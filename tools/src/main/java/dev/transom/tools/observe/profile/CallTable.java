package dev.transom.tools.observe.profile;

import dev.transom.tools.observe.Table;
import dev.transom.tools.observe.Text;
import dev.transom.tools.observe.profile.RankProfile.Row;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The calls of some ranks, in either view. Both have the same total of bytes and time. */
final class CallTable {
    private final Map<Row, Tally> rows = new HashMap<>();

    CallTable(Collection<RankProfile> ranks) {
        ranks.forEach(rank -> rank.rows.forEach((row, tally) -> at(rows, row).add(tally)));
    }

    /** What the program called: a scope carries the bytes and the time of all that it caused. */
    Map<Row, Tally> programsView() {
        Map<Row, Tally> view = new HashMap<>();
        rows.forEach((row, tally) -> {
            if (row.inner()) {
                at(view, row.cause()).charge(tally);
            } else {
                at(view, row).add(tally);
            }
        });
        return view;
    }

    Table programsTable() {
        Table table = newTable();
        Map<Row, Tally> view = programsView();
        byTime(view).forEach(entry -> add(table, label(entry.getKey()), entry.getValue()));
        return withTotal(table, view);
    }

    /** Every call: a scope has only its own time, and a name that occurs in scopes is broken down by them. */
    Table fullTable() {
        Map<Row, Tally> byName = new HashMap<>();
        rows.forEach((row, tally) -> at(byName, anywhere(row)).add(tally));
        Table table = newTable();
        for (Map.Entry<Row, Tally> name : byTime(byName)) {
            add(table, label(name.getKey()), name.getValue());
            List<Map.Entry<Row, Tally>> parts = byTime(rows).stream()
                    .filter(part -> anywhere(part.getKey()).equals(name.getKey()))
                    .toList();
            for (Map.Entry<Row, Tally> part : parts) {
                if (part.getKey().inner()) {
                    add(table, "  under " + part.getKey().under(), part.getValue());
                } else if (parts.size() > 1) {
                    add(table, "  directly", part.getValue());
                }
            }
        }
        return withTotal(table, byName);
    }

    static Tally total(Map<Row, Tally> view) {
        Tally total = new Tally();
        view.values().forEach(total::add);
        return total;
    }

    static List<Map.Entry<Row, Tally>> byTime(Map<Row, Tally> view) {
        return view.entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> -entry.getValue().ownNs))
                .toList();
    }

    static String label(Row row) {
        return row.scope() ? row.name() + " (scope)" : row.name();
    }

    private static Row anywhere(Row row) {
        return new Row(row.name(), row.scope(), false, "");
    }

    private static Tally at(Map<Row, Tally> tallies, Row row) {
        return tallies.computeIfAbsent(row, _ -> new Tally());
    }

    private static Table newTable() {
        return new Table("lrrrrrr", "call", "count", "bytes", "time", "median", "99%", "longest");
    }

    private static Table withTotal(Table table, Map<Row, Tally> view) {
        Tally total = total(view);
        table.add("total", Text.count(total.calls), Text.bytes(total.bytes), Text.time(total.ownNs));
        return table;
    }

    private static void add(Table table, String label, Tally tally) {
        table.add(
                label,
                Text.count(tally.calls),
                tally.bytes == 0 ? "" : Text.bytes(tally.bytes),
                Text.time(tally.ownNs),
                Text.time(tally.percentileNs(50)),
                Text.time(tally.percentileNs(99)),
                Text.time(tally.longestNs));
    }
}
