package io.penstock.format.cell;

import java.text.Normalizer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Numbers as typesetters and accountants write them: with full-width digits, a true minus sign, a minus at the end, or brackets. */
final class TypesetNumbers {
    private static final int LONGEST = 200;
    private static final Pattern NEGATIVE = Pattern.compile("\\((\\d[\\d.,' ]*)\\)|(\\d[\\d.,' ]*)-");
    private static final Pattern TYPESET =
            Pattern.compile("[-\\u2212\\uff0d]?[\\d\\uff10-\\uff19.,\\uff0e\\uff0c' \\u00a0\\u202f]+");
    private static final Pattern LABEL = Pattern.compile("\\(\\d+\\)|\\d+-");

    private TypesetNumbers() {}

    /** The number in ASCII, with any minus in front. It is the same cell if that is no such number, or has a point that is in doubt. */
    static Cell plain(Cell cell) {
        if (cell.length() < 2
                || cell.length() > LONGEST
                || !mayDiffer(cell.byteAt(0), cell.byteAt(cell.length() - 1))) {
            return cell;
        }
        String text = cell.text();
        Matcher negative = NEGATIVE.matcher(text);
        if (negative.matches()) {
            text = "-" + negative.group(negative.group(1) == null ? 2 : 1);
        } else if (TYPESET.matcher(text).matches()) {
            text = Normalizer.normalize(text, Normalizer.Form.NFKC).replace('\u2212', '-');
        } else {
            return cell;
        }
        Cell plain = Cell.of(text, cell.token);
        return GroupedNumber.matches(plain, '.') ? cell : plain;
    }

    private static boolean mayDiffer(byte first, byte last) {
        return first < 0 || last < 0 || last == ')' || last == '-';
    }

    /** Whether it could as well number a note, or be an open range. */
    static boolean mayBeLabel(Cell cell) {
        return LABEL.matcher(cell.text()).matches();
    }
}
