package io.penstock.testkit;

import io.penstock.spi.PenstockException;
import io.penstock.spi.PipelineIdentity;
import io.penstock.spi.SavedState;
import io.penstock.spi.format.FormatFactory;
import io.penstock.spi.processor.FunctionFactory;
import io.penstock.spi.processor.ProcessorContext;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableName;
import io.penstock.spi.writer.Sharing;
import io.penstock.spi.writer.WriterContext;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Stands in for the runtime in a plugin's tests. It makes each call once, with no retry. */
public final class TestContext implements SourceContext, ProcessorContext, WriterContext {
    private final Map<TableName, List<Column>> targets = new HashMap<>();
    private final RecordedMetrics metrics = new RecordedMetrics();
    private List<FormatFactory> formats = List.of();
    private volatile Map<String, Optional<PenstockException>> rollups = Map.of();
    private @Nullable SavedState savedState;

    private @Nullable PipelineIdentity identity;
    private String pipeline = "test";
    private int parallelism = 1;
    private Sharing sharing = Sharing.NONE;
    private boolean takesBadRecords;
    private Predicate<TableName> reloads = table -> false;
    private boolean isResync = true;
    private Predicate<TableName> skips = table -> false;

    public TestContext resumingFrom(@Nullable SavedState savedState) {
        this.savedState = savedState;
        return this;
    }

    public TestContext withFormats(List<FormatFactory> formats) {
        this.formats = List.copyOf(formats);
        return this;
    }

    @Override
    public List<FunctionFactory> functions() {
        return List.of();
    }

    /** Makes the source see an existing target table. */
    public TestContext withTarget(TableName table, List<Column> columns) {
        targets.put(table, List.copyOf(columns));
        return this;
    }

    /** Asks the source for a new copy of some tables, as {@code resync} does. */
    public TestContext reloading(Predicate<TableName> tables) {
        return reloading(tables, true);
    }

    /** Asks the source for a new copy of some tables, for a person or else for a repair. */
    public TestContext reloading(Predicate<TableName> tables, boolean asResync) {
        reloads = tables;
        isResync = asResync;
        return this;
    }

    @Override
    public boolean isResync() {
        return isResync;
    }

    @Override
    public boolean mustReload(TableName table) {
        return reloads.test(table);
    }

    /** Tells the source that some tables are suspended. */
    public TestContext skipping(Predicate<TableName> tables) {
        skips = tables;
        return this;
    }

    @Override
    public boolean mustSkip(TableName table) {
        return skips.test(table);
    }

    /** Asks the source to hand bad records over, as {@code on-error = reject} does. */
    public TestContext takingBadRecords() {
        takesBadRecords = true;
        return this;
    }

    @Override
    public boolean takesBadRecords() {
        return takesBadRecords;
    }

    public TestContext named(String pipeline) {
        this.pipeline = pipeline;
        return this;
    }

    public TestContext withIdentity(PipelineIdentity identity) {
        this.identity = identity;
        return this;
    }

    @Override
    public Optional<PipelineIdentity> identity() {
        return Optional.ofNullable(identity);
    }

    public TestContext withSharing(Sharing sharing) {
        this.sharing = sharing;
        return this;
    }

    @Override
    public Sharing sharing() {
        return sharing;
    }

    public TestContext withParallelism(int parallelism) {
        this.parallelism = parallelism;
        return this;
    }

    @Override
    public String pipeline() {
        return pipeline;
    }

    @Override
    public Optional<SavedState> savedState() {
        return Optional.ofNullable(savedState);
    }

    @Override
    public RecordedMetrics metrics() {
        return metrics;
    }

    @Override
    public <T> T retry(Supplier<T> call) {
        return call.get();
    }

    @Override
    public Optional<List<Column>> targetColumns(TableName table) {
        return Optional.ofNullable(targets.get(table));
    }

    @Override
    public List<FormatFactory> formats() {
        return formats;
    }

    @Override
    public int parallelism() {
        return parallelism;
    }

    @Override
    public void reportRollups(Map<String, Optional<PenstockException>> rollups) {
        this.rollups = Map.copyOf(rollups);
    }

    /** The writer's last report. */
    public Map<String, Optional<PenstockException>> reportedRollups() {
        return rollups;
    }

    /** Returns at once: a test applies commits itself, before it writes more. */
    @Override
    public void awaitCommitted() {}
}
