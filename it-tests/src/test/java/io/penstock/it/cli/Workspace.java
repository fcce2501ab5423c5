package io.penstock.it.cli;

import io.penstock.it.fixture.ClickHouseServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A test's folder and database, with a pipeline file that loads the one into the other. */
record Workspace(Path folder, ClickHouseServer server, String database) {
    static Workspace in(Path folder) {
        return in(folder, ClickHouseServer.shared());
    }

    static Workspace in(Path folder, ClickHouseServer server) {
        return new Workspace(folder, server, server.newDatabase());
    }

    Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    /** A pipeline from {@code orders.csv} to the table {@code orders}, with further lines that may override any key. */
    Path pipeline(String... lines) throws IOException {
        return write("shop.conf", """
                source { type = file, path = "orders.csv" }
                target { url = "%s", database = %s }
                %s
                """.formatted(server.url(), database, String.join("\n", lines)));
    }

    Path checkpoint() {
        return folder.resolve("state/shop/checkpoint");
    }

    String table(String name) {
        return database + "." + name;
    }

    List<String> rows(String table) {
        return server.lines("SELECT * FROM " + table(table) + " ORDER BY ALL");
    }

    long count() {
        return server.count(table("orders"));
    }
}
