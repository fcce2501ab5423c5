package io.penstock.spi.format;

import io.penstock.spi.type.Column;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/** Turns bytes into changes. The source calls it, on the source's thread. */
public interface RecordFormat {
    /** Works out the columns from the first records. A field that one of the known columns names takes its type. */
    List<Column> infer(InputStream input, String name, List<Column> known) throws IOException;

    /** Starts reading records as rows of the given columns. The name is for messages. */
    RecordReader open(InputStream input, String name, List<Column> columns) throws IOException;
}
