package io.penstock.source.mysql.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.source.mysql.ddl.Dialect;
import io.penstock.source.mysql.ddl.StatementParser;
import io.penstock.source.mysql.ddl.Step;
import io.penstock.source.mysql.log.LoggedStatement;
import io.penstock.source.mysql.value.Encodings;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Map;

/** Reads a logged statement as the session that ran it meant it. */
public final class StatementReader {
    private final Map<Integer, String> collations;
    private final boolean foldsNames;
    private final boolean mariaDb;

    /** The collations map their numbers to their character sets. */
    public StatementReader(Map<Integer, String> collations, boolean foldsNames, boolean mariaDb) {
        this.collations = Map.copyOf(collations);
        this.foldsNames = foldsNames;
        this.mariaDb = mariaDb;
    }

    boolean isMariaDb() {
        return mariaDb;
    }

    List<Step> steps(LoggedStatement statement) {
        Charset charset = Encodings.charset(collations.getOrDefault(statement.clientCollation(), ""))
                .orElse(UTF_8);
        Dialect dialect = new Dialect(
                statement.database(),
                statement.sqlMode(),
                statement.explicitTimestamps(),
                collations.getOrDefault(statement.serverCollation(), ""),
                foldsNames,
                mariaDb);
        return StatementParser.parse(new String(statement.text().toArray(), charset), dialect);
    }
}
