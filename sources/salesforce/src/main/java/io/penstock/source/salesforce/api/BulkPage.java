package io.penstock.source.salesforce.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.NamedCsvRecord;
import io.penstock.spi.PenstockException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Reads the CSV of one page of a bulk job's result, and holds it against what was asked for.
 *
 * @param promised the number of records, as the answer's header gives it
 */
record BulkPage(String job, List<String> fields, String promised) {
    /** The reader gets each record's texts by field name. */
    void read(InputStream csv, Consumer<Map<String, String>> reader) {
        long count = 0;
        try {
            for (NamedCsvRecord record :
                    CsvReader.builder().ofNamedCsvRecord(new InputStreamReader(csv, UTF_8.newDecoder()))) {
                Map<String, String> texts = record.getFieldsAsMap();
                if (count++ == 0) {
                    requireFields(texts.keySet());
                }
                reader.accept(texts);
            }
        } catch (UncheckedIOException | CsvParseException e) {
            throw damaged(job, e.toString()).because(e);
        }
        if (!promised.equals(Long.toString(count))) {
            throw damaged(job, "it has " + count + " of " + promised + " records");
        }
    }

    /** A field that is missing would read as NULL in every record. */
    private void requireFields(Set<String> header) {
        for (String field : fields) {
            if (!header.contains(field)) {
                throw damaged(job, "it lacks the field " + field);
            }
        }
    }

    static PenstockException damaged(String job, String how) {
        return PenstockException.external("A page of the bulk job " + job + " is damaged: " + how)
                .remedy("Run again to fetch it anew.");
    }
}
