package io.penstock.spi.source;

import io.penstock.spi.type.TableName;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.ToLongFunction;

/** Sizes each table once for each copy of it, for a {@link Meter} whose estimates cost a query. */
public final class RowEstimates {
    private final Map<TableName, Load> loads = new HashMap<>();

    /** The loads of the tables that are still to be copied. It estimates those that the last call did not name, and forgets any other. */
    public Map<TableName, Load> of(Set<TableName> tables, ToLongFunction<TableName> estimate) {
        loads.keySet().retainAll(tables);
        tables.forEach(table -> loads.computeIfAbsent(table, name -> Load.ofRows(estimate.applyAsLong(name))));
        return Map.copyOf(loads);
    }
}
