package io.penstock.format;

import io.penstock.format.delimited.DelimitedFactory;
import io.penstock.format.json.JsonFormatFactory;
import io.penstock.spi.Plugin;
import io.penstock.spi.format.FormatFactory;
import java.util.List;

/** Hands out the bundled record formats. */
public final class FormatsPlugin implements Plugin {
    @Override
    public List<FormatFactory> formats() {
        return List.of(
                DelimitedFactory.CSV, DelimitedFactory.TSV, JsonFormatFactory.JSON_LINES, JsonFormatFactory.JSON);
    }
}
