package io.penstock.format.typed;

import io.penstock.spi.event.Origin;
import io.penstock.spi.format.MessageReader;
import io.penstock.spi.format.RecordFormat;
import io.penstock.spi.format.RecordInput;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.format.RecordSink;
import java.io.IOException;
import java.util.List;

/** A format whose records state their own types, and are rows to insert, in files and in messages. */
public record TypedFormat(TypedReader.Opener<?> opener, TypedMessages.Decoder<?> decoder) implements RecordFormat {
    @Override
    public void sample(List<? extends RecordInput> files, RecordSink sink) throws IOException {
        TypedReader.sample(opener, files, sink);
    }

    @Override
    public RecordReader open(RecordInput file, Origin origin, RecordSink sink) throws IOException {
        return TypedReader.ofInserts(opener, file, origin, sink);
    }

    @Override
    public MessageReader openMessages(RecordSink sink) {
        return new TypedMessages(decoder, sink);
    }

    @Override
    public String unit() {
        return "record";
    }
}
