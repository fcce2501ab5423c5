package frozen;

import io.penstock.spi.PenstockException;
import io.penstock.spi.processor.FunctionFactory;
import io.penstock.spi.type.DataType;
import java.util.List;

final class Backwards implements FunctionFactory {
    @Override
    public String name() {
        return "frozen-backwards";
    }

    @Override
    public String description() {
        return "Spells a text from its end.";
    }

    @Override
    public Bound bind(List<DataType> arguments) {
        if (!arguments.equals(List.of(DataType.TEXT))) {
            throw PenstockException.config("takes one text");
        }
        return new Bound(DataType.TEXT, values -> new StringBuilder((String) values.get(0)).reverse().toString());
    }
}
