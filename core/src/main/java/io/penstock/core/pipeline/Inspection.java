package io.penstock.core.pipeline;

import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.source.SourceTables;
import io.penstock.spi.type.TablePattern;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.TargetTables;
import java.util.List;
import java.util.Map;

/** A pipeline's source, processors and targets, open for reading alone. It needs no lock. */
public final class Inspection implements AutoCloseable {
    /** One target, and the way to it. */
    public static final class Destination {
        private final String name;
        private final TargetTables tables;
        private final List<ProcessorStep> steps;

        Destination(String name, TargetTables tables, List<ProcessorStep> steps) {
            this.name = name;
            this.tables = tables;
            this.steps = steps;
        }

        public String name() {
            return name;
        }

        public TargetTables tables() {
            return tables;
        }

        /** The schemas in which a source table arrives. */
        public List<TableSchema> outputs(TableSchema source) {
            return new Chain(steps).outputs(source, name);
        }

        /** All that the processors do to a source table, for each output. It fails with a config error if that depends on earlier rows. */
        public List<Binding> bind(TableSchema source) {
            return new Chain(steps).bindStateless(source, name);
        }
    }

    private final Parts parts;
    private final SourceTables source;
    private final List<Destination> destinations;

    Inspection(Parts parts, Map<String, SavedState> states) {
        this.parts = parts;
        try {
            destinations = parts.openDestinations(states);
            source = parts.openSourceTables(states);
        } catch (RuntimeException e) {
            parts.close();
            throw e;
        }
    }

    public SourceTables source() {
        return source;
    }

    /** The source's tables that match a pattern. It fails if there are none. */
    public List<TableSchema> matching(String pattern) {
        List<TableSchema> all = source.tables();
        List<TableSchema> found = all.stream()
                .filter(table -> !pattern.isBlank() && TablePattern.of(pattern).matches(table.name()))
                .toList();
        if (found.isEmpty()) {
            throw PenstockException.config("The pipeline loads no table that matches '" + pattern + "'")
                    .remedy("Name a table as the source does, such as "
                            + all.stream().limit(3).map(TableSchema::name).toList() + ".");
        }
        return found;
    }

    public List<Destination> destinations() {
        return destinations;
    }

    @Override
    public void close() {
        source.close();
        parts.close();
    }
}
