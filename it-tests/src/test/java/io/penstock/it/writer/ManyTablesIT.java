package io.penstock.it.writer;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.FaultProxy;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flushes of more tables than are opened, and given a session, one by one. */
class ManyTablesIT extends WriterCase {
    private static final List<TableSchema> TABLES = IntStream.range(0, 15)
            .mapToObj(number ->
                    ITEMS.toBuilder().name(new TableName("shop", "t" + number)).build())
            .toList();

    private static final TableSchema LAST = TABLES.get(TABLES.size() - 1);

    private static Writing writeToEach(Writing writing, Change... changes) {
        TABLES.forEach(table -> writing.write(table, changes));
        return writing;
    }

    private void assertEachHolds(String modifier, String... rows) {
        assertThat(TABLES)
                .allSatisfy(table ->
                        assertThat(items(table.name().name() + modifier)).containsExactly(rows));
    }

    @Test
    void aFlushOpensOneSessionForAllItsTables() throws IOException {
        try (FaultProxy proxy = new FaultProxy(server.port());
                Writing writing = new Writing(proxy.url(), database, 1)) {
            writeToEach(writing, insert(1, "a", 1)).flush();

            assertThat(proxy.requestsWith("session_id=")).hasSize(1 + TABLES.size());
        }
        assertEachHolds(" FINAL", "1|a|1");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3})
    void insertsThatStallInASharedSessionCannotLandLate(int lanes) throws IOException {
        try (FaultProxy proxy = new FaultProxy(server.port());
                Writing writing = new Writing(proxy.url(), database, lanes, "engine", "MergeTree")) {
            proxy.arm(FaultProxy.Fault.STALL, "t3%60");
            proxy.arm(FaultProxy.Fault.STALL, "t9%60");
            writeToEach(writing, insert(1, "a", 1), insert(2, "b", 2)).flush();

            assertThat(proxy.releaseStalled()).hasSize(2).noneMatch(answer -> answer.startsWith("HTTP/1.1 200"));
        }
        assertEachHolds("", "1|a|1", "2|b|2");
    }

    @Test
    void aRestartReadsTheTablesTogetherAndStillCountsAboveEachOnesVersions() throws IOException {
        try (FaultProxy proxy = new FaultProxy(server.port());
                Writing writing = new Writing(proxy.url(), database, 1)) {
            writeToEach(writing, insert(1, "a", 1)).flush();
            execute("INSERT INTO $.t13 VALUES (1, 'by hand', 0, 5000, 0)");
            int before = proxy.requestsWith("system.columns").size();

            writeToEach(writing.restart(), Change.update(key(1), item(1, "b", 2)))
                    .flush();

            assertThat(proxy.requestsWith("system.columns").size() - before).isLessThan(TABLES.size());
        }
        assertEachHolds(" FINAL", "1|b|2");
    }

    @Test
    void aTableThatWasReadAheadIsReadAgainAfterItsSchemaChanges() {
        TableSchema wider =
                LAST.toBuilder().column(Column.nullable("note", DataType.TEXT)).build();
        try (Writing writing = writing()) {
            writeToEach(writing, insert(1, "a", 1)).flush().restart();
            TABLES.subList(0, TABLES.size() - 1).forEach(table -> writing.write(table, insert(2, "b", 2)));

            // Applied with no crash, which would forget what was read ahead.
            writing.flush().send(SchemaChange.alter(LAST, wider)).flush();
            writing.land(wider, Change.insert(Row.of(2L, "b", 2L, "new")));
        }

        assertThat(lines("SELECT id, note FROM $.t14 FINAL ORDER BY id")).containsExactly("1|null", "2|new");
    }
}
