package frozen;

import io.penstock.spi.Plugin;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.processor.FunctionFactory;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.writer.WriterFactory;
import java.util.List;

/** A plugin as it was written for release 0.1.0. Never edit this folder: if it stops working, the SPI has broken its promise. */
public final class FrozenPlugin implements Plugin {
    @Override
    public List<SourceFactory> sources() {
        return List.of(new Counter());
    }

    @Override
    public List<ProcessorFactory> processors() {
        return List.of(new RunningTotal());
    }

    @Override
    public List<FunctionFactory> functions() {
        return List.of(new Backwards());
    }

    @Override
    public List<FormatFactory> formats() {
        return List.of(new Words());
    }

    @Override
    public List<WriterFactory> writers() {
        return List.of(new Ledger());
    }
}
