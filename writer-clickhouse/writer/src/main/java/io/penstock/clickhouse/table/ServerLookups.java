package io.penstock.clickhouse.table;

import io.penstock.clickhouse.sql.ColumnType;
import io.penstock.clickhouse.sql.TableId;
import java.util.Set;

/** What the planning of a change of columns needs to ask the server. */
public interface ServerLookups {
    /** A type that a user wrote, under the name that the server gives it: {@code Decimal64(2)} as {@code Decimal(18, 2)}. */
    ColumnType spell(ColumnType type);

    /** Whether it has the setting that {@link DottedArrays} needs. */
    boolean separatesDottedArrays();

    /** The columns for which some row has an entry in {@link OriginalValues}. It reads that whole column. */
    Set<String> preservedColumns(TargetTable table);

    /** Whether all that is stored in a column is within the range of another type. It reads the column only if that is a {@link FineTimes fine time}. */
    boolean fits(TableId table, TargetColumn column, ColumnType type);
}
