package io.penstock.spi.type;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A pattern of table names such as {@code shop.order_*}. A star stands for any run of characters, and all else for
 * itself, letter case included. A pattern with no dot also matches a table of that name in any namespace.
 */
public final class TablePattern {
    private final String text;
    private final Pattern regex;

    private TablePattern(String text) {
        this.text = text;
        List<String> parts =
                Arrays.stream(text.split("\\*+", -1)).map(Pattern::quote).toList();
        StringBuilder regex = new StringBuilder(parts.get(0));
        for (int i = 1; i < parts.size(); i++) {
            // The first place that a part fits is as good as any later one, so an atomic group tries no other.
            regex.append("(?>(.*?)").append(parts.get(i)).append(i == parts.size() - 1 ? "\\z)" : ")");
        }
        this.regex = Pattern.compile(regex.toString(), Pattern.DOTALL);
    }

    public static TablePattern of(String text) {
        if (text.isBlank()) {
            throw new IllegalArgumentException("a table pattern cannot be empty");
        }
        return new TablePattern(text);
    }

    public static List<TablePattern> ofAll(List<String> texts) {
        return texts.stream().map(TablePattern::of).toList();
    }

    public boolean matches(TableName table) {
        return wildcards(table).isPresent();
    }

    /** What each star stands for in the table's name; empty when the pattern does not match. */
    public Optional<List<String>> wildcards(TableName table) {
        Matcher matcher = regex.matcher(text.contains(".") ? table.toString() : table.name());
        if (!matcher.matches()) {
            return Optional.empty();
        }
        return Optional.of(IntStream.rangeClosed(1, matcher.groupCount())
                .mapToObj(matcher::group)
                .toList());
    }

    @Override
    public String toString() {
        return text;
    }
}
