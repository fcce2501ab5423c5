package io.penstock.source.mysql.ddl;

import io.penstock.source.mysql.table.ColumnDefinition;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.spi.type.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** What follows the name in a CREATE TABLE. */
public final class TableBody {

    private final Tokens tokens;

    TableBody(Tokens tokens) {
        this.tokens = tokens;
    }

    /** The body of what SHOW CREATE TABLE printed. Its columns stand in their order, so a word that is not known can misplace none. */
    public static TableBody printed(String createTable, boolean mariaDb) {
        Tokens sql = Lexer.split(createTable, Dialect.printed(mariaDb));
        sql.accept("CREATE", "TABLE");
        sql.tableName();
        return new TableBody(sql.tolerant());
    }

    /** The table that this defines. It fails if a column has a type that cannot be read, or a clause is not understood. */
    public TableDefinition define(TableName table, String databaseCharset) {
        try {
            return parse(table, databaseCharset);
        } catch (UnknownSyntaxException e) {
            throw e.refusal(table);
        }
    }

    /** As {@link #define}, but empty if a clause is not understood. */
    public Optional<TableDefinition> tryDefine(TableName table, String databaseCharset) {
        try {
            return Optional.of(parse(table, databaseCharset));
        } catch (UnknownSyntaxException e) {
            return Optional.empty();
        }
    }

    private TableDefinition parse(TableName table, String databaseCharset) {
        Tokens sql = tokens.before("PARTITION", "BY");
        List<Tokens> elements = sql.group().items();
        String charset =
                TableOptions.read(sql).filter(name -> !name.equals("default")).orElse(databaseCharset);
        List<ColumnDefinition> columns = new ArrayList<>();
        List<String> key = new ArrayList<>();
        List<Constraint> constraints = new ArrayList<>();
        for (Tokens element : elements) {
            if (ConstraintParser.isNext(element)) {
                constraints.add(ConstraintParser.parse(element));
            } else {
                ColumnClause clause = ColumnParser.parse(table, element, charset);
                columns.add(clause.column());
                if (clause.primaryKey()) {
                    key.add(clause.column().name());
                }
            }
        }
        for (Constraint constraint : constraints) {
            if (constraint instanceof Constraint.Period period) {
                columns.replaceAll(period::constrain);
            } else if (constraint instanceof Constraint.PrimaryKey primary) {
                key.addAll(primary.columns());
                primary.period().ifPresent(name -> key.addAll(keyOfPeriod(name, constraints)));
            }
        }
        return TableDefinition.of(table, columns, key, charset);
    }

    /** Rows that agree in the rest of the key differ in their period, whose end the server puts before its start. */
    private static List<String> keyOfPeriod(Token name, List<Constraint> constraints) {
        for (Constraint constraint : constraints) {
            if (constraint instanceof Constraint.Period period && period.name().equalsIgnoreCase(name.text())) {
                return List.of(period.end(), period.start());
            }
        }
        throw new UnknownSyntaxException(name);
    }
}
