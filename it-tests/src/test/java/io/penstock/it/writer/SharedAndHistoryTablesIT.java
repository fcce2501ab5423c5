package io.penstock.it.writer;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.event.Change;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Tables that hold more than one source's live rows, which a change to that source must not harm. */
class SharedAndHistoryTablesIT extends WriterCase {
    private static final TableSchema PARTS =
            ITEMS.toBuilder().name(new TableName("shop", "parts")).build();
    private static final Object[] SHARED = {"tables", List.of(Writing.settings("from", "shop.*", "to", "items"))};

    private static TableSchema withQty(TableSchema schema, Column qty) {
        return schema.toBuilder()
                .columns(schema.columns().subList(0, 2))
                .column(qty)
                .build();
    }

    @Test
    void aNarrowerOrUnsignedSourceColumnLeavesHistoryAsItWas() {
        TableSchema narrow = withQty(ITEMS, Column.notNull("qty", DataType.INT16));
        TableSchema unsigned = withQty(ITEMS, Column.notNull("qty", DataType.UINT32));
        try (Writing writing = writing("mode", "append")) {
            writing.land(ITEMS, insert(1, "a", -100_000), insert(2, "b", null));
            writing.barrier(SchemaChange.alter(ITEMS, narrow)).barrier(SchemaChange.alter(narrow, unsigned));
            writing.land(unsigned, Change.insert(Row.of(3L, "c", 4_000_000_000L)));
        }

        assertThat(items("items")).containsExactly("1|a|-100000", "2|b|null", "3|c|4000000000");
    }

    @Test
    void aSourceThatHasWrittenNothingYetCannotDropAnothersColumn() {
        try (Writing writing = writing(SHARED)) {
            writing.land(ITEMS, insert(1, "a", 1));

            assertThat(externalError(() -> writing.barrier(SchemaChange.alter(
                            PARTS,
                            PARTS.toBuilder()
                                    .columns(PARTS.columns().subList(0, 2))
                                    .build()))))
                    .contains("other sources share");
        }
        assertThat(items("items")).containsExactly("1|a|1");
    }

    @Test
    void twoSnapshotsThatShareAKeyStop() {
        try (Writing writing = writing(SHARED)) {
            writing.snapshot(ITEMS, item(1, "a", 1));

            assertThat(dataError(() -> writing.snapshot(PARTS, item(1, "b", 2))))
                    .contains("both have the key (1)");
        }
        assertThat(items("items")).containsExactly("1|a|1");
    }

    @Test
    void aRenameThatIsMadeByHandAndThenIgnoredFeedsTheNewColumn() {
        TableSchema renamed = withQty(ITEMS, Column.nullable("amount", DataType.INT32));
        SchemaChange rename = SchemaChange.alter(ITEMS, renamed).withRenames(Map.of("qty", "amount"));
        Writing writing = writing(SHARED).snapshot(ITEMS, item(1, "a", 1)).snapshot(PARTS, item(2, "b", 2));
        assertThat(externalError(() -> writing.barrier(rename))).contains("by hand", "ignore");

        execute("ALTER TABLE $.items RENAME COLUMN qty TO amount");
        try (Writing ignoring = writing.restartedWith("on-schema-change", "ignore")) {
            ignoring.barrier(rename).land(renamed, insert(3, "c", 3));
        }

        assertThat(lines("SELECT id, amount FROM $.items FINAL ORDER BY id")).containsExactly("1|1", "2|2", "3|3");
    }

    @Test
    void versionsThatAnotherPipelineWroteMeanwhileAreOutranked() {
        try (Writing first = writing()) {
            first.snapshot(ITEMS, item(1, "a", 1));
            execute("INSERT INTO $.items VALUES (1, 'reloaded', 1, 500, 0)");
            first.restart().land(ITEMS, Change.update(key(1), item(1, "newest", 1)));
        }

        assertThat(items("items FINAL")).containsExactly("1|newest|1");
    }
}
