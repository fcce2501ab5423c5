package io.penstock.source.mongodb.state;

import io.penstock.source.mongodb.document.Json;
import io.penstock.source.mongodb.document.Shape;
import io.penstock.source.mongodb.document.Typing;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.testkit.Frozen;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.BsonTimestamp;
import org.junit.jupiter.api.Test;

class FrozenPositionTest {
    @Test
    void whatEachReleaseSavedIsRestored() {
        TableName name = new TableName("shop", "orders");
        BsonTimestamp time = new BsonTimestamp(1_800_000_000, 7);
        Shape shape = Shape.guess(
                name,
                List.of(BsonDocument.parse("{_id: 'k', v: 1, w: 2}")),
                new Typing(Typing.Layout.FIELDS, Json.RELAXED, Map.of("w", DataType.decimal(9, 2))));
        Coverage coverage = new Coverage(
                BsonDocument.parse("{locale: 'sv'}"), List.of(new Coverage.Range(new BsonString("k"), time)));
        Frozen.assertRestores(
                new MongoPosition(
                        new Place(time, "826B49D200"),
                        List.of(new Track(name, new UUID(1, 2), Track.Stage.REPLACING, shape, coverage))),
                state -> MongoPosition.restore(Optional.of(state)));
    }
}
