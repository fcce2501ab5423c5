package io.penstock.source.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Settings;
import io.penstock.testkit.TestContext;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class MySqlSourceFactoryTest {
    private final MySqlSourceFactory factory = new MySqlSourceFactory();

    @Test
    void tablesMayBeLeftOutOnlyIfTheUrlNamesADatabase() {
        List<PenstockException> problems = new ArrayList<>();
        factory.validate(Settings.of(Map.of("url", "mysql://app@db/shop")), problems::add);
        assertThat(problems).isEmpty();

        factory.validate(Settings.of(Map.of("url", "mysql://app@db")), problems::add);
        assertThat(problems)
                .map(Throwable::getMessage)
                .containsExactly("tables is required, since url names no database");
    }

    @Test
    void aServerThatHangsUpIsATransientFailure() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            CompletableFuture.runAsync(() -> {
                try {
                    server.accept().close();
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            });
            String address = "127.0.0.1:" + server.getLocalPort();
            Settings settings = Settings.of(Map.of("url", "mysql://app:hunter2@" + address + "/shop"));

            PenstockException failure =
                    catchThrowableOfType(PenstockException.class, () -> factory.open(settings, new TestContext()));
            assertThat(failure.kind()).isEqualTo(PenstockException.Kind.TRANSIENT);
            assertThat(failure).hasMessageContaining(address).hasMessageNotContaining("hunter2");
        }
    }
}
