package io.penstock.it.mysql;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Writes ALTER TABLE statements from the grammar in MySQL's and MariaDB's manuals. The server refuses many of them, as for an
 * index on a TEXT or a default of the wrong type. No ENUM has a wide character set, since MariaDB garbles its labels when it
 * converts one. Only the comparison with the catalog can find that.
 */
final class RandomAlter {
    /** A name in angle brackets is a rule, square brackets hold what may be left out, and a mark keeps a line to one server. */
    private static final String GRAMMAR = """
            statement: ALTER TABLE t <clauses>
            statement: ALTER TABLE t <clauses>
            statement: ALTER TABLE t <columnClause>
            statement: ALTER TABLE t <columnClause>[, <columnClause>]
            statement: ALTER TABLE t [<clauses>] <partitioning>
            statement: ALTER TABLE t [<columnClause>,] ORDER BY <old> [DESC][, <old> [ASC]]
            statement: ALTER TABLE t <partitionClause>
            statement: maria ALTER [IGNORE] TABLE [IF EXISTS] t <wait> <clauses>
            statement: maria SET STATEMENT lock_wait_timeout = 9 FOR ALTER TABLE t <clauses>
            statement: DROP INDEX `PRIMARY` ON t
            statement: maria DROP INDEX IF EXISTS `PRIMARY` ON t
            wait: NOWAIT | WAIT 5
            clauses: <clause> | <clause>, <clause> | <columnClause>, <clause>[, <columnClause>]
            clause: <columnClause> | <keyClause> | <tableClause>
            columnClause: ADD [COLUMN] <new> <column> [<place>] | ADD <new> <column> <place>
            columnClause: ADD [COLUMN] (<new> <column>[, <new> <column>][, <index>])
            columnClause: MODIFY [COLUMN] <old> <column> [<place>] | CHANGE [COLUMN] <old> <any> <column> [<place>]
            columnClause: DROP [COLUMN] <old> [<dropMode>] | RENAME COLUMN <old> TO <any>
            columnClause: ALTER [COLUMN] <old> <alteration>
            columnClause: maria ADD [COLUMN] IF NOT EXISTS <any> <column> [<place>] | DROP [COLUMN] IF EXISTS <any>
            columnClause: maria MODIFY [COLUMN] IF EXISTS <any> <column> [<place>] | CHANGE IF EXISTS <any> <new> <column>
            columnClause: maria RENAME COLUMN IF EXISTS <any> TO <new> | ADD IF NOT EXISTS (<any> <column>, <any> <column>)
            alteration: SET DEFAULT <literal> | SET DEFAULT (1 + 1) | DROP DEFAULT
            alteration: mysql SET VISIBLE | SET INVISIBLE
            dropMode: RESTRICT | CASCADE
            any: <old> | <new>
            place: FIRST | AFTER <old>
            column: <integer> [<sign>] [<numberDefault>] <attributes> | <integer> [<sign>] <attributes> [<reference>]
            column: <real> [<sign>] [<numberDefault>] <attributes> | <text> [<charset>] [<textDefault>] <attributes>
            column: <text> [<charset>] <attributes> | <bytes> <attributes> | <other> <attributes> | <time> <attributes>
            column: <stamp> [<null>] [DEFAULT <now>] [ON UPDATE <now>] [COMMENT 'x'] | INT <attributes> <reference>
            column: INT [GENERATED ALWAYS] AS (1 + 2) [<storing>] [UNIQUE [KEY]] [COMMENT 'FIRST']
            column: BIGINT [NOT NULL] AUTO_INCREMENT UNIQUE | INT SERIAL DEFAULT VALUE | SERIAL
            integer: TINYINT [(1)] | SMALLINT | MEDIUMINT | INT [(11)] | INTEGER | BIGINT | INT1 | INT2 | INT3 | INT4 | INT8 | MIDDLEINT
            real: DECIMAL [(7)] | NUMERIC(12, 3) | DEC(5, 1) | FIXED | FLOAT [(30)] | FLOAT(7, 2) | DOUBLE [PRECISION] | REAL | FLOAT4 | FLOAT8
            sign: UNSIGNED | SIGNED | ZEROFILL | UNSIGNED ZEROFILL
            text: CHAR [(4)] | CHARACTER [VARYING] (5) | VARCHAR(20) | CHAR VARYING(6) | TINYTEXT | TEXT [(300)] | MEDIUMTEXT | LONGTEXT
            text: LONG [VARCHAR] | LONG CHAR VARYING | ENUM('a', 'b, c', 'it''s') | SET('a', 'b ')
            bytes: BINARY [(3)] | VARBINARY(9) | TINYBLOB | BLOB [(70000)] | MEDIUMBLOB | LONGBLOB | LONG VARBINARY | CHAR(2) BYTE
            other: BOOL | BOOLEAN | BIT [(9)] | JSON | GEOMETRY | POINT | NCHAR [VARCHAR] (3) | NATIONAL CHAR [VARYING] (3) | NVARCHAR(4)
            other: CHAR(3) UNICODE | TEXT CHARSET utf16
            other: mysql POINT SRID 4326 | GEOMCOLLECTION
            other: maria UUID | INET4 | INET6 | POINT REF_SYSTEM_ID = 4326
            time: DATE [DEFAULT '2020-01-02'] | DATE DEFAULT DATE '2020-01-02' | TIME [(3)] [DEFAULT '01:02:03'] | YEAR [(4)] | <stamp>
            stamp: DATETIME | TIMESTAMP | DATETIME(6) | TIMESTAMP(6)
            now: CURRENT_TIMESTAMP [()] | NOW() | NOW(6) | LOCALTIME | LOCALTIMESTAMP(6)
            charset: CHARACTER SET <set> | CHARSET <set> [BINARY] | CHAR SET 'latin1' | COLLATE <collation> | BINARY | ASCII
            charset: CHARACTER SET latin1 COLLATE latin1_bin | BINARY ASCII | CHARACTER SET binary
            charset: maria COLLATE uca1400_ai_ci | COLLATE DEFAULT
            set: latin1 | utf8mb4 | utf8 | cp1251
            collation: latin1_german1_ci | utf8mb4_bin | `utf8_general_ci` | 'ascii_bin'
            numberDefault: DEFAULT <number> | DEFAULT (1 + 1)
            numberDefault: maria DEFAULT ABS(-1) | DEFAULT CASE WHEN 1 THEN 2 ELSE NULL END
            number: 0 | +1 | - 1 | '7' | 1e1 | 0x01 | b'1' | TRUE | NULL
            textDefault: DEFAULT 'a' | DEFAULT "a" | DEFAULT '' 'a' | DEFAULT _latin1'a' | DEFAULT N'a' | DEFAULT x'61' | DEFAULT ('a')
            literal: <number> | 'a' | _utf8mb4 'a'
            attributes: [<null>] | [<null>] <attribute> | <attribute> [<null>] [<attribute>] | [<null>] /* FIRST */ [<check>]
            null: NULL | NOT NULL
            attribute: COMMENT 'AFTER id' | UNIQUE [KEY] | INVISIBLE | [PRIMARY] KEY | /*!50100 COMMENT "NOT NULL" */
            attribute: mysql VISIBLE | COLUMN_FORMAT <columnFormat> | STORAGE DISK | SECONDARY_ENGINE_ATTRIBUTE [=] '{}' | NOT SECONDARY
            attribute: maria WITHOUT SYSTEM VERSIONING | NOT NULL ENABLE
            columnFormat: FIXED | DYNAMIC | DEFAULT
            storing: VIRTUAL | STORED
            storing: maria PERSISTENT
            check: CHECK (1 > 0)
            check: mysql [CONSTRAINT [<symbol>]] CHECK (1 > 0) [[NOT] ENFORCED]
            reference: REFERENCES parent (id) [MATCH <match>] [ON DELETE <action>] [ON UPDATE <action>]
            reference: maria CONSTRAINT [<symbol>] REFERENCES parent (id) [ON UPDATE <action>] [ON DELETE <action>]
            match: FULL | PARTIAL | SIMPLE
            action: RESTRICT | CASCADE | SET NULL | NO ACTION | SET DEFAULT
            keyClause: ADD <index> | ADD <primary> | DROP PRIMARY KEY[, ADD <primary>] | DROP <indexWord> <keyName>
            keyClause: ADD [CONSTRAINT [<symbol>]] FOREIGN KEY [<symbol>] (<old>) <reference> | DROP FOREIGN KEY <symbol>
            keyClause: ADD [CONSTRAINT [<symbol>]] CHECK (1 > 0) | DROP CONSTRAINT <keyName> | RENAME <indexWord> <symbol> TO <symbol>
            keyClause: mysql DROP CHECK <symbol> | ALTER CHECK <symbol> [NOT] ENFORCED | ALTER INDEX <symbol> INVISIBLE
            keyClause: maria DROP <indexWord> IF EXISTS <keyName> | DROP CONSTRAINT IF EXISTS <keyName> | ALTER INDEX <symbol> [NOT] IGNORED
            keyClause: maria ADD PRIMARY KEY IF NOT EXISTS (<old>) | ADD INDEX IF NOT EXISTS <symbol> (<old>) | DROP FOREIGN KEY IF EXISTS <symbol>
            keyClause: maria ADD CONSTRAINT IF NOT EXISTS <symbol> CHECK (1 > 0) | ADD PERIOD [IF NOT EXISTS] FOR span (since, upto)
            keyClause: maria DROP PERIOD [IF EXISTS] FOR span
            primary: [CONSTRAINT [<symbol>]] PRIMARY KEY [USING BTREE] (<part>[, <part>]) [<indexOption>]
            index: <indexWord> [<symbol>] [USING BTREE] (<part>[, <part>]) [<indexOption>] | FULLTEXT [<indexWord>] [<symbol>] (<old>)
            index: [CONSTRAINT [<symbol>]] UNIQUE [<indexWord>] [<symbol>] (<part>) [<indexOption>] | SPATIAL INDEX (<old>)
            index: mysql INDEX ((id + 1) DESC) | FULLTEXT (<old>) WITH PARSER ngram
            part: <old> | <old> DESC | <old> (2) ASC
            indexWord: INDEX | KEY
            indexOption: KEY_BLOCK_SIZE [=] 8 | USING BTREE | COMMENT 'PRIMARY KEY (id)' | VISIBLE
            keyName: <symbol> | `PRIMARY`
            symbol: k1 | `k 2` | first
            tableClause: <option> [<option>] | CONVERT TO CHARACTER SET <set> | CONVERT TO CHARSET latin1 COLLATE latin1_bin | FORCE
            tableClause: ALGORITHM [=] <algorithm> | LOCK [=] <lock> | DISABLE KEYS | ENABLE KEYS | CONVERT TO CHARACTER SET DEFAULT
            tableClause: mysql WITH VALIDATION | WITHOUT VALIDATION
            algorithm: DEFAULT | COPY | INPLACE
            lock: DEFAULT | SHARED | EXCLUSIVE
            option: [DEFAULT] CHARACTER SET [=] <set> | [DEFAULT] COLLATE [=] <collation> | CHARSET <set> | ENGINE [=] InnoDB
            option: AUTO_INCREMENT [=] 5 | AVG_ROW_LENGTH [=] 9 | CHECKSUM [=] 1 | COMMENT [=] 'CHARSET latin1' | CONNECTION [=] 'x'
            option: DELAY_KEY_WRITE 1 | INSERT_METHOD [=] FIRST | KEY_BLOCK_SIZE 0 | MAX_ROWS 9 | MIN_ROWS = 1 | PACK_KEYS DEFAULT
            option: PASSWORD 'x' | ROW_FORMAT [=] DYNAMIC | STATS_AUTO_RECALC 0 | STATS_PERSISTENT = DEFAULT | STATS_SAMPLE_PAGES 9
            option: DATA DIRECTORY [=] '/nowhere' | UNION [=] () | STORAGE DISK
            option: mysql AUTOEXTEND_SIZE [=] 4M | COMPRESSION 'None' | ENCRYPTION [=] 'N' | TABLESPACE innodb_file_per_table
            option: mysql SECONDARY_ENGINE_ATTRIBUTE [=] '{}' | SECONDARY_ENGINE = NULL
            option: maria PAGE_CHECKSUM [=] 1 | TRANSACTIONAL 1 | PAGE_COMPRESSED = 0 | `ENCRYPTED` = NO | TABLE_CHECKSUM 1
            partitioning: PARTITION BY [LINEAR] KEY () [PARTITIONS 2] | PARTITION BY HASH (<old>) (PARTITION p0, PARTITION p1)
            partitioning: REMOVE PARTITIONING
            partitionClause: ADD PARTITION PARTITIONS 1 | COALESCE PARTITION 1 | REBUILD PARTITION p0, p1 | OPTIMIZE PARTITION ALL
            partitionClause: ANALYZE PARTITION p0, p1 | REPAIR PARTITION p0 | REORGANIZE PARTITION p0 INTO (PARTITION p0)
            """;

