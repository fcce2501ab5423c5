package io.penstock.format.text;

import static io.penstock.format.delimited.DelimitedFormats.CSV;
import static io.penstock.format.json.JsonFormats.JSON;
import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.format.Reading;
import io.penstock.spi.event.Row;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.UnrepresentableValue;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Files as people save them. In the tables, {@code ~} ends a line. */
class OrdinaryFilesTest {
    private static Reading read(FormatFactory format, String lines, Column... target) {
        return Reading.of(format, lines.replace('~', '\n') + "\n", target);
    }

    private static String lastColumn(Reading reading) {
        int last = reading.names().size() - 1;
        return reading.types().get(last) + " "
                + reading.rows().stream().map(row -> row.get(last)).toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            rate~.097~.091                              | decimal(18,3) [0.097, 0.091]
            rate~.5~-.25                                | float64 [0.5, -0.25]
            change~-1.50~2.5                            | decimal(18,2) [-1.50, 2.50]
            change~−1.50~(2.25)~3.75-~４.００            | decimal(18,2) [-1.50, -2.25, -3.75, 4.00]
            id;change~1;(1.200,50)~2;7                  | decimal(18,2) [-1200.50, 7.00]
            level~1.50~nan~2.25                         | float64 [1.5, NaN, 2.25]
            mass~3750~NA~3250                           | int64 [3750, null, 3250]
            mass~NULL~n/a~#N/A~1.5                      | float64 [null, null, null, 1.5]
            day~2024-01-31~NA                           | date [2024-01-31, null]
            id;price~1;1212,50~2;7,25                   | decimal(18,2) [1212.50, 7.25]
            id;price~1;1.212,50~2;7,5~3;2.000           | decimal(18,2) [1212.50, 7.50, 2000.00]
            id;price~1;1 212,5~2;7                      | float64 [1212.5, 7.0]
            id;price~1;1'212.50~2;7.25                  | decimal(18,2) [1212.50, 7.25]
            id,price~1,"1,212.50"~2,7.25                | decimal(18,2) [1212.50, 7.25]
            id,n~1,"1,234,567"~2,"2,000"                | int64 [1234567, 2000]
            id;n~1;1.234.567~2;2.000                    | int64 [1234567, 2000]
            id;n~1;0,125~2;2,000                        | decimal(18,3) [0.125, 2.000]
            rate,n~1.5,"2,000"~2.5,950                  | int64 [2000, 950]
            rate,n~1.5,"101,102"~2.5,"1,234"            | int64 [101102, 1234]
            rate,n~1.5,"101,102"~2.5,"250,000"          | int64 [101102, 250000]
            rate,n~1.5,"101,102"~2.5,"-101,103"         | int64 [101102, -101103]
            rate,n~1.5,"101,102"~2.5,"101,102.25"       | decimal(18,2) [101102.00, 101102.25]
            price;n~7,25;1 234~1,50;3                   | int64 [1234, 3]
            price;n~7,25;1'234~1,50;3                   | int64 [1234, 3]
            n~912 345 678~12 500                        | int64 [912345678, 12500]
            n~912 345 678~5 400 000                     | int64 [912345678, 5400000]
            n~912 345 678~-912 345 678                  | int64 [912345678, -912345678]
            id;n~1;912.345.678~2;2.000                  | int64 [912345678, 2000]
            id,price~1,"19,99"~2,"10,15"                | decimal(18,2) [19.99, 10.15]
            id;rate~1;1,2~2;3,4                         | float64 [1.2, 3.4]
            id,n~1,"98,100,101"~2,"12,345,678"          | int64 [98100101, 12345678]
            a,b~"1.212,50","1,2"~"7,25","3,4"           | float64 [1.2, 3.4]
            rate;n~1,5;2,125                            | decimal(18,3) [2.125]
            id,day~1,31.01.2024~2,15.11.2024            | date [2024-01-31, 2024-11-15]
            id,day~1,1/2/2024~2,11/15/2024              | date [2024-01-02, 2024-11-15]
            id,day~1,2024/1/5                           | date [2024-01-05]
            start,end~31.01.2024,01.02.2024             | date [2024-02-01]
            at~1/31/2024 12:05 AM~2/1/2024 1:05:09 PM   | timestamp(0) [2024-01-31T00:05, 2024-02-01T13:05:09]
            """)
    void theOneReadingThatFitsIsTaken(String lines, String column) {
        assertThat(lastColumn(read(CSV, lines))).isEqualTo(column);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            price~1.5~1.50~2                            | [1.5, 1.50, 2]
            a,b~31.01.2024,01/02/2024                   | [01/02/2024]
            version;n~1.5;2,125                         | [2,125]
            note~1~(2)                                  | [1, (2)]
            id;n~1;950~2;(2.000)                        | [950, (2.000)]
            country~NO~NA                               | [NO, NA]
            country~NA                                  | [NA]
            day~01.02.2024                              | [01.02.2024]
            day~13/01/2024~01/13/2024                   | [13/01/2024, 01/13/2024]
            a,b,c~13/1/2024,1/13/2024,1/2/2024          | [1/2/2024]
            id,n~1,"2,000"~2,950                        | [2,000, 950]
            id;n~1;1.5~2;1,5                            | [1.5, 1,5]
            id;n~1;1,5~2;1.5                            | [1,5, 1.5]
            rate,ids~1.5,"1,2"                          | [1,2]
            ids,qty~"1,2","2,000"~"3,4",15              | [2,000, 15]
            ids,qty~"1,2","2,000"                       | [2,000]
            id,tags~1,"3,40"~2,"3,4"                    | [3,40, 3,4]
            version~1.2.2024~1.13.2024                  | [1.2.2024, 1.13.2024]
            host~192.168.100.200~10.100.100.100         | [192.168.100.200, 10.100.100.100]
            phone~601 234 567~602 345 678               | [601 234 567, 602 345 678]
            phone~912 345 678~912345679~112             | [912 345 678, 912345679, 112]
            phone~912 345 678~34 912 345 000            | [912 345 678, 34 912 345 000]
            phone~912.345.678~34.912.345.678            | [912.345.678, 34.912.345.678]
            ids~101 102~101 102 103~104                 | [101 102, 101 102 103, 104]
            rate,ids~1.5,"101,102"~2.5,7                | [101,102, 7]
            rate,ids~1.5,"101,102,103"~2.5,-1           | [101,102,103, -1]
            ip~192.168.100.200~172.116.100.201~-1       | [192.168.100.200, 172.116.100.201, -1]
            phone~612 345 678~613 345 679~-1            | [612 345 678, 613 345 679, -1]
            rate;ids~1,5;101,102                        | [101,102]
            id,ids~1,"101,102"~2,"101,102,103"~3,104    | [101,102, 101,102,103, 104]
            phone~612.345.678~613.345.679~1234          | [612.345.678, 613.345.679, 1234]
            id;phone~1;612.345.678~2;112233             | [612.345.678, 112233]
            id,ids~1,"98,100,101"~2,"101,102"           | [98,100,101, 101,102]
            id,ids~1,"1,2"~2,"3,4"~3,7                  | [1,2, 3,4, 7]
            id,ids~1,"2,1"~2,"3,7"                      | [2,1, 3,7]
            ids,qty~"101,102,103","2,000"               | [2,000]
            """)
    void whatHasTwoReadingsStaysAsItIsWritten(String lines, String values) {
        assertThat(lastColumn(read(CSV, lines))).isEqualTo("text " + values);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            country,2022,2023~Norway,5.4,5.5                       | [country, 2022, 2023] | float64 [5.5]
            place,1/22/20~Oslo,4                                   | [place, 1/22/20]      | int64 [4]
            Sales report,,~,,~id,name,qty~1,a,3                    | [id, name, qty]       | int64 [3]
            Sales~id,qty~1,3                                       | [id, qty]             | int64 [3]
            Sales, by day~~id;name;qty~1;a;3                       | [id, name, qty]       | int64 [3]
            "Source","Bank",~~"Name","Code","1960","1961",~"A","a","1","2.5",| [Name, Code, 1960, 1961] | float64 [2.5]
            Day;Level;Temp;;,,~10/03/2004;2,6;13,6;;               | [Day, Level, Temp]    | float64 [13.6]
            name;size, net~a;1~b;2                                 | [name, size, net]     | int64 [1, 2]
            ,a,b~x,y,z~u,v,w                                       | [column_1, a, b]      | text [z, w]
            """)
    void theHeaderIsFound(String lines, String names, String column) {
        Reading reading = read(CSV, lines);

        assertThat(reading.names()).hasToString(names);
        assertThat(lastColumn(reading)).isEqualTo(column);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nut,2000~bolt,950                       | set header = false
            Ann,1990,1991~Bob,1985,1999             | set header = false
            bolt,2000,NA~nut,150,3.5                | set header = false
            libfoo,1.2.3~libbar,2.0                 | set header = false
            name,,~ann,oslo,no~bob,rome,it          | set skip-lines = 1
            Ann,2024-01-31~Bob,2024-02-01           | set header = false
            id,n~1,2~~a,b,c~1,2,3~4,5,6~7,8,9       | set skip-lines = 3
            name~Smith, John~Doe, Jane              | set skip-lines = 1
            name;price, net~a;1,5                   | set delimiter = ";"
            price~1,50~2,75                         | holds commas, set delimiter = ";"
            price~2~1,50                            | holds commas, set delimiter = ";"
            note~x~a;b,c                            | holds commas, set delimiter = tab
            """)
    void aLayoutInDoubtIsRefusedWithItsOption(String lines, String advice) {
        assertThat(read(CSV, lines).message()).contains(advice);
    }

