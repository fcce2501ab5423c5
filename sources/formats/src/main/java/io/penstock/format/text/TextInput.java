package io.penstock.format.text;

import io.penstock.spi.PenstockException;
import io.penstock.spi.format.RecordInput;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.HexFormat;

/**
 * Decodes an input strictly, and bounds the size of a record. Unlike an {@code InputStreamReader}, it hands over all the
 * text before an invalid byte first, so that the fault shows in the record that holds it.
 */
public final class TextInput extends Reader {
    /** The size of the largest record, in characters. */
    public static final int MOST_RECORD_CHARACTERS = 30_000_000;

    private static final int BUFFER_SIZE = 1 << 15;

    /** A fault in the text, which the scanner that meets it gives a place. */
    public static final class Fault extends IOException {
        private static final long serialVersionUID = 1L;

        private final String problem;
        private final String remedy;

        private Fault(String problem, String remedy) {
            super(problem);
            this.problem = problem;
            this.remedy = remedy;
        }

        public PenstockException at(String place) {
            return PenstockException.data(problem).at(place).remedy(remedy);
        }
    }

    private final String name;
    private final InputStream input;
    private final CharsetDecoder decoder;
    private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER_SIZE).flip();
    private final CharBuffer chars = CharBuffer.allocate(BUFFER_SIZE).flip();
    private CoderResult result = CoderResult.UNDERFLOW;
    private boolean started;
    private boolean drained;
    private long delivered;
    private long recordStart;

    TextInput(RecordInput input, Charset charset) throws IOException {
        this.name = input.name();
        this.decoder = charset.newDecoder();
        this.input = input.open();
    }

    public String place(long line) {
        return name + " line " + line;
    }

    /** Starts counting towards the size limit anew. A scanner's look-ahead makes the count a little generous. */
    public void startRecord() {
        recordStart = delivered;
    }

    long charactersRead() {
        return delivered;
    }

    /** Some thousands of the next characters, which stay unread. It stops short of an invalid byte. */
    public String peek() throws IOException {
        decode();
        return chars.toString();
    }

    /** Passes over the rest of a line, and says whether there was any. */
    public boolean skipLine() throws IOException {
        boolean any = hasMore();
        while (hasMore()) {
            char c = chars.get();
            if (c == '\r' && hasMore() && chars.get(chars.position()) == '\n') {
                chars.get();
            }
            if (c == '\r' || c == '\n') {
                break;
            }
        }
        return any;
    }

    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
        if (!hasMore()) {
            return -1;
        }
        if (delivered - recordStart > MOST_RECORD_CHARACTERS) {
            throw new Fault(
                    "The record is longer than the limit of 30 million characters",
                    "Look for a quote or bracket that is never closed, or shorten the record.");
        }
        int count = Math.min(length, chars.remaining());
        chars.get(buffer, offset, count);
        delivered += count;
        return count;
    }

    private boolean hasMore() throws IOException {
        if (!chars.hasRemaining()) {
            decode();
        }
        if (!chars.hasRemaining() && result.isError()) {
            throw new Fault(
                    "The byte 0x" + HexFormat.of().toHexDigits(bytes.get(bytes.position())) + " is not valid "
                            + decoder.charset() + " here",
                    "Save the file as UTF-8, or set encoding to the one that it has, such as windows-1252 or UTF-16.");
        }
        return chars.hasRemaining();
    }

    /** Tops the characters up, until they are full or the input ends or turns invalid. */
    private void decode() throws IOException {
        chars.compact();
        result = decoder.decode(bytes, chars, drained);
        while (result.isUnderflow() && !drained) {
            bytes.compact();
            int count = input.read(bytes.array(), bytes.position(), bytes.remaining());
            drained = count < 0;
            bytes.position(bytes.position() + Math.max(count, 0)).flip();
            result = decoder.decode(bytes, chars, drained);
        }
        chars.flip();
        if (!started && chars.hasRemaining() && chars.get(0) == '\ufeff') {
            chars.get();
        }
        started = true;
    }

    @Override
    public void close() throws IOException {
        input.close();
    }
}
