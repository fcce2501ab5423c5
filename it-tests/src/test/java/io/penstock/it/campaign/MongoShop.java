package io.penstock.it.campaign;

import com.google.common.collect.Maps;
import com.mongodb.client.ClientSession;
import com.mongodb.client.MongoCollection;
import com.mongodb.client.model.Filters;
import com.mongodb.client.model.Updates;
import io.penstock.it.fixture.MongoServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.bson.Document;
import org.bson.conversions.Bson;

/** A replica set. Its changes of schema are new fields, and a key changes by a delete and an insert in one transaction. */
final class MongoShop implements Shop {
    private final MongoServer server = MongoServer.replicaSet();
    private long serial;
    private int field;

    MongoShop() throws IOException, InterruptedException {
        collection("items").insertMany(items(0, FIRST_ROWS, "first"));
        collection("events").insertMany(events(FIRST_ROWS));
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
        MongoCollection<Document> items = collection("items");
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
    public List<Map<String, String>> rows(String table) {
        return collection(table)
                .find()
                .<Map<String, String>>map(document -> new TreeMap<>(Maps.transformValues(document, String::valueOf)))
                .into(new ArrayList<>());
    }

    @Override
    public String source(int port) {
        return "type = mongodb, url = \"mongodb://127.0.0.1:" + port
                + "/shop?directConnection=true&heartbeatFrequencyMS=500\"";
    }

    @Override
    public void crash() throws IOException {
        server.crashAndRestart(() -> {});
    }

    @Override
    public int port() {
        return server.port();
    }

    @Override
    public void close() {
        server.close();
    }
}
