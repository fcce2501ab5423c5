package io.penstock.it.tql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Application;
import io.penstock.it.fixture.EmbeddingServer;
import io.penstock.it.fixture.KafkaBroker;
import io.penstock.it.fixture.MongoServer;
import io.penstock.it.fixture.MySqlServer;
import io.penstock.spi.type.FloatText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Applications that read from servers. */
class TqlServersIT {
    @TempDir
    private Path folder;

    @Test
    void delimitedMessagesFillAnExistingTableByPosition() throws IOException {
        KafkaBroker broker = KafkaBroker.shared();
        String topic = broker.newTopic(2);
        broker.send(topic, "x,7,2025-01-31T08:00:00Z,NULL", "y,8.5,2025-02-01,");
        Application application = new Application(
                folder, """
                CREATE SOURCE Queue USING Global.KafkaReader (connectionProfileName: 'admin.kafka', Topic: '%s', startOffset: '0',
                  AutoMapPartition: true) PARSE USING Global.DSVParser (columndelimiter: ',', trimquote: true, header: false)
                OUTPUT TO Lines;
                CREATE TYPE Trip (km java.lang.Double, began org.joda.time.DateTime, driver java.lang.String);
                CREATE STREAM Trips OF Trip;
                CREATE CQ Typing INSERT INTO Trips SELECT TO_DOUBLE(data[1]), TO_DATE(data[2]), data[3] FROM Lines;
                CREATE TARGET Out1 USING CH (Tables: 'DW.trips', NullMarker: 'NULL', Mode: 'APPENDONLY',
                  UploadPolicy: 'eventcount:10000,interval:30s') INPUT FROM Trips;
                """.formatted(topic), "\"admin.kafka\" { bootstrap-servers = \"" + broker.address() + "\" }");
        application.execute("CREATE TABLE DW.trips (distance Float64, at DateTime('UTC'), who String) ORDER BY at");

        application.catchUp();

        assertThat(application.query("SELECT * FROM DW.trips ORDER BY at"))
                .containsExactly("7|2025-01-31 08:00:00|NULL", "8.5|2025-02-01 00:00:00|");
    }

    @Test
    void documentsWithUnnamedColumnsNeedTheirTableAndAddToIt() throws IOException {
        MongoServer mongo = MongoServer.shared();
        mongo.command(
                "striim",
                "{insert: 'pets', documents: [{_id: {$oid: '%s'}, name: 'Rex', legs: 4}, {_id: {$oid: '%s'}}]}"
                        .formatted("a".repeat(24), "b".repeat(24)));
        String items = Stream.of("_id", "name", "legs", "never")
                .map("CASE WHEN IS_NULL(data.get('%s')) THEN null ELSE data.get('%<s').toString() END"::formatted)
                .collect(joining(", "));
        Application application = new Application(folder, """
                CREATE SOURCE Docs USING MongoDBReader (ConnectionURL: '127.0.0.1:%d', collections: 'striim.pets', mode: 'InitialLoad')
                OUTPUT TO Nodes;
                CREATE CQ Flatten INSERT INTO Flat SELECT %s FROM Nodes;
                CREATE TARGET Out1 USING CH (Tables: 'DW.pets') INPUT FROM Flat;
                """.formatted(mongo.port(), items));

        assertThat(application.call("run").err()).contains("pets", "create-tables");
        application.execute(
                "CREATE TABLE DW.pets (id String, name Nullable(String), legs Nullable(UInt8), more Nullable(String)) ORDER BY id");
        application.execute("INSERT INTO DW.pets (id) VALUES ('older')");
        application.call("run").assertSucceeded();

        assertThat(application.query("SELECT substring(id, 1, 5), * EXCEPT id FROM DW.pets ORDER BY id"))
                .containsExactly("aaaaa|Rex|4|null", "bbbbb|null|null|null", "older|null|null|null");
    }

    @Test
    void changesGetEmbeddingsAndStriimsColumnsAndUnmappedTablesAreDropped() throws IOException {
        MySqlServer mysql = MySqlServer.shared();
        mysql.execute(
                "CREATE DATABASE striim",
                "CREATE TABLE striim.dishes (id INT PRIMARY KEY, about TEXT)",
                "CREATE TABLE striim.other (n INT PRIMARY KEY)");
        try (EmbeddingServer model = new EmbeddingServer()) {
            Application application = new Application(
                    folder,
                    """
                    CREATE EMBEDDINGGENERATOR Words USING OPENAI (apiKey: '%s', modelName: 'text-embedding-3-small');
                    CREATE SOURCE Db USING Global.MysqlReader (ConnectionURL: 'mysql://127.0.0.1:%d', Username: '%s', Password: '%s',
                      Tables: 'striim.%%', CDDLCapture: true) OUTPUT TO Changes;
                    CREATE CQ Embed INSERT INTO Embedded SELECT putUserData(e, 'v',
                      java.util.Arrays.toString(generateEmbeddings("admin.Words", TO_STRING(GETDATA(e, "about"))))) FROM Changes e;
                    CREATE TARGET Log1 USING CH (Tables: 'striim.dishes,DW_logs.dishes
                      ColumnMap(vector=@USERDATA(v), op=@METADATA(OperationName), origin=@METADATA(TableName))') INPUT FROM Embedded;
                    CREATE TARGET Now1 USING CH (Tables: 'striim.%%,DW.%%', TableEngine: 'CollapsingMergeTree') INPUT FROM Changes;
                    """.formatted(EmbeddingServer.KEY, mysql.port(), MySqlServer.USER, MySqlServer.PASSWORD),
                    "admin.Words { base-url = \"" + model.url() + "\" }");
            application.catchUp();
            mysql.execute(
                    "INSERT INTO striim.dishes VALUES (1, 'tomato soup'), (2, 'apple pie')",
                    "INSERT INTO striim.other VALUES (5)",
                    "UPDATE striim.dishes SET id = 3 WHERE id = 2",
                    "DELETE FROM striim.dishes WHERE id = 1");

            assertThat(application.catchUp().err()).doesNotContain(EmbeddingServer.KEY, MySqlServer.PASSWORD);

            String pie = EmbeddingServer.vectorOf("apple pie").stream()
                    .map(FloatText::of)
                    .collect(joining(",", "[", "]"));
            assertThat(application.query(
                            "SELECT id, op, origin, vector = '" + pie + "' FROM DW_logs.dishes ORDER BY ALL"))
                    .containsExactly(
                            "1|DELETE|striim.dishes|null",
                            "1|INSERT|striim.dishes|0",
                            "2|INSERT|striim.dishes|1",
                            "3|UPDATE|striim.dishes|1");
            assertThat(application.query("SELECT id, about, __STRIIM_SIGN FROM DW.dishes FINAL"))
                    .containsExactly("3|apple pie|1");
            assertThat(
                            application.query(
                                    "SELECT database = 'DW' FROM system.tables WHERE name = 'other' AND database IN ('DW', 'default')"))
                    .containsExactly("1");
        }
    }
}
