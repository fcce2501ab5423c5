package io.penstock.core.pipeline;

import io.penstock.core.config.PipelineConfig;
import io.penstock.core.config.RuntimeOptions;
import io.penstock.core.plugin.Catalog;
import io.penstock.core.plugin.Role;
import io.penstock.spi.Metrics;
import io.penstock.spi.PipelineIdentity;
import io.penstock.spi.PluginContext;
import io.penstock.spi.SavedState;
import io.penstock.spi.check.Findings;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.processor.FunctionFactory;
import io.penstock.spi.processor.ProcessorContext;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.Sharing;
import io.penstock.spi.writer.WriterContext;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The services that a source, processor or writer gets, whatever its role, and those that each role adds. */
class PartContext implements PluginContext {
    private final String pipeline;
    private final Optional<PipelineIdentity> identity;
    private final @Nullable SavedState savedState;
    private final Metrics metrics;
    private final Retrier retrier;

    PartContext(
            String pipeline,
            Optional<PipelineIdentity> identity,
            @Nullable SavedState savedState,
            Metrics metrics,
            Retrier retrier) {
        this.identity = identity;
        this.pipeline = pipeline;
        this.savedState = savedState;
        this.metrics = metrics;
        this.retrier = retrier;
    }

    /** The same services, for a part that goes on from the given state. */
    PartContext(PartContext services, @Nullable SavedState savedState) {
        this(services.pipeline, services.identity, savedState, services.metrics, services.retrier);
    }

    @Override
    public final String pipeline() {
        return pipeline;
    }

    @Override
    public final Optional<PipelineIdentity> identity() {
        return identity;
    }

    @Override
    public final Optional<SavedState> savedState() {
        return Optional.ofNullable(savedState);
    }

    @Override
    public final Metrics metrics() {
        return metrics;
    }

    @Override
    public final <T> T retry(Supplier<T> call) {
        return retrier.call(repeat -> call.get());
    }

    final Retrier retrier() {
        return retrier;
    }

    static final class ForWriter extends PartContext implements WriterContext {
        private final int parallelism;
        private final Committer committer;
        private final Sharing sharing;
        private final BiConsumer<String, Boolean> claims;

        ForWriter(
                PartContext services,
                int parallelism,
                Committer committer,
                Sharing sharing,
                BiConsumer<String, Boolean> claims) {
            super(services, services.savedState().orElse(null));
            this.parallelism = parallelism;
            this.committer = committer;
            this.sharing = sharing;
            this.claims = claims;
        }

        @Override
        public void claim(String place, boolean alone) {
            claims.accept(place, alone);
        }

        @Override
        public Sharing sharing() {
            return sharing;
        }

        @Override
        public int parallelism() {
            return parallelism;
        }

        @Override
        public void awaitCommitted() {
            committer.awaitIdle();
        }
    }

    static final class ForProcessor extends PartContext implements ProcessorContext {
        private final Catalog catalog;

        ForProcessor(PartContext services, Catalog catalog) {
            super(services, services.savedState().orElse(null));
            this.catalog = catalog;
        }

        @Override
        public List<FunctionFactory> functions() {
            return catalog.all(Role.FUNCTION);
        }
    }

    static final class ForSource extends PartContext implements SourceContext {
        private final Function<TableName, Optional<List<Column>>> targetColumns;
        private final Predicate<TableName> reloads;
        private final PipelineConfig config;
        private final Catalog catalog;
        private final Consumer<Findings> downstream;

        ForSource(
                PartContext services,
                PipelineConfig config,
                Catalog catalog,
                @Nullable SavedState state,
                Function<TableName, Optional<List<Column>>> targetColumns,
                Predicate<TableName> reloads,
                Consumer<Findings> downstream) {
            super(services, state);
            this.config = config;
            this.catalog = catalog;
            this.downstream = downstream;
            this.reloads = reloads;
            this.targetColumns = targetColumns;
        }

        @Override
        public Optional<List<Column>> targetColumns(TableName table) {
            return targetColumns.apply(table);
        }

        @Override
        public boolean mustReload(TableName table) {
            return reloads.test(table);
        }

        @Override
        public boolean takesBadRecords() {
            return RuntimeOptions.takesRejects(config.settings());
        }

        @Override
        public void vet(Findings findings) {
            downstream.accept(findings);
            findings.enforce();
        }

        @Override
        public List<FormatFactory> formats() {
            return catalog.all(Role.FORMAT);
        }
    }
}
