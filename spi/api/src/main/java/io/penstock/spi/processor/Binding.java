package io.penstock.spi.processor;

import io.penstock.spi.event.Change;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.function.UnaryOperator;

/** A processor, bound to one version of one table. */
public final class Binding {
    private final TableSchema output;
    private final UnaryOperator<List<Change>> function;

    private Binding(TableSchema output, UnaryOperator<List<Change>> function) {
        this.output = output;
        this.function = function;
    }

    /**
     * A binding that turns each batch of changes into any number of changes under the output schema. It must keep the
     * order of the changes to any one row, and leave an absent cell absent.
     */
    public static Binding of(TableSchema output, UnaryOperator<List<Change>> function) {
        return new Binding(output, function);
    }

    /** A binding that rewrites each row by itself, before and after images alike. */
    public static Binding ofRows(TableSchema output, UnaryOperator<Row> mapper) {
        return of(
                output,
                changes ->
                        changes.stream().map(change -> change.mapRows(mapper)).toList());
    }

    public TableSchema output() {
        return output;
    }

    public List<Change> process(List<Change> changes) {
        return function.apply(changes);
    }
}
