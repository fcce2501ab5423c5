package io.penstock.it.campaign;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import io.penstock.it.fixture.Minio;
import io.penstock.it.fixture.Wire;
import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;

/** A bucket that gains CSV objects, whose names come in no order. */
final class S3Shop implements Shop {
    private final Minio store = new Minio();
    private final Wire wire = new Wire(store.port());
    private long serial;

    S3Shop() throws IOException, InterruptedException {
        upload("first", FIRST_ROWS);
    }

    private void upload(String name, int rows) {
        store.put(
                "events/" + name + ".csv",
                LongStream.generate(() -> ++serial)
                        .limit(rows)
                        .mapToObj(id -> id + "," + id + "\n")
                        .collect(joining("", "id,n\n", "")));
    }

    @Override
    public Set<ShopTable> tables() {
        return EnumSet.of(ShopTable.EVENTS);
    }

    @Override
    public void change(Random random) {
        upload(
                random.nextInt(10) + "/" + Long.toHexString(random.nextLong()),
                1 + random.nextInt(random.nextInt(40) == 0 ? 3000 : 20));
    }

    @Override
    public List<Map<String, String>> rows(ShopTable table) {
        return store.texts().stream()
                .flatMap(text -> text.lines().skip(1))
                .map(Splitter.on(',')::splitToList)
                .map(cells -> Map.of("id", cells.get(0), "n", cells.get(1)))
                .toList();
    }

    /** At the default interval, each fault would wait ten seconds for an insert. */
    @Override
    public String source() {
        return "type = file, path = \"s3://" + Minio.BUCKET
                + "/events/**.csv\", table = events, follow = true, poll-interval = 1s, " + Minio.keys(wire.port());
    }

    @Override
    public String tableKeys() {
        return "key-columns = [id]";
    }

    @Override
    public void crash() throws IOException {
        store.kill();
        store.start();
    }

    @Override
    public Wire wire() {
        return wire;
    }

    @Override
    public void close() throws IOException {
        wire.close();
        store.close();
    }
}