    @Test
    void aFileOfOneColumnLoadsWithTheAdvisedDelimiter() {
        assertThat(lastColumn(Reading.of(CSV, Map.of("delimiter", ";"), "price\n1,50\n2,75\n")))
                .isEqualTo("decimal(18,2) [1.50, 2.75]");
    }

    @Test
    void aRecordBelowATitleKeepsItsLine() {
        assertThat(read(CSV, "Sales,~,~id,qty~1,3~2").message()).startsWith("in line 5:");
    }

    @Test
    void anExistingTableKeepsItsTypesAndTakesTheFilesNotation() {
        Reading reading = read(
                CSV,
                "day;price;note~31.01.2024;7,5;NA~01.02.2024;NA;1,5",
                Column.notNull("day", DataType.DATE),
                Column.nullable("price", DataType.decimal(9, 2)),
                Column.nullable("note", DataType.TEXT));

        assertThat(reading.rows())
                .containsExactly(
                        Row.of(LocalDate.of(2024, 1, 31), new BigDecimal("7.50"), "NA"),
                        Row.of(LocalDate.of(2024, 2, 1), null, "1,5"));
    }

    @Test
    void aLaterFileIsReadAlike() {
        Reading reading = read(CSV, "price;day~7,25;31.01.2024").text(CSV, Map.of(), "price;day\n2.000;01.02.2024\n");

        assertThat(reading.rows()).last().isEqualTo(Row.of(new BigDecimal("2000.00"), LocalDate.of(2024, 2, 1)));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1,50;01.13.2024         | '01.13.2024' is not a valid date
            1.50;31.01.2024         | '1.50' is not a number
            1.500;31.01.2024~2.5;   | '1.500' may be 1.5 or 1500
            NA;31.01.2024           | set null-text = ["", "\\\\N", "NA"]
            """)
    void aLaterFileThatContradictsTheFirstIsAnError(String records, String problem) {
        Reading reading =
                read(CSV, "price;day~7,25;31.01.2024").text(CSV, Map.of(), "price;day\n" + records.replace('~', '\n'));

        assertThat(reading.message()).startsWith("in line 2:").contains(problem);
        assertThat(reading.changes()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            price,day~7,01/03/2024~8,03/15/2024 | '01/03/2024' could be misread
            price,day~"1,200",~15,              | '1,200' could be misread
            price;day~1,200;~1,200.50;          | '1,200' could be misread
            """)
    void aLaterFileInAnotherNotationLoadsNoRow(String lines, String problem) {
        Reading reading = read(CSV, "price;day~7,25;31/01/2024").text(CSV, Map.of(), lines.replace('~', '\n'));

        assertThat(reading.message()).startsWith("in line 2:").contains(problem);
        assertThat(reading.changes()).hasSize(1);
    }

