package io.penstock.format.cell;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The order of the numbers in a date that ISO 8601 would spell otherwise. Saved state holds the names. */
enum DateOrder {
    DAY_FIRST("(?<day>\\d\\d?)(?<mark>[-/.])(?<month>\\d\\d?)\\k<mark>(?<year>\\d{4})"),
    MONTH_FIRST("(?<month>\\d\\d?)(?<mark>[-/.])(?<day>\\d\\d?)\\k<mark>(?<year>\\d{4})"),
    /** With points and no leading zeros, it would as likely be a version. */
    YEAR_FIRST("(?<year>\\d{4})(?<mark>[-/]|\\.(?=\\d\\d\\.\\d\\d))(?<month>\\d\\d?)\\k<mark>(?<day>\\d\\d?)");

    private static final int HALF_DAY = 12;

    private final Pattern form;

    DateOrder(String date) {
        this.form = Pattern.compile(
                date + "(?:(?<gap>,? |T)(?<hour>\\d\\d?)(?<rest>:.+?)(?:(?<pause>[ \\u202f]?)(?<half>[AaPp])[Mm])?)?");
    }

    /** The text as ISO 8601 spells it, or null unless it has this form. The date need not be a real one. */
    @Nullable
    String toIso(String text) {
        Matcher parts = form.matcher(text);
        if (!parts.matches()) {
            return null;
        }
        String date = parts.group("year") + "-" + padded(parts.group("month")) + "-" + padded(parts.group("day"));
        if (parts.group("hour") == null) {
            return date;
        }
        int hour = Integer.parseInt(parts.group("hour"));
        String half = parts.group("half");
        if (half != null) {
            if (hour < 1 || hour > HALF_DAY) {
                return null;
            }
            hour = hour % HALF_DAY + (half.equalsIgnoreCase("p") ? HALF_DAY : 0);
        }
        return date + " " + padded(String.valueOf(hour)) + parts.group("rest");
    }

    /** The value of {@code date-format} that reads a text of this form. */
    String patternFor(String text) {
        Matcher parts = form.matcher(text);
        if (!parts.matches()) {
            throw new IllegalArgumentException("The text has another form");
        }
        String date = switch (this) {
            case DAY_FIRST -> "d/M/yyyy";
            case MONTH_FIRST -> "M/d/yyyy";
            case YEAR_FIRST -> "yyyy/M/d";
        };

        return date.replace("/", parts.group("mark")) + (parts.group("hour") == null ? "" : clockPattern(parts));
    }

    private static String clockPattern(Matcher parts) {
        String afterSeconds = parts.group("rest")
                .replaceFirst("^:\\d+(:\\d+)?", "")
                .replaceFirst("(Z|[-+]\\d\\d:\\d\\d)$", "XXX")
                .replaceFirst("[-+]\\d{2,4}$", "X")
                .replaceFirst("UTC$", "'UTC'")
                .replaceAll("\\d", "S");
        return parts.group("gap").replace("T", "'T'")
                + (parts.group("half") == null
                        ? "H:mm[:ss]" + afterSeconds
                        : "h:mm[:ss]" + afterSeconds + parts.group("pause") + "a");
    }

    private static String padded(String digits) {
        return digits.length() == 1 ? "0" + digits : digits;
    }

    /** Such as "the day first". */
    String describe() {
        return "the " + name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
}
