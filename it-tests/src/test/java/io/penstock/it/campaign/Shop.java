package io.penstock.it.campaign;

import static java.util.stream.Collectors.joining;

import io.penstock.it.fixture.Wire;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;

/** A source on a server of its own, which a pipeline reaches through a proxy. */
interface Shop extends AutoCloseable {
    int FIRST_ROWS = 5000;

    Set<ShopTable> tables();

    /** The proxy that has all of a pipeline's connections to it. */
    Wire wire();

    /** The keys of its source in a pipeline file. */
    String source();

    /** The keys that a target needs for each of its tables. */
    default String tableKeys() {
        return "";
    }

    /** Changes the rows of {@link ShopTable#STOCK}, if it has that, in a way that its log does not spell out. */
    default void rewriteStock(Random random) {}

    default int truncatesOfStock() {
        return 0;
    }

    /** Makes one random change, small or large. While the server is down that fails. */
    void change(Random random) throws Exception;

    /** Ends whatever a failed change has left open. */
    default void settle() {}

    /** As {@code kill -9} and a restart. */
    void crash() throws Exception;

    /** The rows of a table as the server itself gives them, each as the text of its cells that are not NULL. */
    List<Map<String, String>> rows(ShopTable table) throws Exception;

    @Override
    void close() throws IOException;

    static String note(Random random) {
        // Now and then one that PostgreSQL stores out of line, since it does not compress.
        return random.ints(random.nextInt(40) == 0 ? 3000 : 3, 0, 1 << 20)
                .mapToObj(Integer::toHexString)
                .collect(joining("é"));
    }
}
