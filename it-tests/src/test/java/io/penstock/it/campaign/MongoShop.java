package io.penstock.it.campaign;

import static org.awaitility.Awaitility.await;

import com.google.common.collect.Maps;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Aggregates;
import com.mongodb.client.model.Field;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.penstock.it.fixture.MongoServer;
import io.penstock.it.fixture.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.bson.Document;
import org.bson.conversions.Bson;

/** A replica set. Its changes of schema are new fields, and a key changes by a delete and an insert in one transaction. */
final class MongoShop implements Shop {
    private final MongoServer server = MongoServer.replicaSet();
    private final Wire wire = new Wire(server.port());
    private long serial;
    private int field;

    MongoShop() throws IOException, InterruptedException {
        collection("items").insertMany(items(0, FIRST_ROWS, "first"));
        collection("stock").insertMany(items(0, FIRST_ROWS, "first"));
        collection("events").insertMany(events(FIRST_ROWS));
    }

    @Override
    public Set<ShopTable> tables() {
        return EnumSet.of(ShopTable.ITEMS, ShopTable.EVENTS, ShopTable.STOCK);
    }

    /** The result of {@code $out} takes the collection's place. */
    @Override
    public void rewriteStock(Random random) {
        List<Bson> stages = List.of(
                Aggregates.match(Filters.ne("n", random.nextLong(97))),
                Aggregates.set(new Field<>("note", "rewritten" + random.nextInt())),
                Aggregates.out("stock"));
        await().pollInSameThread()
                .pollDelay(Duration.ZERO)
                .atMost(Duration.ofMinutes(1))
                .ignoreExceptions()
                .untilAsserted(() -> collection("stock").aggregate(stages).toCollection());
    }

    private MongoCollection<Document> collection(String name) {
        return server.client().getDatabase("shop").getCollection(name);
    }

    private static List<Document> items(long first, int count, String note) {
        return LongStream.range(first, first + count)
                .mapToObj(id -> new Document("_id", id).append("n", id % 97).append("note", note))
                .toList();
    }

    private List<Document> events(int count) {
        return LongStream.generate(() -> ++serial)
                .limit(count)
                .mapToObj(id -> new Document("_id", id).append("n", id))
                .toList();
    }

    @Override
    public void change(Random random) {
        field += field < 20 && random.nextInt(100) == 0 ? 1 : 0;
        try (ClientSession session = server.client().startSession()) {
            boolean atomic = random.nextBoolean();
            if (atomic) {
                session.startTransaction();
            }
            int size = random.nextInt(40) == 0 ? 3000 : 20;
            for (int left = 1 + random.nextInt(4); left > 0; left--) {
                change(session, random, 1 + random.nextInt(size));
            }
            if (atomic && random.nextInt(10) > 0) {
                session.commitTransaction();
            }
        }
    }

    private void change(ClientSession session, Random random, int count) {
        MongoCollection<Document> items = collection(random.nextInt(4) == 0 ? "stock" : "items");
        long first = random.nextLong(20_000);
        Bson range = Filters.and(Filters.gte("_id", first), Filters.lt("_id", first + count));
        switch (random.nextInt(8)) {
            case 0 -> {
                items.deleteMany(session, range);
                items.insertMany(session, items(first, count, count > 20 ? "many" : Shop.note(random)));
            }
            case 1 ->
                items.updateMany(session, range, random.nextBoolean() ? Updates.unset("n") : Updates.inc("n", 1L));
            case 2 -> items.updateMany(session, range, Updates.set("c" + field, (long) count));
            case 3 -> items.deleteMany(session, Filters.and(range, Filters.mod("_id", 2, 0)));
            case 4 -> items.replaceOne(session, range, new Document("note", Shop.note(random)));
            case 5 ->
                Optional.ofNullable(items.findOneAndDelete(session, range))
                        .ifPresent(old -> items.insertOne(session, old.append("_id", - ++serial)));
            default -> collection("events").insertMany(session, events(count));
        }
    }

    @Override
    public List<Map<String, String>> rows(ShopTable table) {
        return collection(table.toString())
                .find()
                .<Map<String, String>>map(document -> new TreeMap<>(Maps.transformValues(document, String::valueOf)))
                .into(new ArrayList<>());
    }

    @Override
    public String source() {
        return "type = mongodb, url = \"mongodb://127.0.0.1:" + wire.port()
                + "/shop?directConnection=true&heartbeatFrequencyMS=500\"";
    }

    @Override
    public void crash() throws IOException {
        server.crashAndRestart(() -> {});
    }

    @Override
    public Wire wire() {
        return wire;
    }

    @Override
    public void close() throws IOException {
        wire.close();
        server.close();
    }
}
