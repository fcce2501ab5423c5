package io.penstock.format.delimited;

import io.penstock.format.cell.ValueNotation;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Some lines with content from the start of a file, which show whether the first of them is a header. */
record FirstLines(List<Line> lines) {
    private static final int MOST = 30;
    private static final int FEW = 6;
    private static final Pattern YEAR = Pattern.compile("(1[89]|2[01])\\d\\d");
    private static final Pattern DATE = Pattern.compile("\\d{4}-[01]\\d|[01]?\\d/\\d{4}|\\d{4}([-/.])\\d\\d?\\1\\d\\d?"
            + "|\\d\\d?([-/.])\\d\\d?\\2\\d{4}|\\d\\d?/\\d\\d?/\\d\\d");

    /**
     * A line in which the spaces, delimiters and line ends between quotes are masked.
     *
     * @param followsGap whether an empty row stands above it
     */
    record Line(int number, String text, boolean followsGap) {
        long count(char c) {
            long count = 0;
            for (int at = text.indexOf(c); at >= 0; at = text.indexOf(c, at + 1)) {
                count++;
            }
            return count;
        }

        List<Character> delimiters() {
            List<Character> found = DetectedCsvLayout.DELIMITERS
                    .chars()
                    .mapToObj(c -> (char) c)
                    .filter(c -> count(c) > 0)
                    .toList();
            // Beside another delimiter, a bar is part of a name.
            return found.size() > 1 ? found.stream().filter(c -> c != '|').toList() : found;
        }

        /** Whether a space follows each delimiter. */
        boolean isSpaced(char delimiter) {
            return count(delimiter) > 0 && split(delimiter).skip(1).allMatch(cell -> cell.startsWith(" "));
        }

        List<String> cells(char delimiter) {
            return split(delimiter)
                    .map(cell -> CsvHeader.withoutPadding(cell.replace("\"", "").strip()))
                    .toList();
        }

        /** The count of cells that are not blank. A spreadsheet pads a title with empty ones. */
        long width(char delimiter) {
            return cells(delimiter).stream().filter(cell -> !cell.isEmpty()).count();
        }

        private Stream<String> split(char delimiter) {
            // String.split compiles no pattern for one character, escaped or not.
            return Stream.of(text.split((Character.isLetterOrDigit(delimiter) ? "" : "\\") + delimiter, -1));
        }
    }

    /** The text begins after so many lines. */
    static FirstLines of(String head, int skipped, @Nullable Character quote, @Nullable Character delimiter) {
        List<Line> lines = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        String masked = " \n" + DetectedCsvLayout.DELIMITERS + (delimiter == null ? "" : delimiter);
        int number = skipped + 1;
        int start = number;
        boolean quoted = false;
        boolean gap = false;
        String unified = head.replace("\r\n", "\n").replace('\r', '\n');
        for (int i = 0; i < unified.length() && lines.size() < MOST; i++) {
            char c = unified.charAt(i);
            // A quote after a letter or digit opens nothing, as in 5" disk.
            boolean isQuote = quote != null
                    && c == quote
                    && (quoted || i == 0 || !Character.isLetterOrDigit(unified.charAt(i - 1)));
            quoted ^= isQuote;
            number += c == '\n' ? 1 : 0;
            if (c != '\n' || quoted) {
                text.append(isQuote ? '"' : (quoted && masked.indexOf(c) >= 0 ? '_' : c));
                continue;
            }
            boolean empty = text.chars().allMatch(each -> masked.indexOf(each) >= 0);
            if (!empty) {
                lines.add(new Line(start, text.toString(), gap));
            }
            gap = empty;
            text.setLength(0);
            start = number;
        }
        // An unfinished line may have been cut short, so it counts only while lines are few.
        if (lines.size() < FEW && !text.isEmpty()) {
            lines.add(new Line(start, text.toString(), gap));
        }
        return new FirstLines(lines);
    }

    Line first() {
        return lines.get(0);
    }

    FirstLines from(int index) {
        return new FirstLines(lines.subList(index, lines.size()));
    }

