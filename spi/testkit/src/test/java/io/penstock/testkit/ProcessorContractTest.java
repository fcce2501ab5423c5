package io.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.processor.ProcessorContext;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.type.Bytes;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProcessorContractTest {
    private static final TableSchema TABLE = TableSchema.builder(TableName.of("numbers"))
            .column(Column.notNull("n", DataType.INT64))
            .build();

    enum Fault {
        NONE,
        ODD_NAME,
        WRONG_SCHEMA,
        FORGETS_BETWEEN_BATCHES,
        SAVES_NOTHING
    }

    @Test
    void passesASoundProcessor() throws Exception {
        assertThat(Verdicts.failures(() -> new Summing(Fault.NONE))).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "ODD_NAME, declaresItsOptionsWell", "WRONG_SCHEMA, yieldsTheExpectedChangesUnderTheSchemaThatItStates",
        "FORGETS_BETWEEN_BATCHES, yieldsTheSameHoweverTheChangesAreBatched",
                "SAVES_NOTHING, yieldsTheSameWhereverItIsRestarted"
    })
    void failsAFaultyProcessor(Fault fault, String test) throws Exception {
        assertThat(Verdicts.failures(() -> new Summing(fault))).contains(test);
    }

    private static ChangeBatch inserts(long... numbers) {
        return ChangeBatch.of(
                TABLE,
                LongStream.of(numbers).mapToObj(n -> Change.insert(Row.of(n))).toList());
    }

    private static final class Summing extends ProcessorContract implements ProcessorFactory {
        private final Fault fault;

        Summing(Fault fault) {
            this.fault = fault;
        }

        @Override
        public String name() {
            return fault == Fault.ODD_NAME ? "RunningSum" : "running-sum";
        }

        @Override
        public String description() {
            return "Sums.";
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
        protected ProcessorFactory factory() {
            return this;
        }

        @Override
        protected ChangeBatch input() {
            return inserts(1, 2, 3);
        }

        @Override
        protected ChangeBatch expectedOutput() {
            return inserts(1, 3, 6);
        }

        @Override
        public Processor create(Settings settings, ProcessorContext context) {
            AtomicLong sum = new AtomicLong(context.savedState()
                    .map(state -> Long.parseLong(state.bytes().asUtf8()))
                    .orElse(0L));
            return new Processor() {
                @Override
                public Binding bind(TableSchema input) {
                    return Binding.of(
                            input.toBuilder()
                                    .changing(fault == Fault.WRONG_SCHEMA)
                                    .build(),
                            changes -> {
                                if (fault == Fault.FORGETS_BETWEEN_BATCHES) {
                                    sum.set(0);
                                }
                                return changes.stream()
                                        .map(change -> change.mapRows(row -> Row.of(sum.addAndGet((Long) row.get(0)))))
                                        .toList();
                            });
                }

                @Override
                public Optional<SavedState> save() {
                    return fault == Fault.SAVES_NOTHING
                            ? Optional.empty()
                            : Optional.of(new SavedState(1, Bytes.ofUtf8(sum.toString())));
                }
            };
        }
    }
}
