package io.penstock.format.avro;

import io.penstock.format.text.ChangeEventGuard;
import io.penstock.format.text.DeclaredFormat;
import io.penstock.format.typed.TypedFormat;
import io.penstock.spi.format.FormatFactory;
import java.util.List;

/** Avro, in files and in messages. */
public final class AvroFormat {
    public static final FormatFactory FACTORY = ChangeEventGuard.around(new DeclaredFormat(
            "avro",
            "Avro container files, and messages in a schema registry's wire format.",
            List.of("avro"),
            AvroMessageDecoder.OPTIONS,
            settings ->
                    new TypedFormat(file -> AvroContainerReader.open(file.open()), new AvroMessageDecoder(settings))));

    private AvroFormat() {}
}
