package io.penstock.format.text;

import static io.penstock.format.delimited.DelimitedFormats.CSV;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.format.Reading;
import io.penstock.format.json.JsonFormats;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ThousandsPointsTest {
    private static final List<DataType> NUMBERS = List.of(DataType.UINT32, DataType.FLOAT64, DataType.decimal(9, 3));

    private static Reading read(String lines, Column... target) {
        return Reading.of(CSV, lines.replace('/', '\n') + "\n", target);
    }

    private static List<String> quantities(Reading reading) {
        int qty = reading.names().indexOf("qty");
        return reading.rows().stream()
                .map(row -> new BigDecimal(row.get(qty).toString())
                        .stripTrailingZeros()
                        .toPlainString())
                .toList();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "item;qty/nut;950/bolt;2.000",
                "item;qty/nut;950/bolt;\"2.000\"",
                "item\tqty/nut\t950/bolt\t2.000",
                "item|qty/nut|/bolt|2.000",
                "item,qty/nut,950/bolt,2.000",
                "version;qty/1.2;950/1.3;2.000",
                "a;b;qty/1,5;2.5;/1,5;2.5;2.000"
            })
    void aPointThatMayGroupThousandsStopsTheLoad(String file) {
        assertThat(read(file).message())
                .contains("in line 3", "'2.000' may be 2 or 2000", "decimal-separator", "thousands-separator");
        for (DataType type : NUMBERS) {
            assertThat(read(file, Column.nullable("qty", type)).message()).contains("'2.000' may be 2 or 2000");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '#', textBlock = """
            qty;price/950;7/2.000;1,50            # 950 2000
            qty;price/-12.345;7/1;"1.234,5"       # -12345 1
            qty,price/950,7/2.000,"0,125"         # 950 2000
            item;qty/a;2.000/b;0.125              # 2 0.125
            item;qty/a;2.000/b;1234.567/c;950     # 2 1234.567 950
            qty;price/2.500;1.5/3.125;7           # 2.5 3.125
            item,qty/a,2.500/b,3.000              # 2.5 3
            day,qty/1,1.459/2,0/3,1.460           # 1.459 0 1.46
            s,qty,p/"38,40",1.234,0.5/"42,44",2.517,1.25 # 1.234 2.517
            ip,qty/192.168.100.101,1.234          # 1.234
            item,qty/a,1.125/b,2                  # 1.125 2
            """)
    void theRestOfTheFileSettlesIt(String file, String expected) {
        assertThat(quantities(read(file))).containsExactly(expected.split(" "));
        assertThat(quantities(read(file, Column.nullable("qty", DataType.FLOAT64))))
                .containsExactly(expected.split(" "));
    }

    @Test
    void aListOfNumbersIsNoDecimalComma() {
        assertThat(read("ids;qty/1,2;1.250/1,2,3;7").message()).contains("'1.250' may be 1.25 or 1250");
    }

    @Test
    void eitherOptionSettlesItAndTextIsLeftAlone() {
        String file = "item;qty\n1.000;950\nbolt;2.000\n";

        assertThat(quantities(Reading.of(CSV, Map.of("decimal-separator", "."), file)))
                .containsExactly("950", "2");
        assertThat(Reading.of(CSV, Map.of("decimal-separator", ",", "thousands-separator", "."), file)
                        .rows())
                .containsExactly(Row.of("1.000", 950L), Row.of("bolt", 2000L));
        assertThat(Reading.of(CSV, Map.of("guess-types", false), file).rows()).endsWith(Row.of("bolt", "2.000"));
    }

    @Test
    void itIsAlsoCaughtAfterTheSampleInMessagesAndInJsonStrings() {
        Column qty = Column.notNull("qty", DataType.UINT32);

        assertThat(read("item,qty/" + "nut,950/".repeat(100_001) + "bolt,2.000").message())
                .contains("in line 100003", "2 or 2000");
        assertThat(new Reading()
                        .values(CSV, Map.of("delimiter", ";"), "nut;950", "bolt;2.125")
                        .message())
                .contains("offset 1", "2.125 or 2125");
        assertThat(Reading.of(JsonFormats.JSON, "{\"qty\":\"2.000\"}", qty).message())
                .contains("2 or 2000");
        assertThat(Reading.of(JsonFormats.JSON, "{\"qty\":2.000}", qty).rows()).containsExactly(Row.of(2L));
    }

    @Test
    void aCommaBeforeThreeDigitsStaysTextOrNamesBothReadings() {
        String file = "item,qty/nut,950/bolt,\"2,000\"";

        assertThat(read(file).rows()).endsWith(Row.of("bolt", "2,000"));
        for (DataType type : NUMBERS) {
            assertThat(read(file, Column.nullable("qty", type)).message())
                    .contains("in line 3", "'2,000' may be 2 or 2000", "thousands-separator = \",\"");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "id\tsizes\tqty/1\t38,40\t1.250/2\t42,44\t2.517",
                "id|sizes|qty/1|38,40|1.250/2|42,44|2.517",
                "Monat;qty/01.2024;1.250/02.2024;2.000",
                "Monat;qty/11.2024;1.250/12.2024;2.000",
                "zeit;qty/08.30;1.250/14.45;2.000",
                "qty/1.250/2.000",
                "qty,total/1.250,1.234.567/2.125,2.345.678"
            })
    void weakEvidenceSettlesNothing(String file) {
        assertThat(read(file).message()).contains("'1.250' may be 1.25 or 1250");
    }

    @Test
    void aPointElsewhereDoesNotOverrideAnIntegerColumn() {
        assertThat(read("item;zeit;qty/nut;12.30;1.000/bolt;14.45;2.000", Column.notNull("qty", DataType.UINT32))
                        .message())
                .contains("'1.000' may be 1 or 1000");
    }

    @Test
    void aMessageIsReadAlikeWhereverTheRunStarts() {
        Map<String, Object> semicolons = Map.of("delimiter", ";");
        Reading commas = new Reading().values(CSV, Map.of(), "nut,950");

        assertThat(new Reading().values(CSV, semicolons, "1,50;950", "7;2.000").message())
                .contains("2 or 2000");
        assertThat(new Reading().values(CSV, semicolons, "a;0.125", "b;2.000").message())
                .contains("2 or 2000");
        assertThat(commas.values(CSV, Map.of(), "bolt,2.000").message()).contains("2 or 2000");
        assertThat(quantities(new Reading().values(CSV, Map.of("header", true), "item,qty\na,1.459")))
                .containsExactly("1.459");
    }
}
