package io.penstock.example.pseudonym;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Row;
import io.penstock.spi.option.Secret;
import io.penstock.spi.processor.Binding;
import io.penstock.spi.processor.Processor;
import io.penstock.spi.type.Column;
import io.penstock.spi.type.DataType;
import io.penstock.spi.type.TableSchema;
import java.security.GeneralSecurityException;
import java.util.HexFormat;
import java.util.List;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** Equal texts get equal pseudonyms, so an update or delete still finds its row when the key is among the columns. */
final class Pseudonymizer implements Processor {
    private static final String ALGORITHM = "HmacSHA256";

    private final List<String> columns;

    /** One is enough, since every call comes on the pipeline's thread. */
    private final Mac mac;

    Pseudonymizer(List<String> columns, Secret key) {
        this.columns = columns;
        try {
            mac = Mac.getInstance(ALGORITHM);
            mac.init(new SecretKeySpec(key.reveal().getBytes(UTF_8), ALGORITHM));
        } catch (GeneralSecurityException e) {
            throw PenstockException.external("This Java cannot compute " + ALGORITHM)
                    .because(e);
        }
    }

    @Override
    public Binding bind(TableSchema table) {
        int[] indexes =
                columns.stream().mapToInt(name -> indexOfText(table, name)).toArray();
        List<String> untouched = table.columns().stream()
                .map(Column::name)
                .filter(name -> !columns.contains(name))
                .toList();
        return Binding.ofRows(table, row -> replace(row, indexes)).passingOn(untouched);
    }

    private static int indexOfText(TableSchema table, String name) {
        int index = table.indexOf(name)
                .orElseThrow(() -> PenstockException.config(table.name() + " has no column '" + name + "'")
                        .remedy("Correct 'columns', or leave this table out of the processor's 'tables'."));
        DataType type = table.columns().get(index).type();
        if (!type.equals(DataType.TEXT)) {
            throw PenstockException.config("Column '" + name + "' of " + table.name() + " is " + type + ", not text")
                    .remedy("Cast it in a query before this processor.");
        }
        return index;
    }

    /** NULL stays NULL, and a cell that the source did not send stays absent. */
    private Row replace(Row row, int[] indexes) {
        Row.Builder result = row.toBuilder();
        for (int index : indexes) {
            if (!row.isAbsent(index) && row.get(index) instanceof String text) {
                result.set(index, HexFormat.of().formatHex(mac.doFinal(text.getBytes(UTF_8))));
            }
        }
        return result.build();
    }
}
