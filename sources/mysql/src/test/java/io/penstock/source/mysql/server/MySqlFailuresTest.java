package io.penstock.source.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.PenstockException;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MySqlFailuresTest {
    @ParameterizedTest
    @CsvSource({"3032, TRANSIENT", "1053, TRANSIENT", "1045, EXTERNAL"})
    void aServerUnderMaintenanceIsWaitedForButAWrongPasswordIsNot(int code, PenstockException.Kind kind) {
        MySqlEndpoint endpoint = MySqlEndpoint.parse("mysql://app@db.example.com");

        assertThat(MySqlFailures.explain(endpoint, new SQLException("No", "HY000", code))
                        .kind())
                .isEqualTo(kind);
    }
}
