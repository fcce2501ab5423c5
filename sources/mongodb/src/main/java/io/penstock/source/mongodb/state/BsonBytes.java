package io.penstock.source.mongodb.state;

import io.penstock.spi.type.Bytes;
import org.bson.BsonDocument;
import org.bson.ByteBuf;
import org.bson.RawBsonDocument;
import org.bson.codecs.BsonDocumentCodec;

/** Documents as they are saved. */
public final class BsonBytes {
    private BsonBytes() {}

    public static Bytes of(BsonDocument document) {
        ByteBuf buffer = new RawBsonDocument(document, new BsonDocumentCodec()).getByteBuffer();
        byte[] bytes = new byte[buffer.remaining()];
        buffer.get(bytes);
        return Bytes.wrap(bytes);
    }

    public static BsonDocument read(Bytes bytes) {
        return new RawBsonDocument(bytes.toArray()).decode(new BsonDocumentCodec());
    }
}
