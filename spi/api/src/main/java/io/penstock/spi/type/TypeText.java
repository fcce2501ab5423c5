package io.penstock.spi.type;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a type as {@link DataType#toString} writes it. */
final class TypeText {
    private static final Pattern FORM = Pattern.compile("(\\w+)(?:\\((\\d{1,4})(?:,([^()]+))?\\)|<(.+)>)?");

    private static final int MICROSECONDS = 6;
    private static final int MOST_DEPTH = 100;

    private TypeText() {}

    static DataType parse(String text) {
        return parse(text, 0);
    }

    private static DataType parse(String text, int depth) {
        if (depth > MOST_DEPTH) {
            throw new IllegalArgumentException("The type nests deeper than the limit of " + MOST_DEPTH);
        }
        Matcher form = FORM.matcher(text.replace(" ", ""));
        if (!form.matches()) {
            throw unknown(text);
        }
        String name = form.group(1).toLowerCase(Locale.ROOT);
        try {
            if (form.group(4) != null) {
                return nested(name, form.group(4), depth + 1);
            }
            return form.group(2) == null ? plain(name) : sized(name, Integer.parseInt(form.group(2)), form.group(3));
        } catch (NumberFormatException | DateTimeException e) {
            throw unknown(text);
        }
    }

    private static DataType nested(String name, String parts, int depth) {
        if (name.equals("array")) {
            return DataType.array(parse(parts, depth));
        }
        int comma = endOfKey(parts);
        if (!name.equals("map") || comma < 0) {
            throw unknown(name + "<" + parts + ">");
        }
        return DataType.map(parse(parts.substring(0, comma), depth), parse(parts.substring(comma + 1), depth));
    }

    /** The first comma that is in no brackets, or -1. */
    private static int endOfKey(String parts) {
        int open = 0;
        for (int i = 0; i < parts.length(); i++) {
            char next = parts.charAt(i);
            if (next == ',' && open == 0) {
                return i;
            }
            open += next == '(' || next == '<' ? 1 : next == ')' || next == '>' ? -1 : 0;
        }
        return -1;
    }

    private static DataType sized(String name, int precision, @Nullable String second) {
        return switch (name) {
            case "decimal" -> DataType.decimal(precision, second == null ? 0 : Integer.parseInt(second));
            case "instant" -> DataType.instant(precision, second == null ? ZoneOffset.UTC : ZoneId.of(second));
            case "timestamp", "time" -> {
                if (second != null) {
                    throw new IllegalArgumentException("Only an instant has a zone");
                }
                yield name.equals("time") ? DataType.time(precision) : DataType.timestamp(precision);
            }
            default -> throw unknown(name + "(" + precision + ")");
        };
    }

    private static DataType plain(String name) {
        return switch (name) {
            case "time", "timestamp", "instant" -> sized(name, MICROSECONDS, null);
            case "string" -> DataType.TEXT;
            case "bool" -> DataType.BOOLEAN;
            case "vector" -> DataType.VECTOR;
            default ->
                Arrays.stream(DataType.Kind.values())
                        .filter(kind -> kind != DataType.Kind.ARRAY && kind != DataType.Kind.MAP)
                        .map(DataType::plain)
                        .filter(type -> type.toString().equals(name))
                        .findFirst()
                        .orElseThrow(() -> unknown(name));
        };
    }

    private static IllegalArgumentException unknown(String text) {
        return new IllegalArgumentException("There is no type " + text);
    }
}
