package io.penstock.runtime.source;

import io.penstock.runtime.checkpoint.Checkpoint;
import io.penstock.runtime.checkpoint.PartIds;
import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.config.PipelineConfig.Part;
import io.penstock.runtime.config.RuntimeOptions;
import io.penstock.runtime.context.PartContext;
import io.penstock.runtime.context.PartContextFactory;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.runtime.plugin.PluginRole;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.check.Findings;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.reject.RecordRereader;
import io.penstock.spi.source.CascadeReader;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Preview;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.source.SourceTables;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import jakarta.inject.Inject;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** Opens the source of a pipeline file: to stream, to check, to compare or to release. */
public final class SourceOpener {
    /** Answers {@link SourceContext#targetColumns}. */
    @FunctionalInterface
    public interface TargetColumns {
        Optional<List<Column>> of(TableName table);
    }

    private final PipelineConfig config;
    private final Part<SourceFactory> part;
    private final PluginCatalog catalog;
    private final PartContextFactory contexts;

    @Inject
    SourceOpener(PipelineConfig config, PluginCatalog catalog, PartContextFactory contexts) {
        this.config = config;
        this.part = config.source();
        this.catalog = catalog;
        this.contexts = contexts;
    }

    public PartContext context(Map<String, SavedState> states) {
        return contexts.create(PartIds.SOURCE, part, states);
    }

    /**
     * Opens the source to stream. The caller closes it.
     *
     * @param furtherChecks adds the faults of the processors and targets to the source's own
     */
    Source open(
            PartContext context, TargetColumns columns, TableInstructions tables, Consumer<Findings> furtherChecks) {
        return part.factory().open(part.settings(), new Context(context, columns, tables, furtherChecks));
    }

    public void check(Map<String, SavedState> states, TargetColumns columns, Findings findings) {
        part.factory().check(part.settings(), idleContext(states, columns), findings);
    }

    public void preview(Map<String, SavedState> states, TargetColumns columns, Preview preview)
            throws InterruptedException {
        part.factory().preview(part.settings(), idleContext(states, columns), preview);
    }

    public RecordRereader openRereader(Position position, TargetColumns columns) {
        return part.factory()
                .openRereader(
                        part.settings(), idleContext(Map.of(PartIds.SOURCE, SourceReader.save(position)), columns))
                .orElseThrow(() -> PenstockException.config(
                        "The " + part.factory().name() + " source cannot read a bad record again"));
    }

    /** The caller closes them. */
    public SourceTables openTables(PartContext context) {
        return part.factory()
                .openTables(part.settings(), context)
                .orElseThrow(() -> PenstockException.config("The "
                        + part.factory().name() + " source cannot read a table again, as verify and resync need"));
    }

    /** The caller closes it. */
    public CascadeReader openCascadeReader(PartContext context) {
        return part.factory().openCascadeReader(part.settings(), context);
    }

    /** Removes what the pipeline made at its source, and says what that was. The checkpoint is empty if none can be read. */
    public List<String> release(Optional<Checkpoint> last) {
        Optional<Checkpoint> own = last.filter(
                checkpoint -> checkpoint.sourceType().equals(part.factory().name()));
        return part.factory().release(part.settings(), context(Checkpoint.statesOf(own)));
    }

    /** The context of a source that is not opened to stream. */
    private SourceContext idleContext(Map<String, SavedState> states, TargetColumns columns) {
        return new Context(context(states), columns, TableInstructions.NONE, findings -> {});
    }

    private final class Context extends PartContext implements SourceContext {
        private final TargetColumns columns;
        private final TableInstructions tables;
        private final Consumer<Findings> furtherChecks;

        Context(
                PartContext services,
                TargetColumns columns,
                TableInstructions tables,
                Consumer<Findings> furtherChecks) {
            super(services);
            this.columns = columns;
            this.tables = tables;
            this.furtherChecks = furtherChecks;
        }

        @Override
        public Optional<List<Column>> targetColumns(TableName table) {
            return columns.of(table);
        }

        @Override
        public List<Column> replacedColumns(TableName table) {
            return tables.replacedColumns().apply(table);
        }

        @Override
        public boolean mustReload(TableName table) {
            return tables.reloads().test(table);
        }

        @Override
        public boolean isResync() {
            return tables.isResync();
        }

        @Override
        public boolean mayLoadTogether(TableName one, TableName other) {
            return tables.together().test(one, other);
        }

        @Override
        public boolean isMirror(TableName table) {
            return tables.mirrors().test(table);
        }

        @Override
        public boolean mustSkip(TableName table) {
            return tables.skips().test(table);
        }

        @Override
        public boolean takesBadRecords() {
            return RuntimeOptions.takesRejects(config.settings());
        }

        @Override
        public void vet(Findings findings) {
            furtherChecks.accept(findings);
            findings.enforce();
        }

        @Override
        public List<FormatFactory> formats() {
            return catalog.all(PluginRole.FORMAT);
        }
    }
}
