package dev.transom.tools.observe.check;

import dev.transom.tools.observe.Text;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** The conflicts found so far. Those between the same two lines of the program are one finding. */
final class Conflicts {
    private static final int MAX_SHOWN = 20;

    private record Sites(String one, String other) {
        static Sites of(Statement a, Statement b) {
            return a.site().compareTo(b.site()) <= 0 ? new Sites(a.site(), b.site()) : new Sites(b.site(), a.site());
        }
    }

    private static final class Finding {
        final String first;
        long count;

        Finding(String first) {
            this.first = first;
        }
    }

    /** How many transfers have been replayed. */
    long checked;

    private final Map<Sites, Finding> findings = new LinkedHashMap<>();

    void add(Access earlier, Access later, long start, long end) {
        findings.computeIfAbsent(
                        Sites.of(earlier.statement, later.statement),
                        _ -> new Finding(describe(earlier, later, start, end)))
                .count++;
    }

    int size() {
        return findings.size();
    }

    void print(PrintStream out) {
        findings.values().stream().limit(MAX_SHOWN).forEach(finding -> {
            out.print(finding.first);
            if (finding.count > 1) {
                out.println("  and " + Text.count(finding.count - 1) + " more between these two lines");
            }
        });
        if (findings.size() > MAX_SHOWN) {
            out.println("and " + (findings.size() - MAX_SHOWN) + " more conflicts between other lines");
        }
    }

    private static String describe(Access earlier, Access later, long start, long end) {
        return String.format(
                Locale.ROOT,
                "conflict: bytes [%d, %d) of %s on rank %d%n%s%n%s%n",
                start,
                end,
                Text.printable(later.statement.subjectName()),
                later.lane.target,
                describe(earlier),
                describe(later));
    }

    private static String describe(Access access) {
        return "  rank " + access.lane.origin + ": " + access.statement.method() + " at "
                + Text.printable(access.statement.site());
    }
}
