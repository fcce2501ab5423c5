package io.penstock.it.mongodb;

import static org.assertj.core.api.Assertions.assertThat;

import com.mongodb.client.model.ReplaceOptions;
import io.penstock.it.fixture.Scratch;
import io.penstock.it.fixture.Subscriber;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.bson.BsonDocument;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random writes, drops and renames, between any two polls of a source that keeps crashing. */
class MongoHistoryIT {
    private static final List<String> NAMES = List.of("in_a", "in_b", "in_c", "out_a");

    private final Database database = new Database();
    private final Set<String> existing = new HashSet<>();
    private int writes;

    static IntStream seeds() {
        return IntStream.rangeClosed(1, Scratch.size(60, 2));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void anyHistoryWithCrashesEndsEqual(int seed) {
        Random random = new Random(seed);
        for (String name : List.of("in_a", "in_b", "out_a")) {
            database.fill(name, name.equals("in_a") ? 1100 : 3, n -> "{_id: %d, v: 0}".formatted(n));
            existing.add(name);
        }
        try (Subscriber subscriber =
                database.subscriber("collections", List.of("in_*")).open().until(poll -> true)) {
            for (int round = 0; round < 14; round++) {
                for (int left = random.nextInt(5); left > 0; left--) {
                    change(random);
                }
                if (random.nextInt(3) == 0) {
                    (random.nextInt(4) == 0 ? subscriber.resync(random.nextBoolean() ? "*" : "in_a") : subscriber)
                            .open()
                            .until(poll -> true);
                }
                for (int left = random.nextInt(3); left > 0; left--) {
                    subscriber.until(poll -> true);
                }
            }
            subscriber.catchUp();

            for (String name : NAMES.subList(0, 3)) {
                assertThat(
                                subscriber.schemas().containsKey(database.table(name))
                                        ? database.lines(subscriber, name).stream()
                                                .sorted()
                                                .toList()
                                        : List.<String>of())
                        .as(name)
                        .isEqualTo(database
                                .collection(name)
                                .find()
                                .map(document -> document.getInt32("_id").getValue() + "|"
                                        + document.getInt32("v").getValue())
                                .into(new ArrayList<>())
                                .stream()
                                .sorted()
                                .toList());
            }
        }
    }

    private void change(Random random) {
        String name = NAMES.get(random.nextInt(NAMES.size()));
        String other = NAMES.get(random.nextInt(NAMES.size()));
        String id = "{_id: " + (random.nextInt(4) + (random.nextBoolean() ? 0 : 1099)) + "}";
        int choice = random.nextInt(10);
        if (choice < 2 && existing.contains(name) && !name.equals(other)) {
            database.rename(name, other);
            existing.remove(name);
            existing.add(other);
        } else if (choice == 2) {
            database.collection(name).drop();
            existing.remove(name);
        } else if (choice < 5) {
            database.delete(name, id);
        } else if (choice < 7) {
            database.update(name, id, "{$inc: {v: 1}}");
        } else {
            database.collection(name)
                    .replaceOne(
                            BsonDocument.parse(id),
                            BsonDocument.parse("{v: " + ++writes + "}"),
                            new ReplaceOptions().upsert(true));
            existing.add(name);
        }
    }
}
