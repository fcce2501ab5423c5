package frozen;

import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Origin;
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
import java.util.function.LongConsumer;

final class Counter implements SourceFactory {
    private static final Option<Integer> UP_TO = Option.integer("up-to", 1, 1000, "The last number.").required();
    private static final TableSchema NUMBERS = TableSchema.builder(TableName.of("numbers"))
            .column(Column.notNull("n", DataType.INT64))
            .column(Column.nullable("word", DataType.TEXT))
            .key(List.of("n"))
            .build();

    private record After(long number) implements Position {
        @Override
        public SavedState save() {
            return new SavedState(1, Bytes.ofUtf8(Long.toString(number)));
        }

        @Override
        public String describe() {
            return "after " + number;
        }
    }

    @Override
    public String name() {
        return "frozen-counter";
    }

    @Override
    public String description() {
        return "Counts from 1.";
    }

    @Override
    public List<Option<?>> options() {
        return List.of(UP_TO);
    }

    @Override
    public Source open(Settings settings, SourceContext context) {
        LongConsumer counted = context.metrics().counter("counted");
        return new Source() {
            private long last = context.savedState()
                    .map(state -> Long.parseLong(state.readableUpTo(1).asUtf8()))
                    .orElse(0L);

            @Override
            public Poll poll() {
                if (last >= settings.get(UP_TO)) {
                    return Poll.nothing().with(Poll.Progress.FINISHED);
                }
                last++;
                counted.accept(1);
                Change change = Change.insert(Row.of(last, last == 2 ? null : "no" + last)).from(Origin.of("number"), last);
                return Poll.of(List.of(ChangeBatch.of(NUMBERS, List.of(change))), new After(last));
            }

            @Override
            public void close() {}
        };
    }
}
