package io.penstock.format.text;

import io.penstock.format.cell.Cell;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Origin;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.format.SetAside;
import io.penstock.spi.type.Bytes;
import java.io.IOException;
import java.util.List;
import java.util.Optional;

/** Reads the records of a text file, and keeps their checksum. */
final class TextReader implements RecordReader, RecordScanner.Sink {
    private final TextInput input;
    private final RecordScanner scanner;
    private final List<String> fields;
    private final Meaning.Records records;
    private final Origin origin;
    private boolean skipping;
    private boolean ended;
    /** Whether the scanner refused the last record, and has yet to pass over it. */
    private boolean refused;

    private long checksum;
    private long checksumWithRecord;

    TextReader(TextInput input, RecordScanner scanner, Fields fields, Meaning.Records records, Origin origin) {
        this.input = input;
        this.scanner = scanner;
        this.fields = fields.names();
        this.records = records;
        this.origin = origin;
    }

    @Override
    public boolean next() throws IOException {
        if (!scan(false)) {
            return false;
        }
        try {
            records.end(origin, scanner.line(), null);
        } catch (PenstockException e) {
            throw e.at(scanner.place());
        }
        return true;
    }

    @Override
    public Optional<SetAside> setAside() throws IOException {
        return !refused || passOver()
                ? Optional.of(new SetAside(scanner.text(), scanner.line(), Bytes.ofUtf8(scanner.standalone())))
                : Optional.empty();
    }

    @Override
    public boolean skip() throws IOException {
        try {
            return scan(true);
        } catch (PenstockException e) {
            if (e.kind() == PenstockException.Kind.DATA && passOver()) {
                return true;
            }
            throw e;
        }
    }

    /** The checksum counts a malformed record, but has no fields of it. */
    private boolean passOver() throws IOException {
        checksum = Checksum.endRecord(checksum);
        ended = false;
        return scanner.passOver();
    }

    private boolean scan(boolean skip) throws IOException {
        skipping = skip;
        if (ended && input.isGrowing()) {
            scanner.resume(input.resume());
        }
        refused = true;
        ended = !scanner.next(this);
        refused = false;
        if (!ended) {
            checksum = Checksum.endRecord(checksumWithRecord);
        }
        return !ended;
    }

    @Override
    public void begin() {
        checksumWithRecord = checksum;
        if (!skipping) {
            records.begin();
        }
    }

    @Override
    public void accept(int field, Cell cell) {
        checksumWithRecord = Checksum.add(checksumWithRecord, fields.get(field), cell);
        if (!skipping) {
            records.accept(field, cell);
        }
    }

    @Override
    public boolean holdsBack() {
        return input.holdsBack();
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
