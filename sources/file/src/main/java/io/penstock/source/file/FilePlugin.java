package io.penstock.source.file;

import io.penstock.spi.Plugin;
import io.penstock.spi.source.SourceFactory;
import java.util.List;

/** Hands out the file source. */
public final class FilePlugin implements Plugin {
    @Override
    public List<SourceFactory> sources() {
        return List.of(new FileSourceFactory());
    }
}
