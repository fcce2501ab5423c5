package io.penstock.source.clickhouse.state;

import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.source.Position;
import io.penstock.spi.state.StateInput;
import io.penstock.spi.state.StateOutput;
import io.penstock.spi.type.TableName;
import java.util.List;
import java.util.Optional;

/** How far all the tables have been read. */
public record ClickHousePosition(List<TableProgress> tables) implements Position {
    private static final int VERSION = 1;

    /** Leads the bytes, so that another source's are not taken for a position. */
    private static final long MARK = 0x436C69636BL;

    public static ClickHousePosition restore(SavedState state) {
        StateInput in = new StateInput(state.readableUpTo(VERSION));
        try {
            if (in.number() != MARK) {
                throw new IllegalArgumentException("The bytes lack the mark");
            }
            return new ClickHousePosition(in.all(() -> TableProgress.read(in)));
        } catch (RuntimeException e) {
            throw PenstockException.external("The state folder holds no position of a ClickHouse source")
                    .remedy("Give this pipeline a state-dir of its own, or run penstock reset.")
                    .because(e);
        }
    }

    public Optional<TableProgress> table(TableName name) {
        return tables.stream().filter(table -> table.name().equals(name)).findFirst();
    }

    @Override
    public SavedState save() {
        StateOutput out = new StateOutput().number(MARK);
        return new SavedState(
                VERSION, out.all(tables, table -> table.write(out)).finish());
    }

    @Override
    public String describe() {
        return tables.stream()
                .filter(table -> table.stage() != TableProgress.Stage.LOADED)
                .findFirst()
                .map(table -> "copying " + table.name())
                .orElse((tables.size() == 1 ? tables.get(0).name() : tables.size() + " tables")
                        + " read to the last row");
    }
}
