package io.penstock.spi.event;

import io.penstock.spi.type.TableSchema;
import java.util.List;

/** Changes to one table under one version of its schema, in the order in which they were made. */
public final class ChangeBatch implements Event {
    private final TableSchema schema;
    private final List<Change> changes;

    private ChangeBatch(TableSchema schema, List<Change> changes) {
        this.schema = schema;
        this.changes = changes;
    }

    public static ChangeBatch of(TableSchema schema, List<Change> changes) {
        return new ChangeBatch(schema, List.copyOf(changes));
    }

    @Override
    public TableSchema schema() {
        return schema;
    }

    public List<Change> changes() {
        return changes;
    }

    @Override
    public String toString() {
        return schema.name() + " " + changes;
    }
}
