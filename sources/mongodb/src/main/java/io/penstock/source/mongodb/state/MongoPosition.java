package io.penstock.source.mongodb.state;

import io.penstock.spi.SavedState;
import io.penstock.spi.source.Position;
import io.penstock.spi.type.Bytes;
import java.util.List;
import java.util.Optional;
import org.bson.BsonArray;
import org.bson.BsonDocument;
import org.bson.BsonString;
import org.bson.ByteBuf;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;
import org.jspecify.annotations.Nullable;

/**
 * How far the collections and the change stream have been read. It is saved as BSON.
 *
 * @param place null if no change stream is followed
 */
public record MongoPosition(@Nullable Place place, List<Track> tracks) implements Position {
    private static final int VERSION = 1;

    /** With no state, the position before anything was read. */
    public static MongoPosition restore(Optional<SavedState> state) {
        if (state.isEmpty()) {
            return new MongoPosition(null, List.of());
        }
        BsonDocument saved = documentOf(state.get().readableUpTo(VERSION));
        return new MongoPosition(
                saved.containsKey("time")
                        ? new Place(
                                saved.getTimestamp("time"),
                                saved.getString("token").getValue())
                        : null,
                saved.getArray("collections").stream()
                        .map(track -> Track.fromBson(track.asDocument()))
                        .toList());
    }

    @Override
    public SavedState save() {
        BsonDocument saved = new BsonDocument(
                "collections",
                new BsonArray(
                        tracks.stream().map(track -> pruned(track).toBson()).toList()));
        if (place != null) {
            saved.append("time", place.time()).append("token", new BsonString(place.token()));
        }
        return new SavedState(VERSION, bytesOf(saved));
    }

    public static Bytes bytesOf(BsonDocument document) {
        ByteBuf buffer = new RawBsonDocument(document, new BsonDocumentCodec()).getByteBuffer();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return Bytes.wrap(bytes);
    }

    public static BsonDocument documentOf(Bytes bytes) {
        return new RawBsonDocument(bytes.toArray()).decode(new BsonDocumentCodec());
    }

    /** A finished copy's ranges matter only until the stream has passed them. */
    private Track pruned(Track track) {
        boolean passed = track.stage() == Track.Stage.LOADED
                && (place == null || !track.coverage().reaches(place.time()));
        return passed ? track.with(Coverage.NONE) : track;
    }

    @Override
    public String describe() {
        return tracks.stream()
                .filter(track -> track.stage() != Track.Stage.LOADED)
                .findFirst()
                .map(track -> "copying " + track.name())
                .orElse(place == null ? "the end of the copy" : place.toString());
    }
}
