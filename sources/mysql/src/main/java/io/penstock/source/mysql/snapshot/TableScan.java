package io.penstock.source.mysql.snapshot;

import static java.util.stream.Collectors.joining;

import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.server.Session;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.source.mysql.value.Decoder;
import io.penstock.source.mysql.value.RowDecoder;
import io.penstock.spi.event.Change;
import io.penstock.spi.type.TableSchema;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An open SELECT of all the rows of a table. */
final class TableScan {
    private static final int MOST_ROWS = 1024;
    private static final int MOST_BYTES = 1 << 20;

    private final RowDecoder decoder;
    private final @Nullable LogPosition position;
    private final ResultSet rows;
    private boolean exhausted;

    TableScan(Session session, RowDecoder decoder, @Nullable LogPosition position) throws SQLException {
        this.decoder = decoder;
        this.position = position;
        TableDefinition table = decoder.table();
        rows = session.stream(table.columns().stream()
                .map(column -> Decoder.selection(column.type(), Session.quote(column.name())))
                .collect(joining(", ", "SELECT ", " FROM " + Session.quote(table.name()))));
    }

    TableDefinition table() {
        return decoder.table();
    }

    TableSchema schema() {
        return decoder.schema();
    }

    /** The rows hold every change before this position and none after it. Null if the log is not followed. */
    @Nullable
    LogPosition position() {
        return position;
    }

    /** The next rows; none at the end. */
    List<Change> next() throws SQLException {
        int columns = table().columns().size();
        List<Change> changes = new ArrayList<>(MOST_ROWS);
        long bytes = 0;
        while (!exhausted && changes.size() < MOST_ROWS && bytes < MOST_BYTES) {
            if (rows.next()) {
                @Nullable Object[] cells = new Object[columns];
                for (int i = 0; i < columns; i++) {
                    byte[] text = rows.getBytes(i + 1);
                    cells[i] = text;
                    bytes += text == null ? 1 : text.length;
                }
                changes.add(Change.snapshot(decoder.fromText(cells)));
            } else {
                exhausted = true;
                rows.close();
            }
        }
        return changes;
    }
}
