package io.penstock.format.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.format.Reading;
import io.penstock.format.delimited.DelimitedFormats;
import io.penstock.format.json.JsonFormats;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.Row;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.format.Message;
import io.penstock.spi.format.SetAside;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SetAsideTest {
    private static final Column ID = Column.nullable("id", DataType.INT64);
    private static final Column QUANTITY = Column.nullable("qty", DataType.INT64);
    private static final Column QUANTITY_AS_TEXT = Column.nullable("qty", DataType.TEXT);

    private static Reading lenient(FormatFactory format, Map<String, Object> options, String text) {
        return new Reading(ID, QUANTITY).takingBadRecords().text(format, options, text);
    }

    private static List<String> texts(Reading reading) {
        return reading.setAside().stream()
                .map(record -> record.offset() + " " + record.text())
                .toList();
    }

    private static Reading again(FormatFactory format, Map<String, Object> options, SetAside record) {
        Reading reading = new Reading(ID, QUANTITY_AS_TEXT);
        format.create(Settings.of(options))
                .openSetAside(reading)
                .read(Message.of(null, record.message(), Origin.of("line"), record.offset()));
        return reading;
    }

    @Test
    void delimitedRecordsAreKeptAsWrittenAndTheRestAreRead() {
        Reading reading = lenient(
                DelimitedFormats.CSV,
                Map.of(),
                "id;qty\r\n1;10\r\n2;\"a \"\"few\"\"\r\nmore\"\r\n3;30;x\r\n4\r\n5;50\r\n6;many");

        assertThat(reading.rows()).containsExactly(Row.of(1L, 10L), Row.of(5L, 50L));
        assertThat(texts(reading)).containsExactly("3 2;\"a \"\"few\"\"\r\nmore\"", "5 3;30;x", "6 4", "8 6;many");
        assertThat(again(DelimitedFormats.CSV, Map.of(), reading.setAside().get(0))
                        .rows())
                .containsExactly(Row.of(2L, "a \"few\"\r\nmore"));
    }

    @Test
    void aRecordIsReadAgainInItsFilesLayoutAndEncoding() {
        Map<String, Object> options = Map.of("skip-lines", 1, "encoding", "windows-1252");
        Reading reading = new Reading(ID, QUANTITY)
                .takingBadRecords()
                .bytes(
                        DelimitedFormats.CSV,
                        options,
                        "Stock\nqty| id\n dix-sept; é, à | 7\n".getBytes(Charset.forName("windows-1252")));

        assertThat(again(DelimitedFormats.CSV, options, reading.setAside().get(0))
                        .rows())
                .containsExactly(Row.of(7L, "dix-sept; é, à"));
    }

    @Test
    void aDumpsEscapesAreUndoneOnlyOnce() {
        Map<String, Object> options = Map.of("escaping", "backslash", "header", false);
        Reading reading = lenient(DelimitedFormats.TSV, options, "1\ta\\\\tb\\tc\n2\t20\n");

        assertThat(texts(reading)).containsExactly("1 1\ta\\\\tb\\tc");
        assertThat(reading.rows()).containsExactly(Row.of(2L, 20L));
        assertThat(again(DelimitedFormats.TSV, options, reading.setAside().get(0))
                        .rows())
                .containsExactly(Row.of(1L, "a\\tb\tc"));
    }

    @Test
    void aRecordWithTooManyCellsIsStillBadByItself() {
        SetAside record = lenient(DelimitedFormats.CSV, Map.of(), "id,qty\n1,2,3\n")
                .setAside()
                .get(0);

        assertThatThrownBy(() -> again(DelimitedFormats.CSV, Map.of(), record)).hasMessageContaining("has 3 cells");
    }

    @Test
    void anOpenQuoteStopsTheFileSinceItsRecordHasNoEnd() {
        Reading reading = lenient(DelimitedFormats.CSV, Map.of(), "id,qty\n1,10\n2,\"20\n3,30\n");

        assertThat(reading.message()).contains("line 3", "quotes are malformed");
        assertThat(reading.setAside()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\"id\":2,\"qty\":",
                "{\"id\":2,\"qty\":\"x\"}",
                "{\"id\":2 \"qty\":3}",
                "{\"id\":\"2",
                "[INFO] started",
                "[1,2]",
                "42",
                "not json",
                "}",
                "{\"id\":2,\"qty\":{"
            })
    void aBadJsonLineCostsOnlyItself(String bad) {
        for (String end : List.of("\n", "\r\n")) {
            Reading reading = lenient(
                    JsonFormats.JSON_LINES,
                    Map.of(),
                    String.join(
                            end,
                            "{\"id\":1,\"qty\":1}",
                            "",
                            bad,
                            "{\"id\":3,\"qty\":3}",
                            bad,
                            bad,
                            "{\"id\":4,\"qty\":4}",
                            bad));

            assertThat(reading.rows()).containsExactly(Row.of(1L, 1L), Row.of(3L, 3L), Row.of(4L, 4L));
            assertThat(texts(reading)).containsExactly("3 " + bad, "5 " + bad, "6 " + bad, "8 " + bad);
        }
    }

    @Test
    void badJsonLinesAreFoundWhereverTheBuffersEnd() {
        Random random = new Random(6);
        List<Row> good = new ArrayList<>();
        List<String> bad = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (long id = 1; id <= 3000; id++) {
            String line = "{\"id\":" + id + "," + " ".repeat(random.nextInt(20) == 0 ? random.nextInt(20_000) : 0)
                    + "\"qty\":";
            if (id > 1 && random.nextInt(10) == 0) {
                line += random.nextBoolean() ? "" : "\"x\"}";
                bad.add(id + " " + line);
            } else {
                line += "1}";
                good.add(Row.of(id, 1L));
            }
            text.append(line).append('\n');
        }

        Reading reading = lenient(JsonFormats.JSON_LINES, Map.of(), text.toString());

        assertThat(reading.rows()).isEqualTo(good);
        assertThat(texts(reading)).isEqualTo(bad);
    }

    @Test
    void anObjectOfAnArrayIsSetAsideByItsBrackets() {
        Reading reading = lenient(
                JsonFormats.JSON,
                Map.of(),
                "[{\"id\":1,\"qty\":1},\n {\"id\":2,\n  \"qty\":\"two\"}, {\"id\":3,\"qty\":3}]");

        assertThat(reading.rows()).containsExactly(Row.of(1L, 1L), Row.of(3L, 3L));
        assertThat(texts(reading)).containsExactly("2 {\"id\":2,\n  \"qty\":\"two\"}");
        assertThat(again(JsonFormats.JSON, Map.of(), reading.setAside().get(0)).rows())
                .containsExactly(Row.of(2L, "two"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "{\n\"id\": oops, \"qty\": [\n{\"id\":9}\n]}",
                "[\n{\"id\":1},\n{\"id\":oops,\"qty\":\n{\"id\":9}\n}]",
                "{\"id\":\n1}\n{oops:\n{\"id\":9}\n}"
            })
    void malformedJsonThatSpansLinesStopsTheFileSoThatNoPartPassesForARecord(String text) {
        Reading reading = lenient(JsonFormats.JSON, Map.of(), text);

        assertThat(reading.message()).contains("The JSON is malformed");
        assertThat(reading.rowsBeforeFailure()).noneMatch(row -> row.get(0).equals(9L));
    }
}
