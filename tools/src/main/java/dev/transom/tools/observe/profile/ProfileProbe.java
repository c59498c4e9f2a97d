package dev.transom.tools.observe.profile;

import dev.transom.tools.observe.Probe;
import dev.transom.tools.observe.Table;
import dev.transom.tools.observe.Text;
import dev.transom.tools.observe.profile.RankProfile.Place;
import dev.transom.tools.observe.profile.RankProfile.Row;
import dev.transom.tools.observe.profile.RankProfile.Waits;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Prints a job's profile.
 *
 * @param full whether to show the calls inside scopes too
 */
public record ProfileProbe(boolean full) implements Probe {
    private static final int SHOWN_PER_RANK = 3;
    private static final int MAX_MATRIX_RANKS = 16;

    @Override
    public Class<ProfileRecorder> recorder() {
        return ProfileRecorder.class;
    }

    @Override
    public boolean report(List<InputStream> byRank, PrintStream out) throws IOException {
        SortedMap<Integer, RankProfile> profiles = new TreeMap<>();
        for (int rank = 0; rank < byRank.size(); rank++) {
            try {
                profiles.put(rank, RankProfile.read(new DataInputStream(byRank.get(rank))));
            } catch (EOFException e) {
                out.println("transom: rank " + rank + " left no profile: it was killed, or never joined");
            }
        }
        if (!profiles.isEmpty()) {
            CallTable calls = new CallTable(profiles.values());
            String ranks = Text.count(profiles.size(), "rank", "ranks");
            section(
                    out,
                    (full ? "All calls of " : "Calls of ") + ranks,
                    full ? calls.fullTable() : calls.programsTable());
            section(out, "What each rank did", ranks(profiles));
            section(out, "Where each rank waited most", waits(profiles));
            section(
                    out,
                    "Bytes that each origin wrote or read at each target",
                    byRank.size() <= MAX_MATRIX_RANKS ? matrix(profiles, byRank.size()) : heaviestTargets(profiles));
        }
        return true;
    }

    private static void section(PrintStream out, String title, Table table) {
        out.println();
        out.println(title);
        table.print(out);
    }

    private static Table ranks(SortedMap<Integer, RankProfile> profiles) {
        Table table = new Table("rrrrrl", "rank", "elapsed", "in calls", "calls", "bytes", "most time in");
        profiles.forEach((rank, profile) -> {
            Map<Row, Tally> view = new CallTable(List.of(profile)).programsView();
            Tally total = CallTable.total(view);
            String costliest = CallTable.byTime(view).stream()
                    .limit(SHOWN_PER_RANK)
                    .map(entry -> Text.count(entry.getValue().calls) + " " + CallTable.label(entry.getKey()))
                    .collect(Collectors.joining(", "));
            table.add(
                    rank,
                    Text.time(profile.elapsedNs),
                    Text.time(total.ownNs),
                    Text.count(total.calls),
                    Text.bytes(total.bytes),
                    costliest);
        });
        return table;
    }

    private static Table waits(SortedMap<Integer, RankProfile> profiles) {
        Table table = new Table("rlrrrl", "rank", "in", "count", "time", "longest", "which was at");
        profiles.forEach((rank, profile) -> profile.waits.entrySet().stream()
                .sorted(Comparator.comparingLong(entry -> -entry.getValue().ownNs))
                .limit(SHOWN_PER_RANK)
                .forEach(entry -> {
                    Waits waits = entry.getValue();
                    table.add(
                            rank,
                            describe(entry.getKey()),
                            Text.count(waits.count),
                            Text.time(waits.ownNs),
                            Text.time(waits.longestNs),
                            waits.siteOfLongest);
                }));
        return table;
    }

    private static String describe(Place place) {
        return place.call()
                + (place.target() < 0 ? "" : "(" + place.target() + ")")
                + (place.subject().isEmpty() ? "" : " on " + place.subject());
    }

    private static Table matrix(SortedMap<Integer, RankProfile> profiles, int ranks) {
        List<Object> headings = new ArrayList<>(List.of("origin"));
        IntStream.range(0, ranks).forEach(headings::add);
        Table table = new Table("r".repeat(ranks + 1), headings.toArray());
        profiles.forEach((origin, profile) -> {
            List<Object> cells = new ArrayList<>(List.of(origin));
            for (int target = 0; target < ranks; target++) {
                Long bytes = profile.bytesByTarget.get(target);
                cells.add(bytes == null ? "-" : Text.bytes(bytes));
            }
            table.add(cells.toArray());
        });
        return table;
    }

    private static Table heaviestTargets(SortedMap<Integer, RankProfile> profiles) {
        Table table = new Table("rrl", "origin", "targets", "the heaviest");
        profiles.forEach((origin, profile) -> table.add(
                origin,
                profile.bytesByTarget.size(),
                profile.bytesByTarget.entrySet().stream()
                        .sorted(Map.Entry.<Integer, Long>comparingByValue().reversed())
                        .limit(SHOWN_PER_RANK)
                        .map(entry -> Text.bytes(entry.getValue()) + " at " + entry.getKey())
                        .collect(Collectors.joining(", "))));
        return table;
    }
}
