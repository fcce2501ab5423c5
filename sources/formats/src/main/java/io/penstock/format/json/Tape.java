package io.penstock.format.json;

import java.io.IOException;
import java.io.Reader;

/** Passes text on, and keeps what has not been released, so that it can be looked at or read again. Offsets count characters. */
final class Tape extends Reader {
    private static final int LEAST_READ = 4000;

    private final Reader input;
    private char[] kept = {};
    /** The offset of the first character kept. */
    private long base;

    private long released;
    private int size;
    private int next;

    Tape(Reader input) {
        this.input = input;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        if (next == size) {
            int count = input.read(buffer, offset, length);
            if (count > 0) {
                append(buffer, offset, count);
                next = size;
            }
            return count;
        }
        int count = Math.min(length, size - next);
        System.arraycopy(kept, next, buffer, offset, count);
        next += count;
        return count;
    }

    private void append(char[] buffer, int offset, int count) {
        if (size + count > kept.length) {
            int dropped = (int) (released - base);
            size -= dropped;
            next -= dropped;
            base = released;
            char[] room = 2 * size + count > kept.length ? new char[2 * size + count] : kept;
            System.arraycopy(kept, dropped, room, 0, size);
            kept = room;
        }
        System.arraycopy(buffer, offset, kept, size, count);
        size += count;
    }

    /** Moves past the next line end, and returns false if the text ends first. */
    boolean skipLine() throws IOException {
        while (hasMore()) {
            char c = kept[next++];
            if (c == '\r' && hasMore() && kept[next] == '\n') {
                next++;
            }
            if (c == '\r' || c == '\n') {
                return true;
            }
        }
        return false;
    }

    private boolean hasMore() throws IOException {
        if (next == size) {
            char[] more = new char[LEAST_READ];
            append(more, 0, Math.max(0, input.read(more)));
        }
        return next < size;
    }

    long position() {
        return base + next;
    }

    void rewind(long offset) {
        next = (int) (offset - base);
    }

    /** Says that nothing before an offset is wanted again. */
    void release(long offset) {
        released = offset;
    }

    String text(long from, long to) {
        return new String(kept, (int) (from - base), (int) (to - from));
    }

    /** The input belongs to whoever opened it. */
    @Override
    public void close() {}
}
