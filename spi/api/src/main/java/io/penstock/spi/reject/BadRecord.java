package io.penstock.spi.reject;

import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.type.TableName;
import java.util.Set;

/** A record that is not there as a change, in a form that the plugin which found it can take up again. */
public final class BadRecord {
    private final TableName table;
    private final PenstockException reason;
    private final String text;
    private final SavedState content;
    private final Set<String> keys;

    private BadRecord(TableName table, PenstockException reason, String text, SavedState content, Set<String> keys) {
        this.table = table;
        this.reason = reason;
        this.text = text;
        this.content = content;
        this.keys = keys;
    }

    /**
     * A record of a source table.
     *
     * @param reason its place says where the record was read
     * @param text the record for people, as near to how it was written as can be
     * @param content all that the plugin needs to try it again, when the source may no longer have it
     */
    public static BadRecord of(TableName table, PenstockException reason, String text, SavedState content) {
        return new BadRecord(table, reason, text, content, Set.of());
    }

    /** Says which rows the record changes, as {@link RowKeys} names them. Only then can a later change to one be noticed. */
    public BadRecord withKeys(Set<String> keys) {
        return new BadRecord(table, reason, text, content, Set.copyOf(keys));
    }

    public TableName table() {
        return table;
    }

    public PenstockException reason() {
        return reason;
    }

    public String text() {
        return text;
    }

    public SavedState content() {
        return content;
    }

    public Set<String> keys() {
        return keys;
    }
}
