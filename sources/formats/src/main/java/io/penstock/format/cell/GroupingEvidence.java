package io.penstock.format.cell;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Tells whether the whole numbers of a column are quantities with groups of thousands. Lists of ids, telephone numbers and IP addresses also come in
 * groups of three digits, so some value must have a form that those do not.
 */
final class GroupingEvidence {
    private static final Pattern IP_ADDRESS = Pattern.compile("[12]?\\d?\\d(\\.[12]\\d\\d){3}");

    private static final Pattern LIST = Pattern.compile("[1-9]\\d{0,2}(,[1-9]\\d{0,2})+");

    /** Too short for a telephone number, and too uneven for a list. */
    private static final Pattern SHORT = Pattern.compile("\\d\\d?\\D\\d{3}|\\d(\\D\\d{3}){2}");

    /** Only a grouped one counts, since a bare -1 may stand for a code that is unknown. */
    private boolean hasNegative;

    private boolean allLists = true;
    private boolean allAddresses = true;
    private boolean hasShortGrouped;
    private boolean hasSettledPoint;

    private int fewestDigits = Integer.MAX_VALUE;
    private int mostDigits;

    void addUngrouped(ParsedNumber number) {
        allAddresses = false;
        add(number.digits);
    }

    /** The file has shown that a number such as {@code 2.000} is whole. */
    void addSettledPoint() {
        hasSettledPoint = true;
    }

    void addGrouped(String text) {
        allLists = allLists && mayBeIds(text);
        allAddresses = allAddresses && IP_ADDRESS.matcher(text).matches();
        hasShortGrouped = hasShortGrouped || SHORT.matcher(text).matches();
        hasNegative |= text.startsWith("-");
        add((int) text.chars().filter(ParsedNumber::isDigit).count());
    }

    /** Ids are alike in size: all have one digit or all have three, or each is a little above the last. Those of {@code 1,234} and {@code 19,99} are not. */
    private static boolean mayBeIds(String text) {
        if (!LIST.matcher(text).matches()) {
            return false;
        }
        int[] ids =
                Arrays.stream(text.split(",", -1)).mapToInt(Integer::parseInt).toArray();
        return Arrays.stream(ids).allMatch(id -> id < 10)
                || Arrays.stream(ids).allMatch(id -> id >= 100)
                || IntStream.range(1, ids.length).allMatch(i -> ids[i] > ids[i - 1] && ids[i] <= 2 * ids[i - 1]);
    }

    private void add(int digits) {
        fewestDigits = Math.min(fewestDigits, digits);
        mostDigits = Math.max(mostDigits, digits);
    }

    boolean mayAllBeLists() {
        return allLists;
    }

    /** Whether they can only be quantities, if this stands between their groups. */
    boolean showsQuantities(char separator) {
        boolean lengthsVary = fewestDigits < mostDigits;
        return hasNegative
                || switch (separator) {
                    case ',' -> !allLists;
                    case ' ' -> lengthsVary && hasShortGrouped;
                    case '.' -> lengthsVary && !allAddresses && (hasShortGrouped || hasSettledPoint);
                    default -> true;
                };
    }
}
