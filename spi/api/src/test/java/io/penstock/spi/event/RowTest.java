package io.penstock.spi.event;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

class RowTest {
    @Test
    void anAbsentCellNeverPassesForNull() {
        Row row = Row.builder(2).set(0, null).build();

        assertThat(row.get(0)).isNull();
        assertThat(row.isAbsent(0)).isFalse();
        assertThat(row.isComplete()).isFalse();
        assertThat(row).isNotEqualTo(Row.of(null, null));
        assertThatThrownBy(() -> row.get(1)).isInstanceOf(IllegalStateException.class);
    }

    @Test
    void aCopiedCellStaysAbsent() {
        Row copy = Row.of(1L, 2L).toBuilder().copy(1, Row.builder(1).build(), 0).build();

        assertThat(copy).isEqualTo(Row.builder(2).set(0, 1L).build());
    }

    @Test
    void aBuilderChangesNoRowThatExists() {
        Row original = Row.of(1L);
        Row.Builder builder = original.toBuilder();
        Row first = builder.set(0, 2L).build();
        builder.set(0, 3L);

        assertThat(List.of(original, first)).containsExactly(Row.of(1L), Row.of(2L));
    }

    @Test
    void aRowMadeFromAnArrayOfTextsCanGrowAndTakeOtherValues() {
        Row grown = Row.of((Object[]) "a,b".split(",")).toBuilder(3).set(1, 7L).build();

        assertThat(grown).isEqualTo(Row.builder(3).set(0, "a").set(1, 7L).build());
    }
}
