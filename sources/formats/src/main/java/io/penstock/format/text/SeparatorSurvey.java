package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.GroupedNumber;
import io.penstock.format.text.RecordScanner.Separator;
import io.penstock.spi.PenstockException;
import java.io.IOException;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** What the first records of an input show of how it writes numbers. */
final class SeparatorSurvey {
    /** What the point in a number such as {@code 2.000} means. */
    enum Verdict {
        FRACTION,
        THOUSANDS,
        UNCLEAR
    }

    private enum Spelling {
        /** Any but 0, which is often written bare among fractions. */
        WHOLE,
        /** Such as 1.234. */
        AMBIGUOUS,
        /** Such as 2.000, which no program prints as a fraction beside whole numbers that have none. */
        AMBIGUOUS_ENDING_IN_ZERO,
        /** Such as 1.234.567. */
        POINT_GROUPS,
        DECIMAL_POINT,
        DECIMAL_COMMA,
        TEXT
    }

    private static final int MOST_RECORDS = 100_000;
    private static final int LEAST_RECORDS = 1000;
    private static final long MOST_CHARACTERS = 64_000_000;
    private static final int LONGEST_NUMBER = 100;

    private static final Pattern POINT_GROUPS = Pattern.compile("[-+]?[1-9]\\d{0,2}(\\.\\d{3}){2,}");

    /** Commas before three digits, and what may be an IP address. */
    private static final Pattern NO_EVIDENCE =
            Pattern.compile("[-+]?[1-9]\\d{0,2}(,\\d{3})+|[12]?\\d?\\d(\\.[12]\\d\\d){3}");

    /** A leading zero, as in a time of day, or a month with its year. */
    private static final Pattern NO_QUANTITY = Pattern.compile("0\\d+[.,]\\d+|1[012]\\.(19|20)\\d\\d");

    private static final Pattern DECIMAL_POINT =
            Pattern.compile("[-+]?(\\d*|\\d{1,3}(,\\d{3})+)\\.\\d+([eE][-+]?\\d+)?");
    private static final Pattern DECIMAL_COMMA = Pattern.compile("[-+]?(\\d+|\\d{1,3}(\\.\\d{3})+),\\d+");

    private final FieldTyping typing;
    private final Map<String, Set<Spelling>> spellings = new HashMap<>();
    private Separator usual = Separator.POINT;
    private boolean hasPoint;
    private boolean hasComma;
    private boolean hasPointGroups;
    private int records;

    SeparatorSurvey(FieldTyping typing) {
        this.typing = typing;
    }

    /** Whether more records are worth reading. */
    boolean wantsMore() {
        return records < MOST_RECORDS && (records % LEAST_RECORDS != 0 || !isSettled());
    }

    private boolean isSettled() {
        return spellings.values().stream().anyMatch(seen -> seen.contains(Spelling.AMBIGUOUS))
                && spellings.values().stream()
                        .filter(seen -> seen.contains(Spelling.AMBIGUOUS))
                        .allMatch(seen -> seen.contains(Spelling.DECIMAL_POINT) || seen.contains(Spelling.TEXT));
    }

    /** Reads the records of a file or message, as far as they can be read. */
    void add(RecordScanner.Opener opener, TextInput input) {
        try {
            SeenFields fields = typing.newFields();
            RecordScanner scanner = opener.open(input, fields);
            RecordScanner.Sink sink = new RecordScanner.Sink() {
                @Override
                public void begin() {}

                @Override
                public void accept(int field, Cell cell) {
                    note(
                            spellings.computeIfAbsent(
                                    fields.names().get(field), name -> EnumSet.noneOf(Spelling.class)),
                            cell);
                }
            };
            while (wantsMore() && input.charactersRead() < MOST_CHARACTERS && next(scanner, sink)) {
                records++;
                usual = scanner.usualSeparator();
            }
        } catch (IOException | PenstockException reportedInItsTurn) {
            // What was read up to there still counts.
        }
        hasPoint = anyNumberHas(Spelling.DECIMAL_POINT);
        hasComma = anyNumberHas(Spelling.DECIMAL_COMMA);
        hasPointGroups = anyNumberHas(Spelling.POINT_GROUPS);
    }

    private static boolean next(RecordScanner scanner, RecordScanner.Sink sink) throws IOException {
        try {
            return scanner.next(sink);
        } catch (PenstockException badRecord) {
            return scanner.passOver();
        }
    }

    private void note(Set<Spelling> seen, Cell cell) {
        if (cell.isBlank()
                || typing.notation().isNull(cell)
                || typing.notation().mayBeMissing(cell)) {
            return;
        }
        String text = cell.length() > LONGEST_NUMBER ? "" : cell.text().strip();
        if (GroupedNumber.matches(cell, '.')) {
            seen.add(Spelling.AMBIGUOUS);
            seen.add(text.endsWith("0") ? Spelling.AMBIGUOUS_ENDING_IN_ZERO : Spelling.AMBIGUOUS);
        } else if (text.indexOf('.') < 0 && text.indexOf(',') < 0) {
            noteUnseparated(seen, text);
        } else if (!NO_EVIDENCE.matcher(text).matches()) {
            seen.add(spellingOf(text));
        }
    }

    /** Most cells are such, and each small file is surveyed whole, so they meet no pattern. */
    private static void noteUnseparated(Set<Spelling> seen, String text) {
        int first = text.startsWith("-") || text.startsWith("+") ? 1 : 0;
        int end = first;
        while (end < text.length() && text.charAt(end) >= '0' && text.charAt(end) <= '9') {
            end++;
        }
        if (end == first || end < text.length()) {
            seen.add(Spelling.TEXT);
        } else if (end > first + 1 || text.charAt(first) != '0') {
            seen.add(Spelling.WHOLE);
        }
    }

    private static Spelling spellingOf(String text) {
        if (POINT_GROUPS.matcher(text).matches()) {
            return Spelling.POINT_GROUPS;
        }
        if (NO_QUANTITY.matcher(text).matches()) {
            return Spelling.TEXT;
        }
        if (DECIMAL_POINT.matcher(text).matches()) {
            return Spelling.DECIMAL_POINT;
        }
        return DECIMAL_COMMA.matcher(text).matches() ? Spelling.DECIMAL_COMMA : Spelling.TEXT;
    }

    /** Beside text, 1,2 may be a list and 1.2 a version. */
    private boolean anyNumberHas(Spelling spelling) {
        return spellings.values().stream().anyMatch(seen -> seen.contains(spelling) && !seen.contains(Spelling.TEXT));
    }

    /**
     * Judges an ambiguous cell of a field.
     *
     * @param mustBeWhole whether the user gave its column a type of whole numbers
     */
    Verdict judge(String field, Cell cell, boolean mustBeWhole) {
        Set<Spelling> seen = spellings.getOrDefault(field, Set.of());
        if (seen.contains(Spelling.DECIMAL_POINT)) {
            return Verdict.FRACTION;
        }
        boolean looksGrouped = seen.contains(Spelling.WHOLE)
                && (seen.contains(Spelling.AMBIGUOUS_ENDING_IN_ZERO)
                        || cell.text().strip().endsWith("0"));
        if (hasComma && !hasPoint) {
            return looksGrouped || usual == Separator.COMMA ? Verdict.THOUSANDS : Verdict.UNCLEAR;
        }
        if (looksGrouped || mustBeWhole || hasPointGroups) {
            return Verdict.UNCLEAR;
        }
        return usual == Separator.POINT || (hasPoint && !hasComma) ? Verdict.FRACTION : Verdict.UNCLEAR;
    }
}
