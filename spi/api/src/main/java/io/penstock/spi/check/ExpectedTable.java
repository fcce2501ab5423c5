package io.penstock.spi.check;

import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.type.TableSchema;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A table that a source expects to send, for the processors and targets to be checked against. */
public final class ExpectedTable {
    private final TableSchema schema;
    private final SnapshotBoundary.@Nullable Scope load;
    private final boolean settled;

    private ExpectedTable(TableSchema schema, SnapshotBoundary.@Nullable Scope load, boolean settled) {
        this.schema = schema;
        this.load = load;
        this.settled = settled;
    }

    /** A table whose next events are changes under this schema. */
    public static ExpectedTable of(TableSchema schema) {
        return new ExpectedTable(schema, null, true);
    }

    /** Says that a load of the table will start first. */
    public ExpectedTable loading(SnapshotBoundary.Scope scope) {
        return new ExpectedTable(schema, scope, settled);
    }

    /** Says that a schema change or a replacement is on its way, so that the targets need not fit the schema yet. */
    public ExpectedTable unsettled() {
        return new ExpectedTable(schema, load, false);
    }

    public TableSchema schema() {
        return schema;
    }

    public Optional<SnapshotBoundary.Scope> load() {
        return Optional.ofNullable(load);
    }

    public boolean isSettled() {
        return settled;
    }
}