    /** Whether most later lines are as wide as the first, and have no value where that has no name, an index apart. */
    boolean fit(char delimiter) {
        List<String> names = first().cells(delimiter);
        return names.size() > 1
                && 2 * linesAsWide(delimiter).count() >= lines.size() - 1
                && IntStream.range(1, names.size())
                        .filter(column -> names.get(column).isEmpty())
                        .allMatch(column -> valuesOf(rows(delimiter), column).isEmpty());
    }

    /** Whether there are records, and the first line can only be their header. */
    boolean startWithNames(char delimiter) {
        return !rows(delimiter).isEmpty()
                && fit(delimiter)
                && (first().cells(delimiter).stream().allMatch(cell -> cell.isEmpty() || CsvHeader.looksLikeName(cell))
                        || startWithPeriods(delimiter));
    }

    /** Whether these lines are more like a header and records than like a title and notes. */
    boolean mayBeTable(char delimiter) {
        List<List<String>> rows = rows(delimiter);
        return first().width(delimiter) > 1
                && haveNameAboveData(delimiter)
                && (rows.size() > 1 || !CsvHeader.looksLikeName(rows.get(0).get(0)));
    }

    /** Whether some word of the first line stands above nothing but numbers or dates. */
    boolean haveNameAboveData(char delimiter) {
        List<String> names = first().cells(delimiter);
        List<List<String>> rows = rows(delimiter);
        return IntStream.range(0, names.size())
                .anyMatch(column -> CsvHeader.looksLikeName(names.get(column))
                        && !ValueNotation.isMissingWord(names.get(column))
                        && isAll(valuesOf(rows, column), value -> !CsvHeader.looksLikeName(value)));
    }

    /** Whether the first line names columns after years or dates, as in {@code country,2022,2023}, and cannot be a record. */
    boolean startWithPeriods(char delimiter) {
        List<String> names = first().cells(delimiter);
        if (names.stream().allMatch(CsvHeader::looksLikeName)) {
            return false;
        }
        List<List<String>> rows = rows(delimiter);
        List<Integer> years = new ArrayList<>();
        int dates = 0;
        for (int column = 0; column < names.size(); column++) {
            String name = names.get(column);
            if (name.isEmpty() || CsvHeader.looksLikeName(name)) {
                continue;
            }
            Predicate<String> isPeriod = (YEAR.matcher(name).matches() ? YEAR : DATE).asMatchPredicate();
            if (!isPeriod.test(name) || isAll(valuesOf(rows, column), isPeriod.or(CsvHeader::looksLikeName))) {
                return false;
            }
            if (YEAR.matcher(name).matches()) {
                years.add(Integer.parseInt(name));
            } else if (!valuesOf(rows, column).isEmpty()
                    && valuesOf(rows, column).stream().noneMatch(isPeriod)) {
                dates++;
            }
        }
        return dates > 0
                || (!rows.isEmpty() && (isSeries(years) || (!years.isEmpty() && haveNameAboveData(delimiter))));
    }

    /** Two quantities seldom differ by one, and more seldom still do three by equal steps. */
    private static boolean isSeries(List<Integer> years) {
        List<Integer> steps = IntStream.range(1, years.size())
                .mapToObj(i -> years.get(i) - years.get(i - 1))
                .distinct()
                .toList();
        return steps.size() == 1
                ? Math.abs(steps.get(0)) == 1 || (years.size() > 2 && steps.get(0) != 0)
                : years.size() > 3 && steps.stream().allMatch(step -> step > 0);
    }

    /** The later lines that are as wide as the first. */
    private Stream<Line> linesAsWide(char delimiter) {
        long count = first().count(delimiter);
        return lines.stream().skip(1).filter(line -> line.count(delimiter) == count);
    }

    private List<List<String>> rows(char delimiter) {
        return linesAsWide(delimiter).map(line -> line.cells(delimiter)).toList();
    }

    private static List<String> valuesOf(List<List<String>> rows, int column) {
        return rows.stream()
                .map(row -> row.get(column))
                .filter(value -> !value.isEmpty())
                .toList();
    }

    private static boolean isAll(List<String> values, Predicate<String> test) {
        return !values.isEmpty() && values.stream().allMatch(test);
    }
}
