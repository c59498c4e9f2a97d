package dev.transom.tools.observe;

import java.util.Locale;

/** Names and quantities, as reports show them. */
public final class Text {
    private static final int MAX_NAME_CHARS = 200;
    private static final String[] BYTE_UNITS = {"B", "kB", "MB", "GB", "TB"};
    private static final String[] TIME_UNITS = {"ns", "us", "ms", "s"};

    private Text() {}

    /** A user's name, cut to a length that every record can hold. */
    public static String shortened(String name) {
        if (name.length() <= MAX_NAME_CHARS) {
            return name;
        }
        boolean splitsPair = Character.isHighSurrogate(name.charAt(MAX_NAME_CHARS - 1));
        return name.substring(0, splitsPair ? MAX_NAME_CHARS - 1 : MAX_NAME_CHARS) + "...";
    }

    /** With escapes for the characters that would break a line or steer a terminal. */
    public static String printable(String text) {
        StringBuilder shown = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (Character.isISOControl(c)) {
                shown.append(String.format("\\u%04x", (int) c));
            } else {
                shown.append(c);
            }
        }
        return shown.toString();
    }

    public static String count(long count) {
        return String.format(Locale.ROOT, "%,d", count);
    }

    public static String count(long count, String one, String many) {
        return count(count) + " " + (count == 1 ? one : many);
    }

    public static String bytes(long bytes) {
        return scaled(bytes, BYTE_UNITS);
    }

    public static String time(long ns) {
        return scaled(ns, TIME_UNITS);
    }

    private static String scaled(long amount, String[] units) {
        double value = (double) amount;
        int unit = 0;
        for (; value >= 999.5 && unit < units.length - 1; unit++) {
            value /= 1000;
        }
        String format = unit == 0 || value >= 99.95 ? "%.0f %s" : value >= 9.995 ? "%.1f %s" : "%.2f %s";
        return String.format(Locale.ROOT, format, value, units[unit]);
    }
}
