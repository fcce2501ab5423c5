package io.penstock.source.mysql.state;

import io.penstock.spi.type.TableName;
import io.penstock.spi.type.TablePattern;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Which tables the pipeline file asks for. */
public final class Selection implements Predicate<TableName> {
    private static final Set<String> SYSTEM_DATABASES =
            Set.of("information_schema", "mysql", "performance_schema", "sys");

    private final List<TablePattern> included;
    private final List<TablePattern> excluded;

    public Selection(List<String> included, List<String> excluded) {
        this.included = TablePattern.ofAll(included);
        this.excluded = TablePattern.ofAll(excluded);
    }

    public List<TablePattern> included() {
        return included;
    }

    public List<TablePattern> excluded() {
        return excluded;
    }

    @Override
    public boolean test(TableName table) {
        return !SYSTEM_DATABASES.contains(table.namespace())
                && included.stream().anyMatch(pattern -> pattern.matches(table))
                && excluded.stream().noneMatch(pattern -> pattern.matches(table));
    }
}
