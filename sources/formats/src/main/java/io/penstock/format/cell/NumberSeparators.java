package io.penstock.format.cell;

import java.util.List;

/** What stands before a number's fraction, and between its groups of three digits. */
record NumberSeparators(char decimal, char thousands) {
    /** For each decimal separator, its usual partner comes first. */
    static final List<NumberSeparators> IN_USE = List.of(
            new NumberSeparators('.', ','),
            new NumberSeparators('.', ' '),
            new NumberSeparators('.', '\''),
            new NumberSeparators(',', '.'),
            new NumberSeparators(',', ' '),
            new NumberSeparators(',', '\''));

    /** The two characters, which {@link #parse} reads. */
    String toText() {
        return "" + decimal + thousands;
    }

    static NumberSeparators parse(String text) {
        return new NumberSeparators(text.charAt(0), text.charAt(1));
    }

    String example() {
        return "1" + thousands + "234" + decimal + "5";
    }
}
