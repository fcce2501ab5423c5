package io.penstock.clickhouse.open;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Collections2;
import com.google.common.collect.Maps;
import io.penstock.clickhouse.commit.Deleter;
import io.penstock.clickhouse.connect.Node;
import io.penstock.clickhouse.connect.Queries;
import io.penstock.clickhouse.connect.Session;
import io.penstock.clickhouse.encode.ByteSource;
import io.penstock.clickhouse.engine.Buffer;
import io.penstock.clickhouse.row.Image;
import io.penstock.clickhouse.row.Layout;
import io.penstock.clickhouse.sql.Sql;
import io.penstock.clickhouse.table.TargetColumn;
import io.penstock.clickhouse.table.TargetTable;
import io.penstock.spi.type.Bytes;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Reads live rows back by key, in requests of bounded size.
 *
 * @param isShared whether another writer may have widened a column since the layout was made
 */
record StoredRowReader(Queries queries, Layout layout, Runnable awaitCommitted, boolean isShared)
        implements Buffer.StoredRows {
    @Override
    public Map<Bytes, Image> read(Set<Bytes> keys) {
        awaitCommitted.run();
        List<TargetColumn> columns = layout.columns(layout.stored());
        String select = "SELECT " + columns.stream().map(this::asLaidOut).collect(joining(", ")) + " FROM ";
        Map<String, String> settings = Node.with(TargetTable.LATEST_SETTINGS, Deleter.LONG_LIST_SETTINGS);
        if (columns.stream().anyMatch(column -> column.type().holdsJson())) {
            settings.put("output_format_binary_write_json_as_string", "1");
        }
        Map<Bytes, Image> rows = Maps.newHashMapWithExpectedSize(keys.size());
        for (String condition :
                Deleter.conditions(layout.keyNames(), Collections2.transform(keys, layout::keyLiterals))) {
            String query = select + layout.table().latestRows(condition);
            ByteSource in = new ByteSource(queries.call(node -> run(node, query, settings)));
            while (in.hasMore()) {
                Image row = layout.read(in, layout.stored());
                rows.put(layout.keyOf(row), row);
            }
        }
        return rows;
    }

    private String asLaidOut(TargetColumn column) {
        String name = Sql.identifier(column.name());
        return isShared ? "CAST(" + name + ", " + Sql.literal(column.type().text()) + ")" : name;
    }

    /** A replica may lag behind the one that took our writes. The session holds the sync and the read to one server. */
    private byte[] run(Node node, String query, Map<String, String> settings) {
        Optional<String> sync = layout.table().syncStatement();
        if (sync.isEmpty()) {
            return node.query(query, settings);
        }
        Session session = Session.open(node, UUID.randomUUID().toString(), 0);
        session.queryWhereOpened(sync.get(), Map.of());
        byte[] result = session.queryWhereOpened(query, settings);
        session.end();
        return result;
    }
}
