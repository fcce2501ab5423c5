package io.penstock.runtime.run;

import io.penstock.runtime.Declared;
import io.penstock.runtime.checkpoint.Checkpoint;
import io.penstock.runtime.checkpoint.CheckpointStore;
import io.penstock.runtime.checkpoint.PipelineState;
import io.penstock.runtime.config.CommandText;
import io.penstock.runtime.config.PipelineConfig;
import io.penstock.runtime.config.PipelineFile;
import io.penstock.runtime.context.PipelineModule;
import io.penstock.runtime.context.StopSignal;
import io.penstock.runtime.context.Wiring;
import io.penstock.runtime.folder.Folders;
import io.penstock.runtime.plugin.PluginCatalog;
import io.penstock.runtime.status.PipelineMonitor;
import io.penstock.spi.Factory;
import io.penstock.spi.Lease;
import io.penstock.spi.PenstockException;
import io.penstock.spi.PluginContext;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Settings;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.processor.ProcessorContext;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.source.Meter;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.store.StateLock;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A source, a disk and targets in memory, which outlive a run. Each step is logged, and a test can make it fail. */
public final class PipelineRig implements CheckpointStore {
    public static final TableSchema TABLE = TableSchema.builder(TableName.of("numbers"))
            .column(Column.notNull("n", DataType.INT64))
            .build();

    public Optional<Lease> lease = Optional.empty();

    /** What the source holds. Each event is one poll. */
    public final List<Event> stream = new CopyOnWriteArrayList<>();

    final List<Factory> further = new ArrayList<>();
    final List<String> log = new CopyOnWriteArrayList<>();
    final Map<String, MemoryTable> tables = new ConcurrentHashMap<>();

    /** Called with each step, on its thread, before the step has its effect and again, after "did ", once it has. */
    public volatile Consumer<String> onStep = step -> {};

    volatile Poll.Progress atTheEnd = Poll.Progress.FINISHED;
    volatile boolean isEndless;

    /** Whether the source's first poll gives only the position at which it was opened. */
    volatile boolean announcesPosition;

    volatile StopSignal stop;
    volatile Checkpoint saved;
    volatile PipelineMonitor monitor;
    volatile Meter meter;
    volatile InstantSource clock = InstantSource.system();
    private final Path file;

    public record Offset(int next) implements Position {
        @Override
        public SavedState save() {
            return state(next);
        }

        @Override
        public String describe() {
            return Integer.toString(next);
        }
    }

    public PipelineRig(Path folder) {
        file = folder.resolve("test.conf");
    }

    static Event rows(long... numbers) {
        return ChangeBatch.of(
                TABLE,
                LongStream.of(numbers).mapToObj(n -> Change.insert(Row.of(n))).toList());
    }

    static SavedState state(Object text) {
        return new SavedState(1, Bytes.ofUtf8(text.toString()));
    }

    static int restored(PluginContext context) {
        return context.savedState()
                .map(state -> Integer.parseInt(state.bytes().asUtf8()))
                .orElse(0);
    }

    public Pipeline.Outcome run(String config) throws IOException, InterruptedException {
        return run(config, Pipeline.Until.FINISHED);
    }

    public Pipeline.Outcome run(String config, Pipeline.Until until) throws IOException, InterruptedException {
        PluginCatalog catalog = catalog();
        stop = new StopSignal();
        PipelineConfig pipeline = config(config, catalog);
        monitor = new PipelineMonitor(pipeline, InstantSource.system());
        return new PipelineRunner(pipeline, catalog, this, monitor, CommandText.UNKNOWN).run(until, stop, clock);
    }

    PluginCatalog catalog() {
        return Declared.catalog(
                Stream.concat(Stream.of(new Replay(), new Summing(), new MemoryTable.Writers(this)), further.stream())
                        .toArray(Factory[]::new));
    }

    PipelineConfig config(String lines, PluginCatalog catalog) throws IOException {
        return PipelineFile.read(
                Files.writeString(file, "source { type = replay, retry.initial-delay = 1ms }\n" + lines), catalog);
    }

    public Pipeline pipeline(String config) throws IOException {
        PluginCatalog catalog = catalog();
        PipelineConfig pipeline = config(config, catalog);
        return Wiring.create(
                Pipeline.class, new PipelineModule(pipeline, catalog), RunModule.unwatched(pipeline, this));
    }

    void step(String name, Runnable effect) {
        onStep.accept(name);
        effect.run();
        log.add(name);
        onStep.accept("did " + name);
    }

    /** Makes the first step of this name fail. */
    void failOnce(String name, PenstockException failure) {
        AtomicBoolean struck = new AtomicBoolean();
        onStep = onStep.andThen(step -> {
            if (step.equals(name) && !struck.getAndSet(true)) {
                throw failure;
            }
        });
    }

    List<String> logOf(String verbs) {
        return log.stream().filter(step -> step.matches("(" + verbs + ")\\b.*")).toList();
    }

    List<Long> rowsOf(String table) {
        return tables.get(table).rows();
    }

    @Override
    public PipelineState state() {
        return PipelineState.inFolder(file.resolveSibling("state/test"));
    }

    @Override
    public StateLock lock() {
        StateLock lock = Folders.withNoLock(file.resolveSibling("state/test"));
        return lease.map(held -> Folders.leased(lock, held)).orElse(lock);
    }

    @Override
    public Optional<Checkpoint> load() {
        return Optional.ofNullable(saved);
    }

    @Override
    public void save(Checkpoint checkpoint) {
        step("save " + checkpoint.position() + " with " + checkpoint.pending().size(), () -> saved = checkpoint);
    }

    private final class Replay extends Declared implements SourceFactory {
        Replay() {
            super("replay");
        }

        @Override
        public boolean isEndless(Settings settings) {
            return isEndless;
        }

        @Override
        public Source open(Settings settings, SourceContext context) {
            AtomicInteger next = new AtomicInteger();
            step("open " + restored(context), () -> next.set(restored(context)));
            AtomicBoolean mustAnnounce = new AtomicBoolean(announcesPosition);
            return new Source() {
                @Override
                public Poll poll() throws InterruptedException {
                    if (mustAnnounce.getAndSet(false)) {
                        return Poll.of(List.of(), new Offset(next.get()));
                    }
                    if (next.get() == stream.size()) {
                        Thread.sleep(atTheEnd == Poll.Progress.BEHIND ? Long.MAX_VALUE : 1);
                        return Poll.nothing().with(atTheEnd);
                    }
                    step("poll " + next, next::incrementAndGet);
                    return Poll.of(stream.get(next.get() - 1), new Offset(next.get()));
                }

                @Override
                public Optional<Meter> meter() {
                    return Optional.ofNullable(meter);
                }

                @Override
                public void acknowledge(Position position) {
                    log.add("acknowledge " + position.describe());
                }

                @Override
                public void close() {
                    log.add("close source");
                }
            };
        }
    }

    /** Replaces each number by the sum so far, so that state which is out of step shows in every later row. */
    private static final class Summing extends Declared implements ProcessorFactory {
        Summing() {
            super("sum");
        }

        @Override
        public Processor create(Settings settings, ProcessorContext context) {
            AtomicLong sum = new AtomicLong(restored(context));
            return new Processor() {
                @Override
                public Binding bind(TableSchema input) {
                    return Binding.ofRows(input, row -> Row.of(sum.addAndGet((Long) row.get(0))));
                }

                @Override
                public Optional<SavedState> save() {
                    return Optional.of(state(sum));
                }
            };
        }
    }
}
