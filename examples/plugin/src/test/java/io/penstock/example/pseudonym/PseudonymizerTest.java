package io.penstock.example.pseudonym;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Secret;
import io.penstock.spi.option.Settings;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import io.penstock.testkit.ProcessorContract;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PseudonymizerTest extends ProcessorContract {
    private static final TableSchema CARDS = TableSchema.builder(new TableName("shop", "cards"))
            .column(Column.notNull("id", DataType.INT64))
            .column(Column.nullable("number", DataType.TEXT))
            .key(List.of("id"))
            .changing(true)
            .build();

    // From: printf A-1001 | openssl dgst -sha256 -hmac example
    private static final String A_1001 = "4917b266986ac3fa1643a042772db1656100245d35bd095a3798e3da57ad5199";
    private static final String UMLAUT = "1b0854cf7fc788dbc3e615ac75515e4fac875211f5cc06249b3b0e177693849b";

    private static ChangeBatch changes(String first, String second) {
        Row keyAlone = Row.builder(2).set(0, 1L).build();
        return ChangeBatch.of(
                CARDS,
                List.of(
                        Change.insert(Row.of(1L, first)),
                        Change.update(Row.of(1L, first), Row.of(1L, second)),
                        Change.update(keyAlone, Row.of(1L, null)),
                        Change.delete(keyAlone)));
    }

    @Override
    protected ProcessorFactory factory() {
        return new PseudonymPlugin();
    }

    @Override
    protected Settings settings() {
        return Settings.of(Map.of("columns", List.of("number"), "key", "example"));
    }

    @Override
    protected ChangeBatch input() {
        return changes("A-1001", "Ä-1002");
    }

    @Override
    protected ChangeBatch expectedOutput() {
        return changes(A_1001, UMLAUT);
    }

    @Test
    void aColumnThatIsMissingOrNotTextIsRefused() {
        assertThatThrownBy(() -> new Pseudonymizer(List.of("pin"), Secret.of("example")).bind(CARDS))
                .hasMessage("shop.cards has no column 'pin'");
        assertThatThrownBy(() -> new Pseudonymizer(List.of("id"), Secret.of("example")).bind(CARDS))
                .hasMessage("Column 'id' of shop.cards is int64, not text");
    }
}