    private static final Pattern RULE = Pattern.compile("<(\\w+)>");
    private static final Pattern OPTIONAL = Pattern.compile("\\[([^\\[\\]]*)]");

    /** Some are keywords that are not reserved, and some take quotes. */
    private static final List<String> NEW_NAMES = List.of(
            "c1", "c2", "C3", "c4", "`a b`", "`key`", "after", "first", "comment", "period", "charset", "engine", "2nd",
            "é");

    private final Map<String, List<String>> rules = new HashMap<>();
    private final Random random;

    RandomAlter(long seed, boolean mariaDb) {
        random = new Random(seed);
        for (String line : GRAMMAR.lines().toList()) {
            String[] sides = line.split(": ", 2);
            if (!sides[1].startsWith(mariaDb ? "mysql " : "maria ")) {
                rules.computeIfAbsent(sides[0], rule -> new ArrayList<>())
                        .addAll(List.of(
                                sides[1].replaceFirst("^(mysql|maria) ", "").split(" \\| ")));
            }
        }
        rules.put("new", NEW_NAMES);
    }

    /** A statement for the table {@code t}, which has these columns. */
    String next(List<String> columns) {
        rules.put(
                "old",
                columns.stream()
                        .map(name -> "`" + (random.nextInt(8) == 0 ? name.toUpperCase(Locale.ROOT) : name) + "`")
                        .toList());
        return expand("statement");
    }

    private String expand(String rule) {
        List<String> choices = rules.get(rule);
        String text = choices.get(random.nextInt(choices.size()));
        while (text.contains("[")) {
            text = OPTIONAL.matcher(text).replaceAll(optional -> random.nextBoolean() ? "$1" : "");
        }
        return RULE.matcher(text).replaceAll(inner -> Matcher.quoteReplacement(expand(inner.group(1))));
    }
}
