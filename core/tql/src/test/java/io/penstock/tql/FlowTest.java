package io.penstock.tql;

import static io.penstock.tql.Samples.EVERYTHING;
import static io.penstock.tql.Samples.FILE;
import static io.penstock.tql.Samples.FILES;
import static io.penstock.tql.Samples.MYSQL;
import static io.penstock.tql.Samples.assertImports;
import static io.penstock.tql.Samples.faultsOf;
import static io.penstock.tql.Samples.importOne;
import static io.penstock.tql.Samples.writer;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.typesafe.config.Config;
import io.penstock.tql.adapter.ConnectionProfiles;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FlowTest {
    private static String sqlOf(String tql) {
        return importOne(tql).toConfig().toConfig().getConfigList("processors").stream()
                .map(processor -> processor.getString("sql").replaceAll("\\s+", " "))
                .collect(joining("; "));
    }

    private static String sharded(String condition, int writers) {
        return MYSQL
                + IntStream.range(0, 3)
                        .mapToObj(k -> "WHEN " + condition.replace("K", "" + k) + " THEN ROUTE TO S" + k)
                        .collect(joining(", ", "CREATE ROUTER R INPUT FROM Changes s CASE ", ";\n"))
                + IntStream.range(0, writers)
                        .mapToObj(k -> writer("W" + k, "S" + k, "Tables: 'shop.%,dw.%'"))
                        .collect(joining());
    }

    @Test
    void aTypeNamesAndConvertsWhatIsSelected() {
        String tql = FILES + """
                CREATE TYPE Row (id long KEY, at org.joda.time.DateTime, note java.lang.String);
                CREATE STREAM Rows OF admin.Row;
                CREATE CQ Q INSERT INTO Rows SELECT r.data[0], TO_DATE(data[1]) AS other, "it's" FROM Raw r WHERE data[3] == null;
                """ + writer("W", "rows", "Tables: 'dw.t'");

        assertThat(sqlOf(tql))
                .isEqualTo("SELECT TO_LONG(data()[0]) AS id, TO_DATE(data()[1]) AS at, TO_STRING('it''s') AS note"
                        + " FROM input WHERE data()[3] IS NULL");
        assertImports(tql, "target.tables", "[{ from = \"*\", to = dw.t, match-columns = position }]");
    }

    @Test
    void columnsWithNoNameNeedTheirTable() {
        String tql = FILES + "CREATE CQ Q INSERT INTO T SELECT data[0] a, data.get('n').intValue() + 1L FROM Raw;"
                + "CREATE CQ P INSERT INTO U SELECT t.*, t.a AS again FROM T t;" + writer("W", "U", "Tables: 'dw.t'");

        assertThat(sqlOf(tql))
                .isEqualTo("SELECT data()[0] AS a, data().get('n')::int + 1 AS column_2 FROM input;"
                        + " SELECT a AS column_1, column_2, input.a AS again FROM input");
        assertImports(
                tql, "target.tables", "[{ from = \"*\", to = dw.t, match-columns = position, create-tables = false }]");
    }

    @Test
    void eachBranchOfARouterBecomesATargetWithItsOwnProcessors() {
        assertImports(EVERYTHING, "targets.A.processors", """
                [{ type = router, routes = [{ when = "TO_LONG(GETDATA(input, 'id')) > 10" }], unmatched = drop }
                 { type = embeddings, text = "TO_STRING(GETDATA(input, 'note'))", column = _embedding_1, output = string
                   model = small, api-key = hunter2 }
                 { type = query, sql = "SELECT putUserData(input, 'by', 'it''s me') FROM input" }]""");
        assertThat(importOne(EVERYTHING).toConfig().toConfig().getConfigList("targets.A.tables"))
                .extracting(entry -> entry.getString("column-map.vector"))
                .containsExactly("_embedding_1", "_embedding_1");
        assertImports(EVERYTHING, "targets.B.processors", """
                [{ type = router, routes = [{ from = [shop.orders] }], unmatched = drop }
                 { type = query, key-columns = [id], as-inserts = true, sql = \"""SELECT
                        TO_LONG(data()[0]) AS id,
                        TO_STRING(data()[1]) AS note
                      FROM input
                      WHERE (NOT ifNull(TO_LONG(GETDATA(input, 'id')) > 10, false)) AND (data()[2] IS NOT NULL)\""" }]""");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "USERDATA(s, '__shard') % 3 = K",
                "(getIndexOfColumn(s, 'id') >= 0 AND ABS(TO_LONG(GETDATA(s, 'id'))) % 3 = K) OR (GETBEFORE(s, 'id') IS NOT NULL AND GETBEFORE(s, 'id') % 3 = K)"
            })
    void equalWritersBehindAWholePartitionAreOneTargetWithNoRouter(String condition) {
        Config pipeline = importOne(sharded(condition, 3)).toConfig().toConfig();

        assertThat(pipeline.getInt("target.parallelism")).isEqualTo(3);
        assertThat(pipeline.hasPath("processors")).isFalse();
    }

    @Test
    void aPartitionThatLeavesRowsOutKeepsItsConditions() {
        assertImports(sharded("id % 3 = K", 2), "processors", """
                [{ type = router, routes = [{ when = "(id % 3 = 0) OR (id % 3 = 1)" }], unmatched = drop }]""");
        assertThat(importOne(sharded("paid AND id % 3 = K", 3)).toHocon()).contains("(paid AND id % 3 = 2)");
    }

    @Test
    void eachSourceIsAPipelineAndTwoMayNotChangeOneTableAtOnce() {
        List<ImportedPipeline> pipelines = TqlFile.read(
                FILE,
                MYSQL
                        + FILES
                        + FILES.replace("Disk", "Tape")
                        + writer("A", "Changes", "Tables: 'shop.%,dw.%'")
                        + writer("B", "Raw", "Tables: 'dw.orders'"),
                ConnectionProfiles.NONE);

        assertThat(pipelines)
                .extracting(pipeline -> pipeline.toConfig().toConfig().getString("name"))
                .containsExactly("shop-Db", "shop-Disk", "shop-Tape");
        assertThat(pipelines.get(0).clashWith(pipelines.get(1))).contains("dw.orders");
        assertThat(pipelines.get(1).clashWith(pipelines.get(2))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', quoteCharacter = '`', textBlock = """
            CREATE CQ Q INSERT INTO T SELECT a FROM Raw r JOIN C c ON a = b     # 3 Only a CQ that selects from one stream
            CREATE CQ Q INSERT INTO T SELECT r FROM Raw r MODIFY (data[0] = 1)  # 3 Only a CQ that selects from one stream
            CREATE CQ Q INSERT INTO T SELECT java.lang.System.exit(1) FROM Raw  # 3 exit() is Java
            CREATE CQ Q INSERT INTO T SELECT a FROM Rwa                         # 3 Q reads Rwa, which nothing in the file fills
            CREATE CQ Q INSERT INTO T SELECT generateEmbeddings('G', a) FROM Raw  # 3 The file creates no embedding generator G
            CREATE CQ Q INSERT INTO T SELECT a FROM Raw; CREATE CQ P INSERT INTO T SELECT b FROM Raw  # 4 Rows reach dw.t by several ways
            CREATE CQ Q INSERT INTO T SELECT a FROM Raw; CREATE CQ P INSERT INTO Raw SELECT a FROM T  # 3 The streams form a circle
            CREATE TYPE Y (a int); CREATE STREAM T OF Y; CREATE CQ Q INSERT INTO T SELECT a, b FROM Raw  # 3 Q selects 2 values, but Y has 1 field
            CREATE CQ Q INSERT INTO T SELECT a FROM Raw WHERE null != a         # 3 Write a test for NULL as
            CREATE ROUTER R INPUT FROM Raw s CASE WHEN GETBEFORE(s, 'a') != GETDATA(s, 'a') THEN ROUTE TO T  # 3 GETBEFORE in a route
            USE a; CREATE CQ Q INSERT INTO T SELECT a FROM Raw; CREATE CQ P INSERT INTO b.T SELECT a FROM Raw  # 3 T is a name in both a and b
            CREATE JUMPING WINDOW T OVER Raw KEEP 5 ROWS                        # 3 A window cannot be imported
            CREATE CQ Q INSERT INTO T SELECT (a FROM Raw                        # 3 A closing bracket is expected here
            """)
    void whatCannotBeImportedIsAFaultAtItsLine(String statement, String fault) {
        assertThat(faultsOf(FILES + statement + ";\n" + writer("W", "T", "Tables: 'dw.t'")))
                .singleElement(InstanceOfAssertFactories.STRING)
                .startsWith(fault);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id % 3 = K AND day % 2 = 0",
                "id % 3 = K AND day % 3 = K",
                "day + id % 3 = K",
                "getIndexOfColumn(s, 'paid') >= 0 AND GETDATA(s, 'id') % 3 = K"
            })
    void remaindersThatAlsoFilterKeepTheirRouter(String condition) {
        assertThat(importOne(sharded(condition, 3)).toHocon()).contains("type = router");
    }

    @Test
    void aTypedStreamsFieldMayBeCalledData() {
        String tql = FILES + "CREATE CQ Q INSERT INTO T SELECT data[0] data FROM Raw;"
                + "CREATE CQ P INSERT INTO U SELECT data.get('a') a FROM T;" + writer("W", "U", "Tables: 'dw.t'");

        assertThat(sqlOf(tql)).isEqualTo("SELECT data()[0] AS data FROM input; SELECT data.get('a') AS a FROM input");
    }

    @Test
    void aTextThatWhereLeavesOutIsNotSentToBeEmbedded() {
        String tql = FILES + "CREATE EMBEDDINGGENERATOR G USING OPENAI (modelName: 'm');"
                + "CREATE CQ Q INSERT INTO T SELECT id, generateEmbeddings('G', note) v FROM Raw WHERE shared = 'y';"
                + writer("W", "T", "Tables: 'dw.t'");

        assertThat(importOne(tql).toHocon()).contains("text = \"CASE WHEN shared = 'y' THEN note END\"");
    }

    @Test
    void aFilterBeforeATypedStreamMakesNoRowOfAnUpdateThatLeavesIt() {
        String tql = MYSQL + "CREATE CQ F INSERT INTO Open1 SELECT c FROM Changes c WHERE GETDATA(c, 'state') = 'open';"
                + "CREATE CQ Q INSERT INTO T SELECT data[0] id FROM Open1;" + writer("W", "T", "Tables: 'dw.t'");

        assertThat(sqlOf(tql)).isEqualTo("SELECT data()[0] AS id FROM input WHERE GETDATA(input, 'state') = 'open'");
    }

    @Test
    void aColumnMapMakesATypedStreamMatchByName() {
        assertImports(
                FILES + "CREATE CQ Q INSERT INTO T SELECT data[0] a FROM Raw;"
                        + writer("W", "T", "Tables: 'dw.t ColumnMap(b=a)'"),
                "target.tables",
                "[{ from = \"*\", to = dw.t, column-map.b = a }]");
    }

    @Test
    void aLogGetsAVectorForEveryUpdate() {
        assertThat(importOne(EVERYTHING.replace("Mode: 'MERGE'", "Mode: 'APPENDONLY'"))
                        .toHocon())
                .contains("embed-unchanged = true");
    }

    @Test
    void aDivisionOfWholeNumbersDropsItsFractionAsInStriim() {
        String tql = FILES + "CREATE CQ Q INSERT INTO T SELECT TO_INT(data[0]) / 2 a, 7/2d b FROM Raw;"
                + writer("W", "T", "Tables: 'dw.t'");

        assertThat(sqlOf(tql)).isEqualTo("SELECT TO_INT(data()[0]) // 2 AS a, 7//2.0 AS b FROM input");
    }
}
