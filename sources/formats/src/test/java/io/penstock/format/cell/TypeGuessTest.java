package io.penstock.format.cell;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.format.Reading;
import io.penstock.format.delimited.DelimitedFormats;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.DataType;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TypeGuessTest {
    private static TypeGuess guess(String cells, CellSyntax token) {
        TypeGuess guess = new TypeGuess(new ValueNotation(Settings.of(Map.of()), List.of("")));
        Stream.of(cells.split(";", -1)).forEach(text -> guess.add(Cell.of(text, token), () -> "line 7"));
        return guess;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            1;-2;;9223372036854775807                          | int64
            1;18446744073709551615                             | uint64
            -1;18446744073709551615                            | decimal(38,0)
            99999999999999999999                               | decimal(38,0)
            1;007                                              | text
            1;+1                                               | text
            1;1e5                                              | text
            1;-0                                               | text
            1;NaN                                              | float64
            nan                                                | text
            1.10;25.00;7                                       | decimal(18,2)
            1.1;1.10                                           | text
            1.5;2.25;100.0;1e-05;-0                            | float64
            0.5;0.12345678901234567891                         | decimal(38,20)
            0.5;9007199254740993                               | decimal(38,1)
            true;FALSE                                         | boolean
            true;1                                             | text
            2024-01-02                                         | date
            2024-01-02;9999-12-31                              | text
            2024-01-02;0000-00-00                              | text
            01/02/2024                                         | text
            2024-01-02 03:04:05;2024-01-02T03:04:05.1234       | timestamp(6)
            2024-01-02T03:04:05Z;2024-01-02T03:04:05+05:30     | instant(0)
            2024-01-02T03:04:05Z;2024-01-02T03:04:05           | text
            ;                                                  | text
            """)
    void theGuessIsATypeThatChangesNoValue(String cells, String type) {
        assertThat(guess(cells, CellSyntax.BARE).type(SampleConventions.UNKNOWN))
                .hasToString(type);
    }

    @Test
    void jsonSaysItselfWhatIsANumber() {
        assertThat(guess("1.1;1.10;1e5", CellSyntax.NUMBER).type(SampleConventions.UNKNOWN))
                .isEqualTo(DataType.FLOAT64);
        assertThat(guess("1;2", CellSyntax.STRING).type(SampleConventions.UNKNOWN))
                .isEqualTo(DataType.TEXT);
        assertThat(guess("true", CellSyntax.STRING).type(SampleConventions.UNKNOWN))
                .isEqualTo(DataType.TEXT);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            1;2;?                            | '?' at line 7       | set null-text = ["", "?"]
            1.5;1.50;2                       | '1.50' at line 7 beside '1.5' | set columns = ["c: decimal(18,2)"]
            01/02/2024                       | '01/02/2024' at line 7 | set date-format = ["d/M/yyyy"]
            01.02.2024 8:00                  | line 7              | set date-format = ["M.d.yyyy H:mm[:ss]"]
            101,102,103;104                  | may be a list       | set thousands-separator = ","
            101,102                          | may be a list       | For 101.102, set decimal-separator = ","
            912 345 678;112                  | may be a code       | set columns = ["c: int64"]
            13/01/2024;01/13/2024            | '01/13/2024' at line 7 | unlike the dates before it
            31/01/24                         | '31/01/24' at line 7 | date-format
            2,000                            | may be 2 or 2000    | set thousands-separator = ","
            1.5;1,5                          | '1,5' at line 7     | '1.5' at line 7
            $1,234.50                        | '$1,234.50' at line 7 | unit
            007;008                          | '007' at line 7     | spelling
            1;-0                             | '-0' at line 7      | set columns = ["c: float64"]
            1; 2                             | ' 2' at line 7      | set trim = true
            1850-01-01                       | '1850-01-01' at line 7 | 1900
            2024-01-02;2024-01-02 03:04:05   | line 7              | set columns = ["c: timestamp(0)"]
            """)
    void surprisingTextIsExplained(String cells, String cause, String advice) {
        assertThat(guess(cells, CellSyntax.BARE).whyText("c", SampleConventions.UNKNOWN))
                .get()
                .asString()
                .contains(cause, advice);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            01.02.2024 8:00:05.123                                       | [2024-02-01T08:00:05.123]
            01.02.2024 8:00:05.5;01.02.2024 8:00:05.123456;01.02.2024 8:01 | [2024-02-01T08:00:05.500, 2024-02-01T08:00:05.123456, 2024-02-01T08:01]
            1/2/2024 1:00:05.25 PM                                       | [2024-02-01T13:00:05.250]
            1/2/2024 1:00:05.25PM                                        | [2024-02-01T13:00:05.250]
            01-02-2024T08:00:05.120+01:00                                | [2024-02-01T07:00:05.120Z]
            01-02-2024 08:00:05.120 UTC                                  | [2024-02-01T08:00:05.120]
            """)
    void theAdvisedDateFormatReadsFractionsOfASecond(String cells, String values) {
        String advice = guess(cells, CellSyntax.BARE)
                .whyText("c", SampleConventions.UNKNOWN)
                .orElseThrow();
        String patterns = advice.replaceFirst(".*For the day first, set date-format = \\[\"(.*?)\"]\\. For.*", "$1");

        Reading reading = Reading.of(
                DelimitedFormats.CSV,
                Map.of("date-format", List.of(patterns.split("\", \""))),
                "c\n" + cells.replace(';', '\n'));

        assertThat(reading.rows().stream().map(row -> row.get(0)).toList()).hasToString(values);
        assertThat(reading.types().get(0)).asString().matches("(timestamp|instant).*");
    }

    @Test
    void plainTextNeedsNoExplanation() {
        assertThat(guess("Ann;Bob;7", CellSyntax.BARE).whyText("c", SampleConventions.UNKNOWN))
                .isEmpty();
    }
}
