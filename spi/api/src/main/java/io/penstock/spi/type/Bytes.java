package io.penstock.spi.type;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** An immutable run of bytes that is compared by value. */
public final class Bytes {
    private static final int FNV_PRIME = 0x01000193;

    private final byte[] array;

    private Bytes(byte[] array) {
        this.array = array;
    }

    /** Takes over the array with no copy. The caller must not change it afterwards. */
    public static Bytes wrap(byte[] array) {
        return new Bytes(array);
    }

    public static Bytes ofUtf8(String text) {
        return new Bytes(text.getBytes(UTF_8));
    }

    public int length() {
        return array.length;
    }

    /** A copy of the bytes. */
    public byte[] toArray() {
        return array.clone();
    }

    /** A read-only view, with no copy. */
    public ByteBuffer asBuffer() {
        return ByteBuffer.wrap(array).asReadOnlyBuffer();
    }

    /** Reads the bytes, with no copy. */
    public InputStream asStream() {
        return new ByteArrayInputStream(array);
    }

    public String asUtf8() {
        return new String(array, UTF_8);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Bytes bytes && Arrays.equals(array, bytes.array);
    }

    /** The usual multiplier, 31, is smaller than a byte, so that most encoded numbers would share their hashes. */
    @Override
    public int hashCode() {
        int hash = array.length;
        for (byte each : array) {
            hash = (hash ^ each) * FNV_PRIME;
        }
        return hash;
    }

    @Override
    public String toString() {
        return "0x" + HexFormat.of().formatHex(array);
    }
}
