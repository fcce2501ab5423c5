package io.penstock.it.writer;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.TlsProxy;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionsIT extends WriterCase {
    private static final String LOGIN = ClickHouseServer.USER + ":" + ClickHouseServer.PASSWORD + "@";

    private static TlsProxy tls;

    @BeforeAll
    static void startProxy() throws IOException, InterruptedException {
        tls = new TlsProxy(ClickHouseServer.shared().port());
    }

    @AfterAll
    static void stopProxy() {
        tls.close();
    }

    private void load(String url, Object... settings) {
        try (Writing writing = new Writing(url, database, 1, settings)) {
            writing.land(FILE, insert(1, "a", 1));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "http://" + LOGIN + "127.0.0.1:PORT",
                "jdbc:clickhouse://127.0.0.1:PORT/?user=loader&password=p%40ss:w0rd-of-the-tests",
                "clickhouse://" + LOGIN + "127.0.0.1:9000?http_port=PORT&secure=0"
            })
    void eachFormOfUrlLogsIn(String url) {
        load(url.replace("PORT", Integer.toString(server.port())));

        assertThat(items("items")).containsExactly("1|a|1");
    }

    @Test
    void theNativeFormUsesTlsAndCarriesAnEngineAndItsSettings() {
        load(
                "clickhouse://" + LOGIN + "localhost:9440?http_port=" + tls.port()
                        + "&engine=summing_merge_tree&engine.index_granularity=64",
                "tls.ca",
                tls.file("ca.pem"));

        assertThat(lines("SELECT engine_full FROM system.tables WHERE database = '$'")
                        .get(0))
                .startsWith("SummingMergeTree")
                .contains("index_granularity = 64");
    }

    @Test
    void theNativeFormSaysWhatItTriedAndWhatToSet() {
        int closed = Scratch.freePort();

        assertThat(Writing.failureOf(
                        PenstockException.Kind.TRANSIENT,
                        () -> load("clickhouse://" + LOGIN + "127.0.0.1:9000?http_port=" + closed)))
                .contains("https://127.0.0.1:" + closed, "http_port", "secure=0")
                .doesNotContain("w0rd");
    }

    @Test
    void aPasswordKeyTakesThePlaceOfTheUrls() {
        String wrong = "http://loader:wrong-one@127.0.0.1:" + server.port();
        assertThat(externalError(() -> load(wrong)))
                .contains("user name or password")
                .doesNotContain("wrong-one");

        load(wrong, "password", ClickHouseServer.PASSWORD);

        assertThat(items("items")).containsExactly("1|a|1");
    }

    @Test
    void theVerifyModeDecidesWhatIsCheckedOfTheServersCertificate() {
        String named = "https://localhost:" + tls.port();
        String unnamed = "https://127.0.0.1:" + tls.port();
        assertThat(externalError(() -> load(named))).contains("not trusted", "tls.ca");
        assertThat(externalError(() -> load(unnamed, "tls.ca", tls.file("ca.pem"))))
                .contains("not trusted");
        assertThat(externalError(() -> load(unnamed, "tls.verify", "ca"))).contains("not trusted");

        load(named, "tls.ca", tls.file("ca.pem"));
        load(unnamed, "tls.ca", tls.file("ca.pem"), "tls.verify", "ca");
        load(unnamed, "tls.verify", "none");

        assertThat(items("items")).containsExactly("1|a|1", "1|a|1", "1|a|1");
    }

    @Test
    void aServerThatAsksForAClientCertificateGetsIt() {
        String url = "https://localhost:" + tls.mutualPort();
        assertThat(externalError(() -> load(url, "tls.ca", tls.file("ca.pem")))).contains("certificate");
        assertThat(configError(
                        () -> load(url, "tls.certificate", tls.file("client.pem"), "tls.key", tls.file("ca.pem"))))
                .contains("PKCS #8");

        load(
                url,
                "tls.ca",
                tls.file("ca.pem"),
                "tls.certificate",
                tls.file("client.pem"),
                "tls.key",
                tls.file("client.key"));

        assertThat(items("items")).containsExactly("1|a|1");
    }

    @Test
    void aServerThatNeverAnswersTimesOut() throws IOException {
        try (ServerSocket silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            assertThat(Writing.failureOf(
                            PenstockException.Kind.TRANSIENT,
                            () -> load("http://127.0.0.1:" + silent.getLocalPort(), "timeout", Duration.ofMillis(200))))
                    .contains("timed out");
        }
    }

    @Test
    void manyLanesShareASmallPool() {
        try (Writing writing = new Writing(server.url(), database, 4, "pool-size", 1)) {
            writing.land(
                    ITEMS,
                    IntStream.range(0, 20)
                            .mapToObj(id -> Change.update(key(id), item(id, "a", id)))
                            .toArray(Change[]::new));
        }

        assertThat(lines("SELECT count(), sum(qty), uniqExact(_part) FROM $.items")
                        .get(0))
                .startsWith("20|190|");
    }
}
