package io.penstock.it.writer;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.clickhouse.sql.SqlText;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.Row;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.event.Truncate;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Commit;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import org.junit.jupiter.api.Test;

class HistoryIT extends WriterCase {
    private static final Instant LATER = Instant.now().plus(Duration.ofDays(1)).truncatedTo(ChronoUnit.SECONDS);

    private Writing recording() {
        return writing("history", "*_history");
    }

    private static Change in(String transaction, Change change) {
        return change.from(Origin.UNKNOWN.withTransaction(transaction).withTime(LATER), 0);
    }

    private List<String> versions(String columns) {
        return lines(
                "SELECT " + columns + ", _operation, _valid_to IS NULL FROM $.items_history ORDER BY id, _valid_from");
    }

    private List<String> asOf(Instant moment) {
        String time = SqlText.moment(moment);
        return items(
                "items_history WHERE _valid_from <= " + time + " AND (_valid_to IS NULL OR _valid_to > " + time + ")");
    }

    @Test
    void theTransactionsOfOneSecondAndFlushEachShowWhole() {
        try (Writing writing = recording()) {
            writing.snapshot(ITEMS, item(1, "a", 1), item(2, "b", 2));
            writing.write(
                    ITEMS,
                    in("x", Change.update(key(1), key(1).toBuilder().set(2, 10L).build())),
                    in("x", Change.update(key(1), key(1).toBuilder().set(1, "z").build())),
                    in("y", Change.delete(key(2))),
                    in("y", Change.update(key(1), key(3))));
            writing.flush(true).land(ITEMS, in("z", insert(2, "again", null)));
        }
        assertThat(versions("id, name, qty"))
                .containsExactly(
                        "1|a|1|SNAPSHOT|0",
                        "1|a|10|UPDATE|0",
                        "1|z|10|UPDATE|0",
                        "1|z|10|DELETE|0",
                        "2|b|2|SNAPSHOT|0",
                        "2|b|2|DELETE|0",
                        "2|again|null|INSERT|1",
                        "3|z|10|INSERT|1");
        assertThat(asOf(LATER.minusNanos(1000))).containsExactly("1|a|1", "2|b|2");
        assertThat(asOf(LATER)).containsExactly("1|z|10", "2|b|2");
        assertThat(asOf(LATER.plusNanos(1000))).containsExactly("3|z|10");
        assertThat(asOf(LATER.plusNanos(2000))).containsExactly("2|again|null", "3|z|10");
    }

    @Test
    void aRepairOrATruncateAddsOnlyWhatDiffers() {
        try (Writing writing = recording()) {
            writing.snapshot(ITEMS, item(1, "a", 1), item(2, "b", 2), item(3, "c", 3));
            writing.boundary(ITEMS, SnapshotBoundary.Phase.STARTED, SnapshotBoundary.Scope.REPLACEMENT)
                    .write(ITEMS, Change.snapshot(item(1, "a", 1)), Change.snapshot(item(2, "b", 22)))
                    .boundary(ITEMS, SnapshotBoundary.Phase.FINISHED, SnapshotBoundary.Scope.REPLACEMENT);
            execute("INSERT INTO $.items (id, name, qty, _version) VALUES (1, 'wrong', 0, 99), (8, 'stray', 8, 99)");
            writing.writer()
                    .repair(
                            ChangeBatch.of(
                                    ITEMS, List.of(Change.snapshot(item(1, "a", 1)), Change.snapshot(item(4, "d", 4)))),
                            List.of(key(1), key(4)));
            writing.flush(true).barrier(new Truncate(ITEMS, Optional.of(LATER)));
        }
        assertThat(versions("id, qty"))
                .containsExactly(
                        "1|1|SNAPSHOT|0",
                        "1|1|DELETE|0",
                        "2|2|SNAPSHOT|0",
                        "2|22|SNAPSHOT|0",
                        "2|22|DELETE|0",
                        "3|3|SNAPSHOT|0",
                        "3|3|DELETE|0",
                        "4|4|SNAPSHOT|0",
                        "4|4|DELETE|0");
        assertThat(asOf(LATER.minusSeconds(1))).containsExactly("1|a|1", "2|b|22", "4|d|4");
    }

