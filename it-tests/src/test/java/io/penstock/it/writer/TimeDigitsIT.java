package io.penstock.it.writer;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.clickhouse.ClickHousePlugin;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.StoredRow;
import io.penstock.spi.writer.StoredTable;
import io.penstock.spi.writer.TargetTables;
import io.penstock.testkit.TestContext;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A column of times gains digits while it holds one at the end of its range. */
class TimeDigitsIT extends WriterCase {
    static TableSchema timed(int digits) {
        return ITEMS.toBuilder()
                .columns(
                        List.of(Column.notNull("id", DataType.INT32), Column.notNull("at", DataType.timestamp(digits))))
                .build();
    }

    @Test
    void aTimeThatNineDigitsLeaveNoRoomForAsksForANewCopyAndStaysReadable() {
        try (Writing writing = writing()) {
            writing.snapshot(timed(0), Row.of(1L, LocalDateTime.of(9999, 12, 31, 0, 0)))
                    .barrier(SchemaChange.alter(timed(0), timed(6)));

            assertThat(Writing.failureOf(
                            PenstockException.Kind.EXTERNAL,
                            () -> writing.barrier(SchemaChange.alter(timed(6), timed(9)))))
                    .contains("cannot convert", "resync");
        }
        assertThat(lines("SELECT toString(at) FROM $.items FINAL")).containsExactly("9999-12-31 00:00:00.000000");
    }

    @Test
    void aTimeThatIsKeptAsTextStaysSoAndStillEqualsItsSource() {
        Row endless = Row.of(1L, LocalDateTime.MAX);
        try (Writing writing = writing()) {
            writing.snapshot(timed(0), endless).barrier(SchemaChange.alter(timed(0), timed(3)));
        }

        assertThat(lines("SELECT toTypeName(at), _original['at'] FROM $.items FINAL"))
                .containsExactly("DateTime64(3, 'UTC')|infinity");
        try (TargetTables tables = new ClickHousePlugin()
                .openTables(Writing.settings("url", server.url(), "database", database), new TestContext())
                .orElseThrow()) {
            StoredTable table = tables.table(timed(3));
            List<StoredRow> stored = new ArrayList<>();
            table.scan(stored::add);
            assertThat(stored).containsExactly(table.encode(endless));
        }
    }
}
