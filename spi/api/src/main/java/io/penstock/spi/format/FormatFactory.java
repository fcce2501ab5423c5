package io.penstock.spi.format;

import io.penstock.spi.Factory;
import io.penstock.spi.option.Settings;
import java.util.List;

/** Creates one record format. */
public interface FormatFactory extends Factory {
    /** The file extensions that select this format, in lower case and with no dot. */
    List<String> extensions();

    /** Creates the format from the settings of the source that reads it. */
    RecordFormat create(Settings settings);
}
