package io.penstock.clickhouse;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.penstock.clickhouse.commit.BarrierScript;
import io.penstock.clickhouse.encode.ColumnCodecs;
import io.penstock.clickhouse.payload.CommitPayload;
import io.penstock.clickhouse.payload.CommitToken;
import io.penstock.clickhouse.payload.DifferenceStep;
import io.penstock.clickhouse.payload.StatementStep;
import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.ServerLookups;
import io.penstock.clickhouse.table.TableDefinition;
import io.penstock.clickhouse.table.TableDesigner;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Source and target tables, for tests that have no server to describe them. */
public final class TestTables {
    public static final TableId ID = new TableId("db", "items");
    public static final ColumnCodecs CODECS = ColumnCodecs.exact(ZoneOffset.UTC, true);

    public static final TableSchema ITEMS = TableSchema.builder(new TableName("shop", "items"))
            .column(Column.notNull("id", DataType.INT32))
            .column(Column.nullable("name", DataType.TEXT))
            .column(Column.nullable("qty", DataType.INT32))
            .key(List.of("id"))
            .changing(true)
            .build();

    /** A recent server, which spells each type as it is given. */
    public static final ServerLookups SERVER = new ServerLookups() {
        @Override
        public ColumnType spell(ColumnType type) {
            return type;
        }

        @Override
        public Set<String> preservedColumns(TargetTable table) {
            return Set.of();
        }

        @Override
        public boolean fits(TableId table, TargetColumn column, ColumnType type) {
            return true;
        }

        @Override
        public boolean separatesDottedArrays() {
            return true;
        }
    };

    private TestTables() {}

    /** From pairs of key and value. */
    public static Settings settings(Object... pairs) {
        Map<String, Object> values = new HashMap<>();
        for (int i = 0; i < pairs.length; i += 2) {
            values.put((String) pairs[i], pairs[i + 1]);
        }
        return Settings.of(values);
    }

    /** The table that the writer would create, without its settings. */
    public static TargetTable tableFor(TableSchema schema, Object... settings) {
        TableDefinition designed = TableDesigner.define(schema, settings(settings));
        return table(new TableDefinition(designed.columns(), designed.engine(), designed.clauses(), Map.of()));
    }

    public static TargetTable table(TableDefinition definition) {
        return new TargetTable(ID, "old-uuid", definition, Optional.empty(), List.of(), false, 0);
    }

    public static TargetTable distributed(TargetTable table) {
        TargetTable.Sharding sharding = new TargetTable.Sharding("main", new TableId("db", "local"), "id", 2);
        return new TargetTable(ID, table.identity(), table.definition(), Optional.of(sharding), List.of(), true, 0);
    }

    public static TargetTable withView(TargetTable table) {
        return new TargetTable(
                ID,
                table.identity(),
                table.definition(),
                Optional.empty(),
                List.of(new TableId("db", "totals")),
                false,
                0);
    }

    /** Empties a script, and gives each stage as its statements between semicolons. */
    public static List<String> stagesOf(BarrierScript script) {
        return script.drain(CommitToken.series("checkpoint", 1)).stream()
                .map(commit -> CommitPayload.load(commit.content()).steps().stream()
                        .map(step -> plain(
                                step instanceof DifferenceStep difference ? difference.insert() : (StatementStep) step))
                        .collect(joining("; ")))
                .toList();
    }

    /** A statement without the quotes around its names, and without the database. */
    public static String plain(StatementStep statement) {
        return statement.sql().replace("`db`.", "").replace("`", "");
    }

    /** The message and remedy of the failure that an action must end in. */
    public static String failureOf(Runnable action) {
        PenstockException failure = catchThrowableOfType(PenstockException.class, action::run);
        assertThat(failure).as("the failure").isNotNull();
        return failure.getMessage() + " " + failure.remedy().orElse("");
    }
}
