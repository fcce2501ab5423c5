package io.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.penstock.spi.SavedState;
import io.penstock.spi.state.StateInput;
import io.penstock.spi.state.StateOutput;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class FrozenValuesTest {
    private static final List<Object> VALUES = Arrays.asList(
            null,
            true,
            Long.MIN_VALUE,
            new BigInteger("18446744073709551615"),
            new BigDecimal("-1.50"),
            0.1f,
            Double.NaN,
            "\u00e9",
            "\ud800",
            Bytes.wrap(new byte[] {0, -1}),
            new UUID(1, 2),
            LocalDate.MAX,
            Duration.ofHours(-25),
            LocalDateTime.of(2025, 1, 31, 9, 30, 0, 1),
            Instant.ofEpochSecond(-1, 5),
            Map.of("k", List.of(1L)));

    private static final TableSchema SCHEMA = TableSchema.builder(new TableName("shop", "t"))
            .column(Column.notNull("id", DataType.decimal(9, 2)))
            .column(Column.nullable(
                    "seen", DataType.map(DataType.TEXT, DataType.instant(3, ZoneId.of("Asia/Kolkata")))))
            .key(List.of("id"))
            .changing(true)
            .build();

    private static final SavedState SAVED =
            new StateOutput().schema(SCHEMA).value(VALUES).finish(1);

    @Test
    void aSchemaAndAValueOfEveryClassAreReadAsEachReleaseWroteThem() {
        assertThat(Frozen.states("values", SAVED))
                .map(state -> StateInput.read(state, 1, in -> List.of(in.schema(), in.value())))
                .containsOnly(List.of(SCHEMA, VALUES));
    }

    @Test
    void aStateWithBytesLeftOverIsRefused() {
        assertThatThrownBy(() -> StateInput.read(SAVED, 1, StateInput::schema)).hasMessageContaining("damaged");
    }
}
