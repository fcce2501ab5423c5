package io.penstock.source.file;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Origin;
import io.penstock.spi.format.RecordInput;
import io.penstock.spi.format.RecordReader;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.TableSchema;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads one file in steps, after checking that the records which were loaded before are still the same. */
final class FileCursor implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(FileCursor.class);

    private static final int MOST_CHANGES = 1000;
    private static final int MOST_BYTES = 1 << 20;
    /** A few bytes of JSON can make a wide row of NULLs. */
    private static final int MOST_CELLS = 200_000;
    /** Checking is cheaper than loading, but must also return often enough for a shutdown to be prompt. */
    private static final int MOST_CHECKED_BYTES = 16 << 20;

    private final DataFile file;
    private final Bookmark from;
    private final RecordReader reader;
    private TableSchema schema;
    private List<Column> columns = List.of();
    private long records;
    private long bytesRead;
    private boolean finished;
    private @Nullable PenstockException failure;

    FileCursor(TableLoad.Part part, TableColumns table) {
        this.file = part.file();
        this.from = part.from();
        this.schema = table.schema();
        Origin origin = Origin.of(file.name() + " line").withAttributes(Map.of("file", file.name()));
        try {
            this.reader = file.format().open(new CountedInput(), origin, table.readable());
        } catch (IOException e) {
            throw DataFile.unreadable(file.path(), e);
        }
        if (from.records() > 0) {
            LOG.info("Checking the {} records of {} that are loaded already", from.records(), file.name());
        } else {
            LOG.info("Loading {} into {}", file.name(), file.table());
        }
    }

    /** Passes over some of the records that were loaded before, and says whether all of them are now behind. */
    boolean catchUp() {
        long limit = bytesRead + MOST_CHECKED_BYTES;
        try {
            while (records < from.records() && bytesRead < limit) {
                if (!reader.skip() || (++records == from.records() && reader.checksum() != from.checksum())) {
                    throw changed("");
                }
            }
        } catch (IOException e) {
            throw DataFile.unreadable(file.path(), e);
        } catch (PenstockException e) {
            throw e.kind() == PenstockException.Kind.DATA
                    ? changed(" (" + e.place().orElse(file.name()) + ": " + e.getMessage() + ")")
                            .because(e)
                    : e;
        }
        return records >= from.records();
    }

    private PenstockException changed(String detail) {
        return PenstockException.external("The file, or an option that it is read with, has changed within the "
                        + from.records() + " records that are loaded already" + detail)
                .at(file.name())
                .remedy("Restore those records: only later ones may be corrected or added. "
                        + "To load the file as a new one, rename it. "
                        + "To start over, empty the target table and run penstock reset.");
    }

    /** The next changes. A bad record ends them early, and fails the next call. */
    List<ChangeBatch> read() {
        if (failure != null) {
            throw failure;
        }
        List<ChangeBatch> batches = new ArrayList<>();
        List<Change> changes = new ArrayList<>(MOST_CHANGES);
        long lastRecord = records + MOST_CHANGES;
        long lastByte = bytesRead + MOST_BYTES;
        for (int cells = 0;
                records < lastRecord && bytesRead < lastByte && cells < MOST_CELLS;
                cells += columns.size()) {
            Change change = next();
            if (change == null) {
                break;
            }
            if (!columns.equals(reader.columns())) {
                seal(changes, batches);
                columns = reader.columns();
                schema = schema.toBuilder().columns(columns).build();
            }
            changes.add(change);
            records++;
        }
        seal(changes, batches);
        if (failure != null && batches.isEmpty()) {
            throw failure;
        }
        return batches;
    }

    private @Nullable Change next() {
        try {
            Change change = reader.next();
            finished = change == null;
            if (finished && records == 0) {
                LOG.warn("{} holds no records", file.name());
            }
            return change;
        } catch (IOException e) {
            failure = DataFile.unreadable(file.path(), e);
        } catch (PenstockException e) {
            failure = e;
        }
        return null;
    }

    private void seal(List<Change> changes, List<ChangeBatch> batches) {
        if (!changes.isEmpty()) {
            batches.add(ChangeBatch.of(schema, changes));
            changes.clear();
        }
    }

    /** The place just after the changes returned so far. */
    Bookmark bookmark() {
        return new Bookmark(file.name(), records, reader.checksum(), finished ? file.stamp() : null);
    }

    @Override
    public void close() {
        try {
            reader.close();
        } catch (IOException e) {
            LOG.debug("Cannot close {}", file.path(), e);
        }
    }

    /** The file, counting its bytes as the format takes them. */
    private final class CountedInput implements RecordInput {
        @Override
        public String name() {
            return file.name();
        }

        @Override
        public InputStream open() {
            return new FilterInputStream(file.open()) {
                @Override
                public int read() throws IOException {
                    bytesRead++;
                    return super.read();
                }

                @Override
                public int read(byte[] buffer, int offset, int length) throws IOException {
                    int count = super.read(buffer, offset, length);
                    bytesRead += Math.max(count, 0);
                    return count;
                }
            };
        }
    }
}
