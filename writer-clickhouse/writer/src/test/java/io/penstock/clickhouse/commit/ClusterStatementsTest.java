package io.penstock.clickhouse.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.clickhouse.config.Bookkeeping;
import io.penstock.clickhouse.config.DeleteStrategy;
import io.penstock.clickhouse.config.TableOptions;
import io.penstock.clickhouse.connect.Compression;
import io.penstock.clickhouse.sql.Call;
import io.penstock.clickhouse.sql.TableId;
import io.penstock.clickhouse.table.Definition;
import io.penstock.clickhouse.table.NewTable;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Commit;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** Replicated tables and ON CLUSTER cannot run on the embedded engine, so their statements are checked as text. */
class ClusterStatementsTest {
    private static final TableId ORDERS = new TableId("db", "orders");
    private static final Settings ON_CLUSTER =
            Settings.of(Map.of("cluster", "main", "engine", "ReplicatedReplacingMergeTree"));
    private static final TableSchema SOURCE = TableSchema.builder(TableName.of("orders"))
            .column(Column.notNull("id", DataType.INT64))
            .key(List.of("id"))
            .changing(true)
            .build();
    private static final Definition REPLICATED = NewTable.define(SOURCE, ON_CLUSTER);

    private static TargetTable table(Definition definition, boolean distributed) {
        TargetTable.Sharding sharding = new TargetTable.Sharding("main", new TableId("db", "local"), "id", 2);
        return new TargetTable(
                ORDERS,
                "old-uuid",
                definition,
                Optional.of(sharding).filter(unused -> distributed),
                List.of(),
                false,
                0);
    }

    @Test
    void aReplicatedTableIsCreatedOnTheClusterWithBothLimitsOfItsWindow() {
        assertThat(REPLICATED.create(ORDERS, TableOptions.onCluster(ON_CLUSTER)))
                .isEqualTo(
                        "CREATE TABLE IF NOT EXISTS `db`.`orders` ON CLUSTER 'main' (`id` Int64, `_version` UInt64, `_deleted` UInt8)"
                                + " ENGINE = ReplicatedReplacingMergeTree(`_version`, `_deleted`) ORDER BY `id`"
                                + " SETTINGS replicated_deduplication_window = 10000, replicated_deduplication_window_seconds = 604800");
    }

    @Test
    void bookkeepingColumnsAreFoundBehindTheKeeperPath() {
        Definition shared = new Definition(
                List.of(),
                Call.parse("SharedVersionedCollapsingMergeTree('/t/{uuid}', '{replica}', `the sign`, v)"),
                Map.of(),
                Map.of());

        assertThat(shared.bookkeeping()).isEqualTo(Map.of(Bookkeeping.SIGN, "the sign", Bookkeeping.VERSION, "v"));
        assertThat(table(shared, false).obstacleToCopy()).isEmpty();
        assertThat(table(shared, false).syncStatement()).isEmpty();
    }

    @Test
    void aTableWithAFixedKeeperPathIsNeverCopied() {
        Definition fixed = new Definition(
                List.of(), Call.parse("ReplicatedMergeTree('/t/orders', '{replica}')"), Map.of(), Map.of());

        assertThat(table(fixed, false).obstacleToCopy()).get().asString().contains("{uuid}");
    }

    @Test
    void aReplicaIsBroughtUpToDateBeforeRowsAreReadBack() {
        assertThat(table(REPLICATED, false).syncStatement()).contains("SYSTEM SYNC REPLICA `db`.`orders` LIGHTWEIGHT");
        assertThat(table(REPLICATED, true).syncStatement())
                .contains("SYSTEM SYNC REPLICA ON CLUSTER 'main' `db`.`local` LIGHTWEIGHT");
    }

    @Test
    void deletesGoToTheLocalTablesAndWaitForEveryReplica() {
        Site site = Site.of(table(REPLICATED, true), ON_CLUSTER);
        Statement lightweight = new Deleter(site, DeleteStrategy.LIGHTWEIGHT, List.of("id"))
                .byKey(List.of("1", "2"), "202501")
                .get(0);
        Statement mutation = new Deleter(site, DeleteStrategy.MUTATION, List.of("a", "b"))
                .byKey(List.of("(1, 'x')"), "")
                .get(0);

        assertThat(lightweight.sql())
                .isEqualTo("DELETE FROM `db`.`local` ON CLUSTER 'main' IN PARTITION ID '202501' WHERE `id` IN (1,2)");
        assertThat(lightweight.settings()).containsEntry("lightweight_deletes_sync", "2");
        assertThat(mutation.sql())
                .isEqualTo("ALTER TABLE `db`.`local` ON CLUSTER 'main' DELETE WHERE (`a`, `b`) IN ((1, 'x'))");
        assertThat(mutation.settings()).containsEntry("mutations_sync", "2");
        assertThat(site.truncate().sql()).isEqualTo("TRUNCATE TABLE `db`.`local` ON CLUSTER 'main'");
    }

    @Test
    void withNoClusterSetOneReplicaOfEachShardGetsADelete() {
        assertThat(Site.of(table(REPLICATED, true), Settings.of(Map.of()))
                        .truncate()
                        .nodes())
                .isEqualTo(new Statement.Nodes("main", false));
    }

    @Test
    void aSwapIsTwoStagesOfWhichTheFirstKnowsWhenItIsDone() {
        Script script = new Script();
        script.swapIn(ORDERS.sibling("next"), table(REPLICATED, false), TableOptions.onCluster(ON_CLUSTER));

        List<Commit> commits = script.drain(Token.series("checkpoint", 1));
        List<Statement> statements = commits.stream()
                .map(commit -> (Statement) Work.load(commit.content()).steps().get(0))
                .toList();

        assertThat(commits).map(Commit::stage).containsExactly(0, 1);
        assertThat(statements)
                .map(Statement::sql)
                .containsExactly(
                        "EXCHANGE TABLES `db`.`orders__next` AND `db`.`orders` ON CLUSTER 'main'",
                        "DROP TABLE IF EXISTS `db`.`orders__next` ON CLUSTER 'main' SYNC");
        assertThat(statements.get(0).doneQuery()).contains("'old-uuid'");
    }

    @Test
    void savedWorkComesBackWhole() {
        Deleter deleter = new Deleter(
                Site.of(table(REPLICATED, true), Settings.of(Map.of())), DeleteStrategy.PATCH, List.of("id"));
        Work work = new Work(
                new Token("checkpoint", 7, 3, 1_799_000_000),
                1_800_000_000,
                List.of(
                        deleter.where("é = 1").doneWhen("SELECT 1").ofKind(Statement.Kind.LONG),
                        new Insert(
                                ORDERS,
                                List.of("id", "a b"),
                                Compression.ZSTD,
                                Bytes.wrap(new byte[] {1, -2}),
                                Map.of("k", "v"),
                                Optional.of(deleter),
                                new Terms(
                                        new TableName("shop", "orders"),
                                        ORDERS.sibling("home"),
                                        List.of("c CHECK id > 0"),
                                        true,
                                        false,
                                        List.of(),
                                        Optional.of(new Horizon("SELECT 5", 9))))));

        assertThat(Work.load(work.save())).isEqualTo(work);
    }
}
