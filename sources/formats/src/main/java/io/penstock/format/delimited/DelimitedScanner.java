package io.penstock.format.delimited;

import io.penstock.format.cell.Cell;
import io.penstock.format.cell.CellSyntax;
import io.penstock.format.text.CellGrid;
import io.penstock.format.text.RecordScanner;
import io.penstock.format.text.SeenFields;
import io.penstock.format.text.TextInput;
import io.penstock.spi.PenstockException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Scans delimited text: reads the header, passes over empty rows, and holds each record to the header's width. */
final class DelimitedScanner implements RecordScanner {
    private static final int UNNAMED = -1;
    private static final int UNKNOWN = -1;

    private final CsvDialect dialect;
    private final DetectedCsvLayout layout;
    private final TextInput input;
    private final CellSplitter splitter;
    private final boolean trim;
    private final boolean positional;
    /** In a database's dump, a row of empty cells is a row. */
    private final boolean keepsEmptyRows;

    private final SeenFields fields;
    private final List<String> header = new ArrayList<>();
    /** What a record needs before it to be scanned by itself. */
    private String preamble;

    private List<String> names = List.of();
    private int[] fieldOfCell = {};
    private boolean hasUnnamedColumn;
    private int width = UNKNOWN;
    private @Nullable Sink sink;
    private int count;
    private boolean blank;
    private @Nullable String stray;
    private boolean isSplit;
    private long emptyRows;

    private DelimitedScanner(TextInput input, SeenFields fields, CsvDialect dialect, DetectedCsvLayout layout)
            throws IOException {
        this.dialect = dialect;
        this.layout = layout;
        this.input = input;
        this.fields = fields;
        this.trim = layout.trim();
        this.positional = !dialect.hasHeader();
        this.keepsEmptyRows = layout.escaping() == Escaping.BACKSLASH;
        this.splitter = layout.escaping() == Escaping.QUOTES
                ? new QuoteSplitter(input, layout, dialect.quote(), this::accept)
                : new BackslashSplitter(input, layout, dialect.quote(), this::accept);
        this.preamble = layout.toLine();
    }

    private DelimitedScanner readHeader() throws IOException {
        if (!positional && nextRow()) {
            preamble += splitter.text() + "\n";
            try {
                name(CsvHeader.names(header, dialect.header() != null || layout.headerIsSure(), place()));
            } catch (PenstockException e) {
                throw e.at(place());
            }
        }
        return this;
    }

    private void name(List<String> given) {
        names = given;
        hasUnnamedColumn = given.contains("");
        fieldOfCell = given.stream()
                .mapToInt(name -> name.isEmpty() ? UNNAMED : fields.inHeader(name))
                .toArray();
    }

    static Opener opener(CsvDialect dialect) {
        return new Opener() {
            @Override
            public RecordScanner open(TextInput input, SeenFields fields) throws IOException {
                CsvDialect chosen = input.isMessage() ? dialect.forMessages() : dialect;
                return new DelimitedScanner(input, fields, chosen, DetectedCsvLayout.read(input, chosen)).readHeader();
            }

            @Override
            public RecordScanner reopen(TextInput input, SeenFields fields) throws IOException {
                return new DelimitedScanner(input, fields, dialect, DetectedCsvLayout.parse(input)).readHeader();
            }
        };
    }

    /** A cut within quotes leaves them open. One after a backslash would not show. */
    @Override
    public Optional<Continuation> continuation() {
        Continuation continuation = lines -> (part, partsFields) -> {
            DelimitedScanner next = new DelimitedScanner(part, partsFields, dialect, layout.after(lines));
            next.name(names);
            next.preamble = preamble;
            next.width = width;
            return next;
        };
        return Optional.of(continuation).filter(unused -> layout.escaping() == Escaping.QUOTES);
    }

    /** A splitter counts its own lines, and asks the input again each time. */
    @Override
    public void resume(long lines) {}

