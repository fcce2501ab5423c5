package io.penstock.source.mysql.server;

import com.mysql.cj.exceptions.CJException;
import com.mysql.cj.jdbc.exceptions.SQLExceptionsMapping;
import com.mysql.cj.protocol.Resultset;
import com.mysql.cj.protocol.ResultsetRows;
import com.mysql.cj.result.Row;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The rows of a large result, for one thread. They are taken from under JDBC, which locks the connection for every cell. */
public final class StreamedRows {
    private final ResultSet result;
    private final ResultsetRows rows;
    private final int columns;

    StreamedRows(ResultSet result) throws SQLException {
        this.result = result;
        rows = result.unwrap(Resultset.class).getRows();
        columns = result.getMetaData().getColumnCount();
    }

    /** The bytes of each cell of the next row. After the last row it closes the result, and returns null. */
    public @Nullable Object @Nullable [] next() throws SQLException {
        try {
            Row row = rows.next();
            if (row == null) {
                result.close();
                return null;
            }
            @Nullable Object[] cells = new Object[columns];
            for (int i = 0; i < columns; i++) {
                cells[i] = row.getBytes(i);
            }
            return cells;
        } catch (CJException e) {
            throw SQLExceptionsMapping.translateException(e);
        }
    }
}
