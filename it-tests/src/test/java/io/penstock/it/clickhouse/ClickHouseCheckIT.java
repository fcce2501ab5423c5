package io.penstock.it.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Examiner;
import io.penstock.source.clickhouse.ClickHouseSourceFactory;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.Bytes;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClickHouseCheckIT {
    private final Origins origins = new Origins(
            "CREATE TABLE $t (id UInt32, s String) ENGINE = MergeTree ORDER BY id",
            "INSERT INTO $t VALUES (1, 'a'), (2, '\\xff'), (3, 'c')",
            "CREATE TABLE $t_sums (n AggregateFunction(sum, UInt8)) ENGINE = MergeTree ORDER BY ()");

    @Test
    void oneBadTableHidesNoOther() {
        Examiner examiner = new Examiner(
                new ClickHouseSourceFactory(),
                origins.with("table", List.of("absent", "t_sums", "t")).settings());

        examiner.assertFinds("absent\" matches no table", "AggregateFunction");

        assertThat(examiner.check().tables())
                .map(table -> table.schema().name().name())
                .containsExactly("t");
    }

    @Test
    void aPreviewGoesOnPastBytesThatAreNotTextAndEndsAnEndlessQuery() throws InterruptedException {
        assertThat(new Examiner(new ClickHouseSourceFactory(), origins.settings())
                        .preview(5)
                        .get("t"))
                .containsExactly(
                        "[1, a]",
                        Row.of(2L, Bytes.wrap(new byte[] {-1})).toString(),
                        Row.of(3L, Bytes.ofUtf8("c")).toString());
        assertThat(new Examiner(
                                new ClickHouseSourceFactory(),
                                origins.withQuery("SELECT number FROM system.numbers")
                                        .settings())
                        .preview(2))
                .containsValue(List.of("[0]", "[1]"));
    }
}