    @Override
    public boolean next(Sink sink) throws IOException {
        this.sink = sink;
        isSplit = false;
        if (!nextRow()) {
            return false;
        }
        isSplit = true;
        if (count != width) {
            throw PenstockException.data("The record has " + count + (count == 1 ? " cell" : " cells") + ", but the "
                            + (positional ? "first one" : "header") + " has " + width)
                    .at(place())
                    .remedy("Correct the line, quoting any cell that holds the delimiter. Then run again: "
                            + "the load goes on from this record. " + adviseOnLayout());
        }
        if (stray != null) {
            throw PenstockException.data(stray + ", but has no name in the header")
                    .at(place())
                    .remedy("Name the column. If the true header is further down, set skip-lines.");
        }
        return true;
    }

    /** A spreadsheet that separates cells with semicolons saves a lone column of decimal commas with no quotes. */
    private String adviseOnLayout() {
        return width == 1 && layout.delimiter() == ',' && dialect.delimiter() == null
                ? "If the file has one column, and a value such as " + Cell.show(text())
                        + " holds commas, set delimiter = " + (text().contains(";") ? "tab" : "\";\"") + "."
                : "If the whole file is misread, set delimiter, escaping or skip-lines.";
    }

    @Override
    public Optional<CellGrid> lookAhead(int mostRecords) {
        if (positional && fieldOfCell.length == 0) {
            fieldOfCell = IntStream.range(0, width).toArray();
        }
        return trim || hasUnnamedColumn ? Optional.empty() : splitter.lookAhead(fieldOfCell, mostRecords);
    }

    /** Splits lines until one is not empty. The first such sets the width. */
    private boolean nextRow() throws IOException {
        boolean empty;
        do {
            input.startRecord();
            count = 0;
            blank = true;
            stray = null;
            header.clear();
            if (sink != null) {
                sink.begin();
            }
            try {
                if (!splitter.next()) {
                    return false;
                }
            } catch (TextInput.Fault fault) {
                throw fault.at(place());
            }
            empty = blank && !(keepsEmptyRows && sink != null && (count == width || width == UNKNOWN));
            emptyRows += empty && sink != null ? 1 : 0;
        } while (empty);
        if (width == UNKNOWN) {
            if (count > SeenFields.MOST) {
                throw SeenFields.tooMany().at(place());
            }
            width = count;
        }
        return true;
    }

    private void accept(Cell cell) {
        int index = count++;
        boolean bare = cell.token() == CellSyntax.BARE;
        if (trim && bare) {
            cell.trim();
        }
        blank = blank && bare && cell.isBlank();
        if (index >= (width == UNKNOWN ? SeenFields.MOST : width)) {
            return;
        }
        if (sink == null) {
            header.add(bare && dialect.delimiter() == null ? CsvHeader.withoutPadding(cell.text()) : cell.text());
        } else if (positional) {
            sink.accept(fields.atPosition(index), cell);
        } else if (fieldOfCell[index] != UNNAMED) {
            sink.accept(fieldOfCell[index], cell);
        } else if (!cell.isBlank()) {
            stray = "Column " + (index + 1) + " holds " + cell;
        }
    }

    /** After a stray quote or backslash, only a guess could say where the next record begins. */
    @Override
    public boolean passOver() {
        return isSplit;
    }

    @Override
    public Separator usualSeparator() {
        if (layout.escaping() == Escaping.BACKSLASH || (layout.delimiter() == ',' && width != 1)) {
            return Separator.POINT;
        }
        return layout.delimiter() == ';' ? Separator.COMMA : Separator.UNKNOWN;
    }

    @Override
    public Optional<String> describeLayout() {
        return layout.describe(dialect);
    }

    @Override
    public long takeEmptyRows() {
        long taken = emptyRows;
        emptyRows = 0;
        return taken;
    }

    @Override
    public String text() {
        return splitter.text();
    }

    @Override
    public String standalone() {
        return preamble + text() + "\n";
    }

    @Override
    public long line() {
        return splitter.line();
    }

    @Override
    public String place() {
        return input.place(line());
    }
}
