package dev.transom.tools.observe;

import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Rows of text in aligned columns. */
public final class Table {
    private final String alignments;
    private final int[] widths;
    private final List<List<String>> rows = new ArrayList<>();

    /** {@code alignments} has an 'l' or an 'r' for each column. */
    public Table(String alignments, Object... headings) {
        this.alignments = alignments;
        widths = new int[alignments.length()];
        add(headings);
    }

    /** Cells that are left out at the end stay empty. */
    public void add(Object... cells) {
        List<String> row =
                Arrays.stream(cells).map(String::valueOf).map(Text::printable).toList();
        for (int column = 0; column < row.size(); column++) {
            widths[column] = Math.max(widths[column], row.get(column).length());
        }
        rows.add(row);
    }

    public void print(PrintStream out) {
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < row.size(); column++) {
                String cell = row.get(column);
                String padding = " ".repeat(widths[column] - cell.length());
                line.append("  ").append(alignments.charAt(column) == 'l' ? cell + padding : padding + cell);
            }
            out.println(line.toString().stripTrailing());
        }
    }
}
