package io.penstock.source.mysql.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.source.mysql.ddl.TableBody;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.source.mysql.log.LogPosition;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.TableName;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MySqlPositionTest {
    /** Every later release must read this. */
    private static final String VERSION_1 = """
            {"server":"uuid","bookmark":{"start":{"file":"binlog.000002","offset":158},"fileCreated":9,"events":3,"steps":1},
            "included":["shop.*"],"databases":{"shop":"latin1"},"tables":[
            {"name":{"namespace":"shop","name":"gone"},"stage":"MISSING"},
            {"name":{"namespace":"shop","name":"t"},"stage":"LOADED","definition":{"name":{"namespace":"shop","name":"t"},"columns":[
            {"name":"id","type":{"family":"INT","unsigned":true,"zerofill":true},"autoIncrement":true},
            {"name":"d","type":{"family":"DECIMAL","length":5,"scale":2},"nullable":true},
            {"name":"e","type":{"family":"ENUM","charset":"latin1","labels":["","é"]},"nullable":true}],
            "key":["id"],"charset":"latin1"},"since":{"file":"binlog.000003","offset":4}}]}
            """.replace("\n", "");

    private static final TableDefinition TABLE = TableBody.printed(
                    "CREATE TABLE t (id INT ZEROFILL AUTO_INCREMENT KEY, d DECIMAL(5, 2), e ENUM('', 'é'))")
            .define(new TableName("shop", "t"), "latin1");
    private static final Bookmark BOOKMARK = new Bookmark(new LogPosition("binlog.000002", 158), 9, 3, 1);
    private static final List<TableState> TABLES = List.of(
            TableState.of(new TableName("shop", "gone"), TableState.Stage.MISSING),
            TableState.of(TABLE, TableState.Stage.LOADED, new LogPosition("binlog.000003", 4)));

    @Test
    void theFirstVersionIsReadAndWrittenAsItWas() {
        SavedState saved = new SavedState(1, Bytes.ofUtf8(VERSION_1));
        MySqlPosition position = MySqlPosition.restore(saved);

        assertThat(position.bookmark()).isEqualTo(BOOKMARK);
        assertThat(position.inventory().tables()).containsExactlyElementsOf(TABLES);
        assertThat(position.save().bytes().asUtf8()).isEqualTo(VERSION_1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"{\"file\":\"a.csv\"}", "\u0001\u0002"})
    void anotherSourcesStateIsRefused(String foreign) {
        assertThatThrownBy(() -> MySqlPosition.restore(new SavedState(1, Bytes.ofUtf8(foreign))))
                .isInstanceOf(PenstockException.class)
                .hasMessageContaining("no position of a MySQL source");
    }
}