    @Test
    void itKeepsTheValuesOfColumnsThatAreDroppedRenamedOrRetyped() {
        TableSchema renamed = ITEMS.toBuilder()
                .columns(List.of(Column.notNull("id", DataType.INT64), Column.nullable("label", DataType.TEXT)))
                .build();
        TableSchema readded = renamed.toBuilder()
                .column(Column.nullable("qty", DataType.BOOLEAN))
                .build();
        try (Writing writing = recording()) {
            writing.snapshot(ITEMS, item(1, "a", 1))
                    .barrier(SchemaChange.alter(ITEMS, renamed).withRenames(Map.of("name", "label")));
            writing.land(renamed, Change.update(Row.of(1L, "a"), Row.of(1L, "b")));
            assertThat(versions("label, qty")).containsExactly("a|1|SNAPSHOT|0", "b|null|UPDATE|1");
            writing.barrier(SchemaChange.alter(renamed, readded).withBackfills(Map.of("qty", true)));
        }
        assertThat(versions("label, qty__1, qty"))
                .containsExactly("a|1|null|SNAPSHOT|0", "b|null|null|UPDATE|0", "b|null|true|SNAPSHOT|1");
    }

    @Test
    void aColumnThatComesBackEmptyOrBecomesTextShowsAsTheSourceHasIt() {
        TableSchema narrow =
                ITEMS.toBuilder().columns(ITEMS.columns().subList(0, 2)).build();
        TableSchema textual =
                narrow.toBuilder().column(Column.nullable("qty", DataType.TEXT)).build();
        try (Writing writing = recording()) {
            writing.snapshot(ITEMS, item(1, "a", 1))
                    .barrier(SchemaChange.alter(ITEMS, narrow))
                    .barrier(SchemaChange.alter(narrow, textual).withTime(Optional.of(LATER)));
        }
        assertThat(asOf(LATER.minusSeconds(1))).containsExactly("1|a|1");
        assertThat(asOf(LATER)).containsExactly("1|a|null");
    }

    @Test
    void aBacklogKeepsItsTimesWhateverComesBetween() {
        Instant past = Instant.now().minus(Duration.ofMinutes(10)).truncatedTo(ChronoUnit.SECONDS);
        IntFunction<Origin> minute =
                number -> Origin.UNKNOWN.withTransaction("t" + number).withTime(past.plusSeconds(60L * number));
        try (Writing writing = recording()) {
            writing.land(
                    ITEMS,
                    insert(1, "undated", 1),
                    insert(2, "late", 2).from(minute.apply(5), 0),
                    insert(3, "early", 3).from(minute.apply(1), 0));
            writing.barrier(SchemaChange.drop(ITEMS).withTime(minute.apply(7).time()));
        }
        assertThat(asOf(past.plusSeconds(60))).containsExactly("3|early|3");
        assertThat(asOf(past.plusSeconds(400))).containsExactly("2|late|2", "3|early|3");
        assertThat(asOf(past.plusSeconds(420))).isEmpty();
    }

    @Test
    void anInsertOverALiveRowIsAnUpdateOrNothing() {
        TableSchema upserts = ITEMS.toBuilder().upserting(true).build();
        try (Writing writing = recording()) {
            writing.land(upserts, insert(1, "a", 1)).land(upserts, insert(1, "a", 1), insert(1, "a", 2));
        }
        assertThat(versions("qty")).containsExactly("1|INSERT|0", "2|UPDATE|1");
    }

    @Test
    void itGoesOnUnderItsNameThroughAnOnlineSchemaChange() {
        TableSchema ghost =
                ITEMS.toBuilder().name(new TableName("shop", "_items_gho")).build();
        try (Writing writing = recording()) {
            writing.snapshot(ITEMS, item(1, "a", 1), item(2, "b", 2)).snapshot(ghost, item(1, "a", 1), item(2, "b", 3));
            writing.barrier(SchemaChange.alter(
                            ITEMS,
                            ITEMS.toBuilder()
                                    .name(new TableName("shop", "_items_del"))
                                    .build()))
                    .barrier(SchemaChange.alter(ghost, ITEMS));
        }
        assertThat(versions("id, qty")).containsExactly("1|1|SNAPSHOT|1", "2|2|SNAPSHOT|0", "2|3|SNAPSHOT|1");
    }

