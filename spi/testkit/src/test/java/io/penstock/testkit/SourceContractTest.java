package io.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceContractTest {
    private static final TableSchema TABLE = TableSchema.builder(TableName.of("numbers"))
            .column(Column.notNull("n", DataType.INT64))
            .build();

    enum Fault {
        NONE,
        ODD_NAME,
        WRONG_CLASS,
        SKIPS_ON_RESUME,
        REPEATS_ON_RESUME,
        MUTABLE_POSITION,
        READS_ANY_VERSION
    }

    @Test
    void passesASoundSource() throws Exception {
        assertThat(Verdicts.failures(() -> new Counting(Fault.NONE))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "ODD_NAME, declaresItsOptionsWell", "WRONG_CLASS, deliversEveryRowOnce",
                "SKIPS_ON_RESUME, deliversWhatHappenedWhileItWasStopped",
        "REPEATS_ON_RESUME, repeatsNothingWhenNothingHappened", "MUTABLE_POSITION, resumesExactlyFromAnyPosition",
                "READS_ANY_VERSION, refusesStateFromANewerRelease"
    })
    void failsAFaultySource(Fault fault, String test) throws Exception {
        assertThat(Verdicts.failures(() -> new Counting(fault))).contains(test);
    }

    private record Next(LongSupplier number) implements Position {
        @Override
        public SavedState save() {
            return new SavedState(1, Bytes.ofUtf8(describe()));
        }

        @Override
        public String describe() {
            return Long.toString(number.getAsLong());
        }
    }

    private static final class Counting extends SourceContract implements SourceFactory {
        private final Fault fault;
        private long size = 5;

        Counting(Fault fault) {
            this.fault = fault;
        }

        @Override
        public String name() {
            return fault == Fault.ODD_NAME ? "Counting_Up" : "counting";
        }

        @Override
        public String description() {
            return "Counts.";
        }

        @Override
        public List<Option<?>> options() {
            return List.of();
        }

        @Override
        protected Settings settings() {
            return Settings.of(Map.of());
        }

        @Override
        protected SourceFactory factory() {
            return this;
        }

        @Override
        protected TableName table() {
            return TABLE.name();
        }

        @Override
        protected List<Row> expectedRows() {
            return LongStream.range(0, size).mapToObj(n -> Row.of(n)).toList();
        }

        @Override
        protected void changeWhileStopped() {
            size += 2;
        }

        @Override
        public Source open(Settings settings, SourceContext context) {
            AtomicLong next =
                    new AtomicLong(context.savedState().map(this::restore).orElse(0L));
            return new Source() {
                @Override
                public Poll poll() {
                    if (next.get() >= size) {
                        return Poll.nothing().with(Poll.Progress.FINISHED);
                    }
                    long number = next.getAndIncrement();
                    Row row = fault == Fault.WRONG_CLASS ? Row.of((int) number) : Row.of(number);
                    return Poll.of(
                            ChangeBatch.of(TABLE, List.of(Change.insert(row))),
                            new Next(fault == Fault.MUTABLE_POSITION ? next::get : () -> number + 1));
                }

                @Override
                public void close() {}
            };
        }

        private long restore(SavedState state) {
            long saved =
                    Long.parseLong((fault == Fault.READS_ANY_VERSION ? state.bytes() : state.readableUpTo(1)).asUtf8());
            return switch (fault) {
                case SKIPS_ON_RESUME -> saved + 1;
                case REPEATS_ON_RESUME -> saved - 1;
                default -> saved;
            };
        }
    }
}
