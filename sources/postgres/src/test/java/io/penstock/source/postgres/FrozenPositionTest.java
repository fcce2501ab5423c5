package io.penstock.source.postgres;

import io.penstock.jdbc.option.Selection;
import io.penstock.jdbc.state.Coverage;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Inventory;
import io.penstock.jdbc.state.TableState;
import io.penstock.source.postgres.log.Bookmark;
import io.penstock.source.postgres.log.Cut;
import io.penstock.source.postgres.server.Lsn;
import io.penstock.source.postgres.server.Timeline;
import io.penstock.source.postgres.table.ColumnDefinition;
import io.penstock.source.postgres.table.ColumnType;
import io.penstock.source.postgres.table.Family;
import io.penstock.source.postgres.table.TableDefinition;
import io.penstock.source.postgres.table.TypeId;
import io.penstock.spi.type.TableName;
import io.penstock.testkit.Frozen;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FrozenPositionTest {
    @Test
    void whatEachReleaseSavedIsRestored() {
        TableName name = new TableName("public", "t");
        ColumnDefinition column = new ColumnDefinition(
                1, "id", new TypeId(1231, 589_830), new ColumnType(Family.NUMERIC, 9, 2, 1), true, "5f3a");
        TableDefinition definition = new TableDefinition(
                16_400, name, List.of(column), List.of(1), 3, true, Map.of(16_401L, 16_402L), 16_403, 0);
        Coverage<Cut> coverage = Coverage.whole(new Cut(20, List.of(10L, 14L), new Lsn(300)));
        Frozen.assertRestores(
                new DatabasePosition<>(
                        PostgresSourceFactory.FORMAT,
                        new Bookmark(new Timeline(4), new Lsn(100), 2, new Lsn(200), null, null),
                        Inventory.of(
                                new Selection(List.of("public.*"), List.of()),
                                List.of(TableState.<TableDefinition, Cut>loaded(name, definition)
                                        .at(TableState.Stage.LOADED, coverage)))),
                PostgresSourceFactory.FORMAT::read);
    }
}
