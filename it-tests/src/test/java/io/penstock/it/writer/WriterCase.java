package io.penstock.it.writer;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.Arrays;
import java.util.List;

/** Gives each test a database of its own on the shared server, and a small table to write. */
abstract class WriterCase {
    /** A keyed table that changes. */
    static final TableSchema ITEMS = TableSchema.builder(new TableName("shop", "items"))
            .column(Column.notNull("id", DataType.INT32))
            .column(Column.nullable("name", DataType.TEXT))
            .column(Column.nullable("qty", DataType.INT32))
            .key(List.of("id"))
            .changing(true)
            .build();

    /** The same columns, as a file gives them. */
    static final TableSchema FILE =
            ITEMS.toBuilder().key(List.of()).changing(false).build();

    /** The same table, copied once. */
    static final TableSchema COPY = ITEMS.toBuilder().changing(false).build();

    static final String ITEM_COLUMNS = "id Int32, name Nullable(String), qty Nullable(Int32)";
    static final String WINDOW = " SETTINGS non_replicated_deduplication_window = 100";

    final ClickHouseServer server = ClickHouseServer.shared();
    final String database = server.newDatabase();

    static Row item(long id, String name, Integer qty) {
        return Row.of(id, name, qty == null ? null : (Object) qty.longValue());
    }

    static Change insert(long id, String name, Integer qty) {
        return Change.insert(item(id, name, qty));
    }

    /** A row of {@link #ITEMS} that has only its key. */
    static Row key(long id) {
        return Row.builder(ITEMS.columns().size()).set(0, id).build();
    }

    Writing writing(Object... settings) {
        return Writing.to(database, settings);
    }

    /** Runs statements in which {@code $} stands for the test's database. */
    void execute(String... statements) {
        Arrays.stream(statements).forEach(statement -> server.execute(statement.replace("$", database)));
    }

    List<String> lines(String query) {
        return server.lines(query.replace("$", database));
    }

    List<String> items(String from) {
        return lines("SELECT id, name, qty FROM $." + from + " ORDER BY ALL");
    }

    List<String> columnsOf(String table) {
        return lines("SELECT name || ' ' || type FROM system.columns WHERE database = '$' AND table = '" + table
                + "' ORDER BY position");
    }

    List<String> tables() {
        return lines(
                "SELECT name FROM system.tables WHERE database = '$' AND name != '_penstock_pipelines' ORDER BY name");
    }

    static String configError(Runnable action) {
        return Writing.failureOf(PenstockException.Kind.CONFIG, action);
    }

    static String dataError(Runnable action) {
        return Writing.failureOf(PenstockException.Kind.DATA, action);
    }

    static String externalError(Runnable action) {
        return Writing.failureOf(PenstockException.Kind.EXTERNAL, action);
    }
}
