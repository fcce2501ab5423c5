package io.penstock.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.jdbc.state.CopiedRanges;
import io.penstock.jdbc.state.DatabasePosition;
import io.penstock.jdbc.state.KeyRange;
import io.penstock.jdbc.state.TrackedTable;
import io.penstock.source.mysql.ddl.TableBody;
import io.penstock.source.mysql.log.BinlogBookmark;
import io.penstock.source.mysql.log.BinlogOffset;
import io.penstock.source.mysql.log.BinlogResumePoint;
import io.penstock.source.mysql.table.MySqlTable;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.source.ForeignKey;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.TableName;
import io.penstock.testkit.Frozen;
import io.penstock.testkit.Mangler;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MySqlPositionTest {
    /** Every later release must read this. */
    private static final String VERSION_1 = """
            {"product":"MySQL","bookmark":{"server":"uuid",
            "bookmark":{"start":{"file":"binlog.000002","offset":158},"fileCreated":9,"events":3,"steps":1},
            "gtids":"0-1-5","databases":{"shop":"latin1"}},"included":["shop.*"],"tables":[
            {"name":{"namespace":"shop","name":"gone"},"stage":"MISSING","scope":"WHOLE_TABLE","coverage":{}},
            {"name":{"namespace":"shop","name":"t"},"stage":"COPYING","definition":{"name":{"namespace":"shop","name":"t"},"columns":[
            {"name":"id","type":{"family":"INT","unsigned":true,"zerofill":true},"autoIncrement":true,"omitted":{"kind":"UNKNOWN"}},
            {"name":"d","type":{"family":"DECIMAL","length":5,"scale":2},"nullable":true,"omitted":{"kind":"CONSTANT","value":"1.50"}},
            {"name":"e","type":{"family":"ENUM","charset":"latin1","labels":["","é"]},"nullable":true,"omitted":{"kind":"NULL"}}],
            "key":["id"],"charset":"latin1"},"scope":"WHOLE_TABLE",
            "coverage":{"columns":["id"],"segments":[{"range":{"upTo":["7"]},"cut":{"file":"binlog.000003","offset":4}}]}}]}
            """.replace("\n", "");

    private static final MySqlTable TABLE = TableBody.printed(
                    "CREATE TABLE t (id INT ZEROFILL AUTO_INCREMENT KEY, d DECIMAL(5, 2) DEFAULT 1.5, e ENUM('', 'é'))",
                    false)
            .define(new TableName("shop", "t"), "latin1");
    private static final BinlogBookmark BOOKMARK = new BinlogBookmark(new BinlogOffset("binlog.000002", 158), 9, 3, 1);
    private static final List<TrackedTable<MySqlTable, BinlogOffset>> TABLES = List.of(
            TrackedTable.of(new TableName("shop", "gone"), TrackedTable.Stage.MISSING),
            TrackedTable.<MySqlTable, BinlogOffset>loaded(TABLE.name(), TABLE)
                    .at(
                            TrackedTable.Stage.COPYING,
                            CopiedRanges.<BinlogOffset>splitBy(List.of("id"))
                                    .with(
                                            new KeyRange(List.of(), List.of("7")),
                                            new BinlogOffset("binlog.000003", 4))));

    @Test
    void theFirstVersionIsReadAndWrittenAsItWas() {
        SavedState saved = new SavedState(1, Bytes.ofUtf8(VERSION_1));
        DatabasePosition<MySqlTable, BinlogOffset, BinlogResumePoint> position = MySqlSourceFactory.FORMAT.read(saved);

        assertThat(position.bookmark())
                .isEqualTo(new BinlogResumePoint(
                        "uuid", BOOKMARK, "0-1-5", null, Map.of("shop", "latin1"), Map.of(), null, List.of()));
        assertThat(position.tracked().tables()).containsExactlyElementsOf(TABLES);
        assertThat(position.save().bytes().asUtf8()).isEqualTo(VERSION_1);
    }

    @Test
    void whatEachReleaseSavedIsRestored() {
        TableName child = new TableName("shop", "lines");
        BinlogResumePoint bookmark = new BinlogResumePoint(
                "uuid",
                BOOKMARK,
                "0-1-5",
                new BinlogOffset("binlog.000004", 4),
                Map.of("shop", "latin1"),
                Map.of("xid", new BinlogResumePoint.PreparedXa(BOOKMARK, List.of(child))),
                new BinlogResumePoint.ReadAhead(List.of(child), new BinlogOffset("binlog.000005", 9)),
                List.of(new ForeignKey(
                        child,
                        List.of("t_id"),
                        TABLE.name(),
                        List.of("id"),
                        ForeignKey.Action.CASCADE,
                        ForeignKey.Action.SET_NULL)));

        Frozen.assertRestores(
                MySqlSourceFactory.FORMAT
                        .read(new SavedState(1, Bytes.ofUtf8(VERSION_1)))
                        .at(bookmark),
                MySqlSourceFactory.FORMAT::read);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"file\":\"a.csv\"}", "\u0001\u0002"})
    void anotherSourcesStateIsRefused(String foreign) {
        assertThatThrownBy(() -> MySqlSourceFactory.FORMAT.read(new SavedState(1, Bytes.ofUtf8(foreign))))
                .isInstanceOf(PenstockException.class)
                .hasMessageContaining("no position of a MySQL source");
    }

    @Test
    void aMangledPositionIsReadOrRefused() {
        new Mangler(3000, Mangler::isLocated)
                .mangleTexts(
                        List.of(VERSION_1),
                        text -> MySqlSourceFactory.FORMAT
                                .read(new SavedState(1, Bytes.ofUtf8(text)))
                                .save());
    }
}
