package io.penstock.source.mysql.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EndpointTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            mysql://app@db.example.com                                 | db.example.com:3306 | app   | ''        | ''   | PREFERRED
            mysql://app:p@ss:w/r#d+@my_db:3307/shop                    | my_db:3307          | app   | p@ss:w/r#d+ | shop | PREFERRED
            mysql://a%40b:100%25@[::1]:1/?ssl-mode=verify_identity     | [::1]:1             | a@b   | 100%      | ''   | VERIFY_IDENTITY
            jdbc:mysql://db:3306/shop?user=app&password=p@ss&useSSL=false | db:3306          | app   | p@ss      | shop | DISABLED
            JDBC:MYSQL://app@db?serverTimezone=UTC&sslMode=REQUIRED    | db:3306             | app   | ''        | ''   | REQUIRED
            """)
    void readsEachFormOfUrl(
            String url, String address, String user, String password, String database, Endpoint.Tls tls) {
        Endpoint endpoint = Endpoint.parse(url);

        assertThat(List.of(
                        endpoint.toString(),
                        endpoint.user(),
                        endpoint.password().reveal(),
                        endpoint.database(),
                        endpoint.tls()))
                .containsExactly(address, user, password, database, tls);
    }

    @ParameterizedTest
    @CsvSource({
        "postgres://app:hunter2@db, must look like",
        "mysql://app:hunter2, must look like",
        "mysql://app:hunter2@db:99999, port",
        "mysql://db?password=hunter2, must name a user",
        "mysql://app:hunter2%@db, percent sign",
        "mysql://app@db?hunter2, takes only the parameters",
        "mysql://app@db?ssl-mode=hunter2, VERIFY_CA"
    })
    void refusesABadUrlWithoutRepeatingIt(String url, String reason) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Endpoint.parse(url))
                .withMessageContaining(reason)
                .withMessageNotContaining("hunter2");
    }
}
