package io.penstock.source.mysql.stream;

import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.type.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Gathers changes into a batch for each table. A checkpoint holds all of them or none, so no order is lost by that. */
final class Batches {
    private final Map<TableSchema, List<Change>> tables = new LinkedHashMap<>();
    private int changes;

    void add(TableSchema table, Change change) {
        tables.computeIfAbsent(table, key -> new ArrayList<>()).add(change);
        changes++;
    }

    int changes() {
        return changes;
    }

    List<Event> toEvents() {
        return tables.entrySet().stream()
                .<Event>map(table -> ChangeBatch.of(table.getKey(), table.getValue()))
                .toList();
    }
}
