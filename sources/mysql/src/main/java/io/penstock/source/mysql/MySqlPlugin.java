package io.penstock.source.mysql;

import io.penstock.spi.Plugin;
import io.penstock.spi.source.SourceFactory;
import java.util.List;

/** Provides the {@code mysql} source. */
public final class MySqlPlugin implements Plugin {
    @Override
    public List<SourceFactory> sources() {
        return List.of(new MySqlSourceFactory());
    }
}
