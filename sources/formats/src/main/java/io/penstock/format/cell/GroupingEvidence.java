package io.penstock.format.cell;

import java.util.regex.Pattern;

/**
 * Tells whether the whole numbers of a column are quantities with groups of thousands. Lists of ids, telephone numbers and IP addresses also come in
 * groups of three digits, so some value must have a form that those do not.
 */
final class GroupingEvidence {
    private static final Pattern IP_ADDRESS = Pattern.compile("[12]?\\d?\\d(\\.[12]\\d\\d){3}");

    /** Neither {@code 1,234} nor {@code 250,000} is a list of like ids. */
    private static final Pattern LIST_OF_IDS = Pattern.compile("[1-9]\\d\\d(,[1-9]\\d\\d)+");

    /** Too short for a telephone number, and too uneven for a list. */
    private static final Pattern SHORT = Pattern.compile("\\d\\d?\\D\\d{3}|\\d(\\D\\d{3}){2}");

    /** Only a grouped one counts, since a bare -1 may stand for a code that is unknown. */
    private boolean hasNegative;

    private boolean allLists = true;
    private boolean allAddresses = true;
    private boolean hasShortGrouped;

    /** A number such as {@code 2.000} gets here with no point, once its file has settled that. */
    private boolean hasBareThousands;

    private int fewestDigits = Integer.MAX_VALUE;
    private int mostDigits;

    void addUngrouped(ParsedNumber number) {
        allAddresses = false;
        hasBareThousands |= number.digits > 3 && number.digits <= 6;
        add(number.digits);
    }

    void addGrouped(String text) {
        allLists = allLists && LIST_OF_IDS.matcher(text).matches();
        allAddresses = allAddresses && IP_ADDRESS.matcher(text).matches();
        hasShortGrouped = hasShortGrouped || SHORT.matcher(text).matches();
        hasNegative |= text.startsWith("-");
        add((int) text.chars().filter(ParsedNumber::isDigit).count());
    }

    private void add(int digits) {
        fewestDigits = Math.min(fewestDigits, digits);
        mostDigits = Math.max(mostDigits, digits);
    }

    /** Whether they can only be quantities, if this stands between their groups. */
    boolean showsQuantities(char separator) {
        boolean lengthsVary = fewestDigits < mostDigits;
        return hasNegative
                || switch (separator) {
                    case ',' -> !allLists;
                    case ' ' -> lengthsVary && hasShortGrouped;
                    case '.' -> lengthsVary && !allAddresses && (hasShortGrouped || hasBareThousands);
                    default -> true;
                };
    }
}
