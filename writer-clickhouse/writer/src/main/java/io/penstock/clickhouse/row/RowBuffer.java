package io.penstock.clickhouse.row;

import io.penstock.clickhouse.encode.ByteSink;
import io.penstock.clickhouse.encode.ByteSource;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;

/** Encoded rows of one shape, packed into pages so that the collector has few objects to move. */
public final class RowBuffer {
    private static final int FIRST_PAGE_BYTES = 512;
    private static final int PAGE_BYTES = 256 << 10;
    private static final int ROOM_FOR_LAST_ROW = 4 << 10;

    private ByteSink last = new ByteSink(FIRST_PAGE_BYTES);
    private final List<ByteSink> pages = new ArrayList<>(List.of(last));
    private int rows;
    private long bytesInFullPages;

    /** Where to write one more row. */
    public ByteSink nextRow() {
        rows++;
        if (last.size() >= PAGE_BYTES) {
            bytesInFullPages += last.array().length;
            last = new ByteSink(PAGE_BYTES + ROOM_FOR_LAST_ROW);
            pages.add(last);
        }
        return last;
    }

    /** Takes back the last row, which began at this size of its page. */
    void dropRow(int start) {
        rows--;
        last.truncate(start);
    }

    public void add(Image row) {
        nextRow().write(row.bytes());
    }

    public int rows() {
        return rows;
    }

    public long footprint() {
        return bytesInFullPages + last.array().length;
    }

    public void forEach(Layout layout, BitSet shape, Consumer<Image> action) {
        for (ByteSink page : pages) {
            ByteSource in = new ByteSource(page.array());
            while (in.position() < page.size()) {
                action.accept(layout.read(in, shape));
            }
        }
    }

    public void writeTo(OutputStream out) throws IOException {
        for (ByteSink page : pages) {
            out.write(page.array(), 0, page.size());
        }
    }
}
