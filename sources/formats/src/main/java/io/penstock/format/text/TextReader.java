package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Origin;
import io.penstock.spi.event.Row;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.type.Column;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a scanner's records as inserts. */
final class TextReader implements RecordReader, RecordScanner.Sink {
    private final TextInput input;
    private final RecordScanner scanner;
    private final List<String> fields;
    private final RowBuilder rows;
    private final Origin origin;
    private boolean skipping;
    private long checksum;
    private long checksumWithRecord;

    TextReader(TextInput input, RecordScanner scanner, RowBuilder rows, Origin origin) {
        this.input = input;
        this.scanner = scanner;
        this.fields = scanner.fields();
        this.rows = rows;
        this.origin = origin;
    }

    @Override
    public @Nullable Change next() throws IOException {
        skipping = false;
        if (!scanner.next(this)) {
            return null;
        }
        Row row = rows.build();
        checksum = Checksum.endRecord(checksumWithRecord);
        return Change.insert(row).from(origin, scanner.line());
    }

    @Override
    public boolean skip() throws IOException {
        skipping = true;
        if (!scanner.next(this)) {
            return false;
        }
        checksum = Checksum.endRecord(checksumWithRecord);
        return true;
    }

    @Override
    public void begin() {
        checksumWithRecord = checksum;
        if (!skipping) {
            rows.begin();
        }
    }

    @Override
    public void accept(int field, Cell cell) {
        checksumWithRecord = Checksum.add(checksumWithRecord, fields.get(field), cell);
        if (!skipping) {
            rows.accept(field, cell);
        }
    }

    @Override
    public List<Column> columns() {
        return rows.columns();
    }

    @Override
    public long checksum() {
        return checksum;
    }

    @Override
    public void close() throws IOException {
        input.close();
    }
}