    @Test
    void itEndsWhenItsTableLosesItsKey() {
        TableSchema bag = ITEMS.toBuilder().key(List.of()).build();
        try (Writing writing = recording()) {
            writing.snapshot(ITEMS, item(1, "a", 1))
                    .barrier(
                            SnapshotBoundary.of(bag, SnapshotBoundary.Phase.STARTED, SnapshotBoundary.Scope.REPLACEMENT)
                                    .withPrevious(ITEMS))
                    .boundary(bag, SnapshotBoundary.Phase.FINISHED, SnapshotBoundary.Scope.REPLACEMENT);
        }
        assertThat(versions("id")).containsExactly("1|SNAPSHOT|0", "1|DELETE|0");
    }

    @Test
    void itBeginsWithTheRowsThatATableHasAndMakesUpForATimeWithout() {
        Writing writing = writing().snapshot(ITEMS, item(1, "a", 1)).restartedWith("history", "*_history");
        writing.land(ITEMS, Change.update(key(1), item(1, "b", 1)));
        writing = writing.restartedWith("history", "").land(ITEMS, Change.update(key(1), item(1, "c", 1)));
        writing.restartedWith("history", "*_history").flush().close();

        assertThat(versions("name")).containsExactly("a|SNAPSHOT|0", "b|UPDATE|0", "c|SNAPSHOT|1");
    }

    @Test
    void itIsRenamedWithItsTableAndOutlivesIt() {
        TableSchema goods =
                ITEMS.toBuilder().name(new TableName("shop", "goods")).build();
        try (Writing writing = writing("history", "*_history", "drop-tables", true)) {
            writing.snapshot(ITEMS, item(1, "a", 1)).barrier(SchemaChange.alter(ITEMS, goods));
            writing.land(goods, Change.update(key(1), item(1, "b", 1))).barrier(SchemaChange.drop(goods));
        }
        assertThat(tables()).containsExactly("goods_history", "goods_history__versions");
        assertThat(lines("SELECT name, _operation FROM $.goods_history ORDER BY _valid_from"))
                .containsExactly("a|SNAPSHOT", "b|UPDATE", "b|DELETE");
    }

    @Test
    void itTakesNoNameThatSomethingElseHas() {
        execute("CREATE VIEW $.items_history AS SELECT 'mine'");
        try (Writing writing = recording()) {
            assertThat(configError(() -> writing.write(ITEMS, insert(1, "a", 1))))
                    .contains("something else has that name");
        }
    }

    /** A table may be suspended between the statements of a rename, and the others' checkpoints go on meanwhile. */
    @Test
    void aRestartMidwayThroughARenameLetsItFinish() {
        TableSchema renamed = ITEMS.toBuilder()
                .columns(List.of(
                        Column.notNull("id", DataType.INT32),
                        Column.nullable("label", DataType.TEXT),
                        Column.nullable("qty", DataType.INT32)))
                .build();
        try (Writing writing = recording()) {
            List<List<Commit>> stages = writing.snapshot(ITEMS, item(1, "a", 1))
                    .send(SchemaChange.alter(ITEMS, renamed).withRenames(Map.of("name", "label")))
                    .prepare();
            for (List<Commit> stage : stages) {
                writing.restart().flush().commit(stage, true);
            }
            writing.land(renamed, Change.update(item(1, "a", 1), item(1, "b", 1)));
        }

        assertThat(versions("label, qty")).containsExactly("a|1|SNAPSHOT|0", "b|1|UPDATE|1");
    }

    @Test
    void anOldVersionThatNineDigitsLeaveNoRoomForStaysInAColumnOfItsOwn() {
        TableSchema coarse = TimeDigitsIT.timed(0);
        TableSchema fine = TimeDigitsIT.timed(9);
        try (Writing writing = recording()) {
            writing.snapshot(coarse, Row.of(1L, LocalDateTime.of(9999, 12, 31, 0, 0)))
                    .barrier(new Truncate(coarse))
                    .barrier(SchemaChange.alter(coarse, fine))
                    .land(fine, Change.insert(Row.of(2L, LocalDateTime.of(2025, 1, 1, 0, 0, 0, 1))));
        }

        assertThat(versions("toString(at__1), toString(at)"))
                .containsExactly(
                        "9999-12-31 00:00:00|null|SNAPSHOT|0",
                        "9999-12-31 00:00:00|null|DELETE|0",
                        "null|2025-01-01 00:00:00.000000001|INSERT|1");
    }
}
