package io.penstock.records;

import io.penstock.spi.format.InputColumn;
import io.penstock.spi.format.InputTable;
import io.penstock.spi.state.StateInput;
import io.penstock.spi.state.StateOutput;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableSchema;
import java.util.ArrayList;
import java.util.List;

/** A table as part of a position. Only the columns in use are saved. The others are the target's to tell. */
public final class SavedTable {
    private SavedTable() {}

    public static void write(InputTable table, StateOutput out) {
        out.schema(table.schema());
        table.used()
                .forEach(column ->
                        out.text(column.basis().name()).value(column.fallback().orElse(null)));
    }

    public static InputTable read(StateInput in) {
        TableSchema schema = in.schema();
        List<InputColumn> columns = new ArrayList<>();
        for (Column column : schema.columns()) {
            columns.add(
                    InputColumn.of(column, InputColumn.Basis.valueOf(in.text())).withFallback(in.value()));
        }
        InputTable table = InputTable.named(schema.name()).withColumns(columns);
        return schema.isChanging() ? table.changingBy(schema.key()) : table;
    }
}
