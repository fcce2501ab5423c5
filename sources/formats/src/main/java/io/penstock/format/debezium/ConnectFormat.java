package io.penstock.format.debezium;

import io.penstock.format.json.JsonFormats;
import io.penstock.format.text.ChangeEventGuard;
import io.penstock.format.text.DeclaredFormat;
import io.penstock.format.text.Fields;
import io.penstock.format.text.Meaning;
import io.penstock.format.text.Sample;
import io.penstock.format.text.TextFormat;
import io.penstock.format.text.Typing;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Origin;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.format.RecordSink;
import io.penstock.spi.option.Settings;
import io.penstock.spi.type.Bytes;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Records as Kafka Connect's JSON converter writes them with their schemas. Each is a row to insert. */
public final class ConnectFormat implements Meaning {
    public static final FormatFactory FACTORY = ChangeEventGuard.around(new DeclaredFormat(
            "connect-json",
            "JSON records that each have a Kafka Connect schema and a payload.",
            List.of(),
            TextFormat.OPTIONS,
            settings -> new TextFormat(settings, JsonFormats.syntax(new ConnectFormat(settings)))));

    private final Settings settings;

    private ConnectFormat(Settings settings) {
        this.settings = settings;
    }

    @Override
    public Records reading(Fields fields, Typing typing, RecordSink sink) {
        Images images = new Images(typing, new DeclaredValues(settings, typing), sink);
        return new Envelope.Taker(fields) {
            @Override
            void take(Envelope record, Origin origin, long offset, @Nullable Bytes key) {
                if (record.schema() == null) {
                    throw PenstockException.data("The record has no schema beside a payload")
                            .remedy("For plain JSON, set format = json.");
                }
                sink.add(Change.insert(images.plain(record.members(), record.schema()))
                        .from(origin, offset));
            }
        };
    }

    /** The records bring their own types when they are read. */
    @Override
    public Records sampling(Fields fields, Sample sample) {
        return new Envelope.Taker(fields) {
            @Override
            void take(Envelope record, Origin origin, long offset, @Nullable Bytes key) {}
        };
    }
}
