package io.penstock.expression.function;

import io.penstock.expression.value.ExpressionException;
import java.time.Year;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.function.BiConsumer;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** The patterns of Striim's times. They are Joda-Time's, a few of whose letters mean something else to {@code java.time}. */
final class TimePatterns {
    /** A text in quotes, or a run of one letter. */
    private static final Pattern PIECE = Pattern.compile("(?:'[^']*+'?)++|(.)\\1*+", Pattern.DOTALL);

    /** A year of two digits is at most so long ago. */
    private static final int MOST_YEARS_AGO = 80;

    private TimePatterns() {}

    static DateTimeFormatter forWriting(String pattern) {
        return compile(pattern, TimePatterns::append);
    }

    /** It is strict, so that 30 February is an error and not the 28th. But an offset may be spelt in any way, as Z too. */
    static DateTimeFormatter forReading(String pattern) {
        return compile(pattern, (piece, format) -> {
            if (piece.matches("ZZ?")) {
                format.parseLenient().appendOffset("+HH", "Z").parseStrict();
            } else {
                append(piece, format);
            }
        });
    }

    private static DateTimeFormatter compile(String pattern, BiConsumer<String, DateTimeFormatterBuilder> appender) {
        List<String> pieces =
                PIECE.matcher(pattern).results().map(MatchResult::group).toList();
        DateTimeFormatterBuilder format = new DateTimeFormatterBuilder().parseCaseInsensitive();
        try {
            pieces.forEach(piece -> appender.accept(piece, format));
        } catch (IllegalArgumentException | IllegalStateException e) {
            throw new ExpressionException("the pattern of a time is malformed: " + e.getMessage());
        }
        if (pieces.stream().anyMatch(piece -> piece.matches("h+|K+"))) {
            format.parseDefaulting(ChronoField.AMPM_OF_DAY, 0);
        }
        return format.parseDefaulting(ChronoField.ERA, 1)
                .toFormatter(Locale.ENGLISH)
                .withResolverStyle(ResolverStyle.STRICT);
    }

    private static void append(String piece, DateTimeFormatterBuilder format) {
        switch (piece) {
            case "yy", "YY" ->
                format.appendValueReduced(
                        ChronoField.YEAR_OF_ERA, 2, 2, Year.now(ZoneOffset.UTC).getValue() - MOST_YEARS_AGO);
            case "ZZ" -> format.appendPattern("xxx");
            case "ZZZ" -> format.appendZoneId();
            default -> format.appendPattern(piece.startsWith("Y") ? piece.replace('Y', 'y') : piece);
        }
    }
}
