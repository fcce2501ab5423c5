package io.penstock.source.oracle.server;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.PenstockException;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OracleFailuresTest {
    @ParameterizedTest
    @CsvSource({"1035, TRANSIENT", "12505, TRANSIENT", "12526, TRANSIENT", "12527, TRANSIENT", "1017, EXTERNAL"})
    void aServerUnderMaintenanceIsWaitedForButAWrongPasswordIsNot(int code, PenstockException.Kind kind) {
        OracleEndpoint endpoint = OracleEndpoint.parse("oracle://app@db.example.com/x");

        assertThat(OracleFailures.explain(endpoint, new SQLException("No", "HY000", code))
                        .kind())
                .isEqualTo(kind);
    }
}