    @Test
    void anotherColumnsDecimalCommasMakeNoFractionOfAnInteger() {
        Reading reading = read(
                CSV,
                "rate;qty~1,5;2,000",
                Column.nullable("rate", DataType.FLOAT64),
                Column.nullable("qty", DataType.INT64));

        assertThat(reading.message()).contains("may be 2 or 2000");
    }

    @Test
    void aListWithBarsIsNoTableBelowATitle() {
        assertThat(read(CSV, "entry~login|failed~retries|3~retries|7").message())
                .contains("set skip-lines = 0");
    }

    @Test
    void aGuessedMapOfNumbersTakesALaterText() {
        Reading reading =
                read(JSON, "{\"user\":{\"id\":7}}").text(JSON, Map.of(), "{\"user\":{\"id\":8,\"name\":\"ann\"}}");

        assertThat(reading.rows()).last().isEqualTo(Row.of(Map.of("id", "8", "name", "ann")));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            [1]         | {"a":1}
            [1]         | 7
            ["a"]       | "b"
            [1]         | "[2]"
            [0.5]       | ["a"]
            {"a":1}     | [1]
            {"a":"b"}   | true
            {"a":1}     | {"a":1,"a":2}
            """)
    void aGuessedListOrMapPassesOnAValueOfAnotherShapeAsJson(String sampled, String later) {
        String first = "{\"v\":" + sampled + "}\n";

        Reading reading =
                Reading.of(JSON, first).text(JSON, Map.of(), first + first + "{\"v\":" + later + "}\n" + first);

        Row usual = reading.rows().get(0);
        assertThat(reading.rows())
                .containsExactly(usual, usual, usual, Row.of(UnrepresentableValue.printed(later)), usual);
    }

    @Test
    void aDeclaredListRefusesAnotherShape() {
        assertThat(Reading.of(JSON, Map.of("columns", List.of("v: array<int64>")), "{\"v\":7}")
                        .message())
                .contains("'7' is not an array");
    }

    @Test
    void emptyRowsAreCountedAlsoInBlocksThatOtherThreadsParse() {
        StringBuilder text = new StringBuilder("id,name\n");
        IntStream.range(0, 200_000)
                .forEach(id -> text.append(id).append(id % 1000 == 999 ? ",x\n,\n\n" : ",some name\n"));

        Reading reading = Reading.of(CSV, text.toString());

        assertThat(reading.rows()).hasSize(200_000);
        assertThat(reading.emptyRows()).isEqualTo(400);
        assertThat(read(CSV, "id,name~~1,a~,~2,b~").emptyRows()).isEqualTo(3);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {"v":["a","b"]}~{"v":[]}~{"v":null}~{"v":[null]} | array<text> [[a, b], [], null, [null]]
            {"v":[1,2]}~{"v":[2.5]}                          | array<float64> [[1.0, 2.0], [2.5]]
            {"v":{"a":true}}~{"v":{}}                        | map<text,boolean> [{a=true}, {}]
            {"v":[1,"a"]}                                    | json [[1,"a"]]
            {"v":[[1]]}                                      | json [[[1]]]
            {"v":[1]}~{"v":{"a":1}}                          | json [[1], {"a":1}]
            {"v":[1]}~{"v":2}                                | json [[1], 2]
            {"v":{"a":1,"a":2}}                              | json [{"a":1,"a":2}]
            {"v":[]}                                         | json [[]]
            """)
    void listsAndMapsOfOneKindOfPlainValueAreTyped(String lines, String column) {
        assertThat(lastColumn(read(JSON, lines))).isEqualTo(column);
    }

