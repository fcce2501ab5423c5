package io.penstock.source.postgres.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** A row within a message of pgoutput, with each value as text in UTF-8. */
public final class Tuple {
    private static final VarHandle LENGTHS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final int NULL = -1;
    private static final int UNSENT = -2;

    private final byte[] bytes;

    /** For each cell, where its text starts, or else what it is in place of a text. */
    private final int[] starts;

    private Tuple(byte[] bytes, int[] starts) {
        this.bytes = bytes;
        this.starts = starts;
    }

    /** Reads past a row. It keeps the buffer's array, which must not change. */
    public static Tuple read(ByteBuffer message) {
        int offset = message.arrayOffset();
        int[] starts = new int[message.getShort()];
        for (int cell = 0; cell < starts.length; cell++) {
            char kind = (char) message.get();
            starts[cell] = switch (kind) {
                case 'n' -> NULL;
                case 'u' -> UNSENT;
                case 't' -> offset + skipText(message);
                default -> throw new IllegalArgumentException("A cell has the unknown kind " + kind);
            };
        }
        return new Tuple(message.array(), starts);
    }

    private static int skipText(ByteBuffer message) {
        int length = message.getInt();
        int start = message.position();
        message.position(start + length);
        return start;
    }

    /** False for a value that is stored out of line, and has not changed. */
    public boolean isSent(int cell) {
        return starts[cell] != UNSENT;
    }

    /** Whether a cell was sent, and is not NULL. */
    public boolean hasText(int cell) {
        return starts[cell] >= 0;
    }

    /** The array in which the texts lie. */
    public byte[] bytes() {
        return bytes;
    }

    public int start(int cell) {
        return starts[cell];
    }

    public int end(int cell) {
        return starts[cell] + (int) LENGTHS.get(bytes, starts[cell] - Integer.BYTES);
    }

    public String text(int cell) {
        return new String(bytes, start(cell), end(cell) - start(cell), UTF_8);
    }
}
