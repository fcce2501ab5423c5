package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.GroupedNumber;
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
        WHOLE,
        /** Such as 1.234. */
        AMBIGUOUS,
        /** Such as 2.000, which no program prints as a fraction beside whole numbers that have none. */
        AMBIGUOUS_ENDING_IN_ZERO,
        DECIMAL_POINT,
        DECIMAL_COMMA,
        TEXT
    }

    private static final int MOST_RECORDS = 100_000;
    private static final int LEAST_RECORDS = 1000;
    private static final long MOST_CHARACTERS = 64_000_000;
    private static final int LONGEST_NUMBER = 100;
    private static final Pattern WHOLE = Pattern.compile("[-+]?\\d+");
    private static final Pattern GROUPS = Pattern.compile("[-+]?[1-9]\\d{0,2}((,\\d{3})+|(\\.\\d{3})+)");
    private static final Pattern DECIMAL_POINT =
            Pattern.compile("[-+]?(\\d*|\\d{1,3}(,\\d{3})+)\\.\\d+([eE][-+]?\\d+)?");
    private static final Pattern DECIMAL_COMMA = Pattern.compile("[-+]?(\\d+|\\d{1,3}(\\.\\d{3})+),\\d+");

    private final Typing typing;
    private final Map<String, Set<Spelling>> spellings = new HashMap<>();
    private boolean impliesPoint = true;
    private boolean hasPoint;
    private boolean hasComma;
    private int records;

    SeparatorSurvey(Typing typing) {
        this.typing = typing;
    }

    boolean isEmpty() {
        return records == 0;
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
            Fields fields = typing.newFields();
            RecordScanner scanner = opener.open(input, fields);
            impliesPoint = scanner.impliesDecimalPoint();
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
            }
        } catch (IOException | PenstockException reportedInItsTurn) {
            // What was read up to there still counts.
        }
        hasPoint = anyNumberHas(Spelling.DECIMAL_POINT);
        hasComma = anyNumberHas(Spelling.DECIMAL_COMMA);
    }

    private static boolean next(RecordScanner scanner, RecordScanner.Sink sink) throws IOException {
        try {
            return scanner.next(sink);
        } catch (PenstockException badRecord) {
            return scanner.passOver();
        }
    }

    private void note(Set<Spelling> seen, Cell cell) {
        if (cell.isBlank() || typing.notation().isNull(cell)) {
            return;
        }
        String text = cell.length() > LONGEST_NUMBER ? "" : cell.text().strip();
        if (GroupedNumber.matches(cell, '.')) {
            seen.add(Spelling.AMBIGUOUS);
            seen.add(text.endsWith("0") ? Spelling.AMBIGUOUS_ENDING_IN_ZERO : Spelling.AMBIGUOUS);
        } else if (WHOLE.matcher(text).matches()) {
            seen.add(Spelling.WHOLE);
        } else if (!GROUPS.matcher(text).matches()) {
            seen.add(spellingOf(text));
        }
    }

    private static Spelling spellingOf(String text) {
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
        if (hasComma) {
            return !hasPoint && (looksGrouped || !impliesPoint) ? Verdict.THOUSANDS : Verdict.UNCLEAR;
        }
        return !looksGrouped && (hasPoint || (impliesPoint && !mustBeWhole)) ? Verdict.FRACTION : Verdict.UNCLEAR;
    }
}