    @Test
    void recordsAreTakenFromTheArrayAtAPath() {
        String pages = """
                {"data":[{"id":0}],"result":{"skip":{"items":[{"id":0}]},"items":[{"id":1},{"id":2}],"next":[7]},"count":2}
                {"result":{"items":[]}}
                {"result":{"items":[{"id":3}]}}
                """;
        Map<String, Object> options = Map.of("records-at", "result.items");
        List<Row> rows = List.of(Row.of(1L), Row.of(2L), Row.of(3L));

        assertThat(Reading.of(JSON, options, pages).rows()).isEqualTo(rows);
        assertThat(new Reading().values(JSON, options, pages.lines().toArray()).rows())
                .isEqualTo(rows);
        assertThat(Reading.of(JSON, options, pages + "{\"result\":{\"items\":7}}")
                        .message())
                .startsWith("in line 4: The document has no array at 'result.items'");
    }

    @Test
    void aBadRecordAtAPathCanBeSetAsideAndReadAgain() {
        Map<String, Object> options = Map.of("records-at", "data");

        Reading reading = new Reading(Column.notNull("id", DataType.INT64))
                .takingBadRecords()
                .text(JSON, options, "{\"data\":[{\"id\":\"x\"},{\"id\":2}]}");
        Reading again = new Reading();
        JSON.create(Settings.of(options))
                .openSetAside(again)
                .read(Reading.message(null, reading.setAside().get(0).text(), 0));

        assertThat(reading.rows()).containsExactly(Row.of(2L));
        assertThat(again.rows()).containsExactly(Row.of("x"));
    }
}
