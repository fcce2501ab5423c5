package io.penstock.it.salesforce;

import static java.util.stream.Collectors.toMap;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** An object's fields, records and delete log. A record is its fields' texts, as the APIs write them. */
public final class FakeObject {
    static final String STAMP = "SystemModstamp";

    record Deletion(String id, Instant time) {}

    final String name;
    final Map<String, FakeField> fields = new LinkedHashMap<>();
    final NavigableMap<String, Map<String, String>> records = new TreeMap<>();
    final List<Deletion> deleteLog = new ArrayList<>();
    volatile boolean replicateable = true;
    volatile boolean suitsBulk = true;

    private final FakeOrg org;

    FakeObject(FakeOrg org, String name, String... own) {
        this.org = org;
        this.name = name;
        Stream.concat(
                        Stream.of("Id id", "IsDeleted boolean", "CreatedDate datetime", STAMP + " datetime"),
                        Stream.of(own))
                .map(FakeField::of)
                .forEach(this::define);
    }

    /** Adds or replaces a field. As in Salesforce, no stamp moves. */
    void define(FakeField field) {
        org.locked(() -> fields.put(field.name(), field));
    }

    /** A checkbox is never null. */
    String text(Map<String, String> record, FakeField field) {
        return record.getOrDefault(field.name(), field.type().equals("boolean") ? "false" : null);
    }

    /** The arguments are names and values, in turn. */
    public String insert(String... cells) {
        return insertAsOf(org.now(), cells);
    }

    /** Commits a record that was stamped earlier. */
    String insertAsOf(Instant stamp, String... cells) {
        return org.locked(() -> {
            String id = org.nextId();
            records.put(id, Map.of("Id", id, "CreatedDate", FakeOrg.format(stamp), STAMP, FakeOrg.format(stamp)));
            updateUnstamped(id, cells);
            return id;
        });
    }

    /** Inserts records whose field {@code Name} is numbered. */
    List<String> fill(int count) {
        return IntStream.range(0, count).mapToObj(i -> insert("Name", "n" + i)).toList();
    }

    void update(String id, String... cells) {
        updateUnstamped(
                id,
                Stream.concat(Stream.of(STAMP, FakeOrg.format(org.now())), Stream.of(cells))
                        .toArray(String[]::new));
    }

    void updateUnstamped(String id, String... cells) {
        org.locked(() -> {
            Map<String, String> record = new HashMap<>(records.get(id));
            for (int i = 0; i < cells.length; i += 2) {
                record.put(cells[i], cells[i + 1]);
            }
            return records.put(id, record);
        });
    }

    /** Moves a record to the Recycle Bin. */
    void delete(String id) {
        org.locked(() -> {
            update(id, "IsDeleted", "true");
            return deleteLog.add(new Deletion(id, org.now()));
        });
    }

    /** Its entry stays in the delete log, which is the harder case for a reader. */
    void undelete(String id) {
        update(id, "IsDeleted", "false");
    }

    /** Removes a record for good, from the Recycle Bin or past it. */
    void purge(String id) {
        org.locked(() -> !isDeleted(records.remove(id)) && deleteLog.add(new Deletion(id, org.now())));
    }

    static boolean isDeleted(Map<String, String> record) {
        return "true".equals(record.get("IsDeleted"));
    }

    List<Map<String, String>> live() {
        return org.locked(() ->
                records.values().stream().filter(record -> !isDeleted(record)).toList());
    }

    /** The live records' texts in a field, by Id. */
    Map<String, String> column(String field) {
        return live().stream()
                .collect(toMap(record -> record.get("Id"), record -> String.valueOf(text(record, fields.get(field)))));
    }
}
