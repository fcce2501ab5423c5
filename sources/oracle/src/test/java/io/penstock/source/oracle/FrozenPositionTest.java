package io.penstock.source.oracle;

import io.penstock.jdbc.option.Selection;
import io.penstock.jdbc.state.Coverage;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.Inventory;
import io.penstock.jdbc.state.Range;
import io.penstock.jdbc.state.TableState;
import io.penstock.source.oracle.log.Bookmark;
import io.penstock.source.oracle.table.ColumnDefinition;
import io.penstock.source.oracle.table.Family;
import io.penstock.source.oracle.table.TableDefinition;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.type.TableName;
import io.penstock.testkit.Frozen;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FrozenPositionTest {
    @Test
    void whatEachReleaseSavedIsRestored() {
        TableName name = new TableName("SHOP", "T");
        TableDefinition definition = new TableDefinition(
                name,
                List.of(
                        new ColumnDefinition("ID", Family.NUMBER, 9, 2, false, false),
                        new ColumnDefinition("V", Family.CLOB, 0, 0, true, true)),
                List.of("ID"),
                "PK",
                List.of("HIDDEN"),
                true);
        Coverage<Long> coverage = Coverage.<Long>splitBy(List.of("ID"))
                .with(new Range(List.of("1"), List.of("7")), 1100L)
                .withTorn(true);
        Frozen.assertRestores(
                new DatabasePosition<>(
                        OracleSourceFactory.FORMAT,
                        new Bookmark("1/2/PDB1", 1000, 1200, List.of("0a00"), Map.of("0b00 SHOP.T", 3L)),
                        Inventory.of(
                                new Selection(List.of("SHOP.*"), List.of("SHOP.TMP")),
                                List.of(new TableState<>(
                                        name,
                                        TableState.Stage.COPYING,
                                        definition,
                                        SnapshotBoundary.Scope.REPLACEMENT,
                                        true,
                                        coverage)))),
                OracleSourceFactory.FORMAT::read);
    }
}
