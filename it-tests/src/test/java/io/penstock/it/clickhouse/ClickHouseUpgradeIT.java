package io.penstock.it.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Loading;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Slow;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Slow
class ClickHouseUpgradeIT {
    private static final int ROWS = 200_000;

    @ParameterizedTest
    @ValueSource(ints = {1, ROWS})
    void aPollThatTheFirstReleaseLeftGoesOn(int rowsBeforeTheKill, @TempDir Path folder) throws IOException {
        Origins origins = new Origins(
                "CREATE TABLE $t (id UInt64, n UInt64) ENGINE = MergeTree ORDER BY id",
                "INSERT INTO $t SELECT number, number * 3 FROM numbers(" + ROWS + ")");
        Loading loading = new Loading(folder, """
                source { type = clickhouse, url = "%s/%s", table = t, ordering-column = id }
                target { engine = MergeTree, flush.rows = 5000 }
                """.formatted(Origins.SERVER.url(), origins.database));
        try (Penstock.Running old = loading.startFirstRelease()) {
            old.awaitThat(() -> loading.count("t") >= rowsBeforeTheKill);
        }
        origins.execute("INSERT INTO $t SELECT number, 7 FROM numbers(" + ROWS + ", 100)");

        assertThat(loading.catchUp().err()).contains("Resuming");

        String digest = "SELECT count(), sum(cityHash64(id, n)) FROM ";
        assertThat(loading.lines(digest + "$target.t")).isEqualTo(loading.lines(digest + origins.database + ".t"));
    }
}
