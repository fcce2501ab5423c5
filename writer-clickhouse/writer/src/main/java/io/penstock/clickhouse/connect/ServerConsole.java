package io.penstock.clickhouse.connect;

import io.penstock.spi.option.Settings;
import io.penstock.spi.writer.Console;
import java.io.OutputStream;
import java.util.Map;

/** Runs people's own statements. */
public final class ServerConsole implements Console {
    private final Server server;

    public ServerConsole(Settings settings) {
        server = Server.connect(
                settings,
                settings.find(ConnectionOptions.URL)
                        .flatMap(ServerUrl::database)
                        .orElse("default"),
                "console");
    }

    @Override
    public String address() {
        return server.address().toString();
    }

    @Override
    public void query(String statement, boolean forPeople, OutputStream result) {
        Map<String, String> settings = Map.of(
                "default_format", forPeople ? "PrettyCompactNoEscapes" : "TabSeparated", "wait_end_of_query", "1");
        server.call(node -> {
            node.stream(statement, settings, true, result);
            return true;
        });
    }

    @Override
    public void close() {
        server.close();
    }
}
