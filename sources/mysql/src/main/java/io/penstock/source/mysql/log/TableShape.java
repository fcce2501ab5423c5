package io.penstock.source.mysql.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.shyiko.mysql.binlog.event.EventData;
import io.penstock.source.mysql.table.TableDefinition;
import io.penstock.source.mysql.value.Binary;
import io.penstock.source.mysql.value.LoggedColumn;
import io.penstock.spi.type.TableName;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What the log says of a table before its rows.
 *
 * @param columns empty if one cannot be read
 */
public record TableShape(long id, TableName name, List<LoggedColumn> columns) implements EventData {
    private static final int ID_BYTES = 6;

    /** Reads the id with which a table map and a row event begin, and passes the flags after it. */
    public static long readId(ByteBuffer in) {
        long id = Binary.littleEndian(in, ID_BYTES);
        Binary.skip(in, Short.BYTES);
        return id;
    }

    /** Reads a table map. The client's own reading would take the names to be in the JVM's charset. */
    public static TableShape read(ByteBuffer in) {
        long id = readId(in);
        TableName name = new TableName(readName(in), readName(in));
        byte[] codes = Binary.bytes(in, Binary.count(in));
        ByteBuffer metadata = Binary.wrap(Binary.bytes(in, Binary.count(in)));
        List<LoggedColumn> columns = new ArrayList<>();
        for (byte code : codes) {
            LoggedColumn column = LoggedColumn.read(code & 0xFF, metadata);
            if (column == null) {
                return new TableShape(id, name, List.of());
            }
            columns.add(column);
        }
        return new TableShape(id, name, columns);
    }

    private static String readName(ByteBuffer in) {
        String name = new String(Binary.bytes(in, Binary.count(in)), UTF_8);
        Binary.skip(in, 1);
        return name;
    }

    public boolean matches(TableDefinition table) {
        return columns.size() == table.columns().size()
                && IntStream.range(0, columns.size())
                        .allMatch(i -> columns.get(i).matches(table.columns().get(i)));
    }
}
