package frozen;

import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.option.Option;
import io.penstock.spi.option.Settings;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.processor.ProcessorContext;
import io.penstock.spi.processor.ProcessorFactory;
import io.penstock.spi.state.StateInput;
import io.penstock.spi.state.StateOutput;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableSchema;
import java.util.List;
import java.util.Optional;

final class RunningTotal implements ProcessorFactory {
    private static final Option<String> OF = Option.text("of", "The column to add up.").withDefault("n");

    @Override
    public String name() {
        return "frozen-total";
    }

    @Override
    public String description() {
        return "Adds the total so far to each row.";
    }

    @Override
    public List<Option<?>> options() {
        return List.of(OF);
    }

    @Override
    public Processor create(Settings settings, ProcessorContext context) {
        return new Processor() {
            private long total = context.savedState()
                    .map(state -> new StateInput(state.readableUpTo(1)).number())
                    .orElse(0L);

            @Override
            public Binding bind(TableSchema input) {
                int cell = input.indexOf(settings.get(OF))
                        .orElseThrow(() -> PenstockException.config(input.name() + " has nothing to add up")
                                .remedy("Name one of its columns."));
                int size = input.columns().size();
                return Binding.ofRows(
                        input.toBuilder().column(Column.notNull("total", DataType.INT64)).build(),
                        row -> {
                            total += (Long) row.get(cell);
                            return row.toBuilder(size + 1).set(size, total).build();
                        });
            }

            @Override
            public Optional<SavedState> save() {
                return Optional.of(new SavedState(1, new StateOutput().number(total).finish()));
            }
        };
    }
}
