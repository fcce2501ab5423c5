package io.penstock.clickhouse.row;

import com.google.common.collect.Maps;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;

/** Encoded rows by shape, since one insert names one list of columns. */
public final class Rows {
    private final Map<BitSet, RowBuffer> buffers = new LinkedHashMap<>();

    public RowBuffer of(BitSet shape) {
        return buffers.computeIfAbsent(shape, unused -> new RowBuffer());
    }

    public void add(Image row) {
        of(row.shape()).add(row);
    }

    /** The buffers that hold rows, in the order in which their shapes were first asked for. */
    public Map<BitSet, RowBuffer> byShape() {
        return Maps.filterValues(buffers, buffer -> buffer.rows() > 0);
    }

    public long footprint() {
        long bytes = 0;
        for (RowBuffer buffer : buffers.values()) {
            bytes += buffer.footprint();
        }
        return bytes;
    }
}
