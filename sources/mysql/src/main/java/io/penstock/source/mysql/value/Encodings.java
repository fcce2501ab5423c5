package io.penstock.source.mysql.value;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Reads text in MySQL's character sets. A set is listed only if it is known to be read just as the server reads it. */
public final class Encodings {
    private static final char REPLACEMENT = '\uFFFD';
    private static final Map<String, String> JAVA_NAMES = Map.ofEntries(
            Map.entry("utf8mb4", "UTF-8"),
            Map.entry("utf8mb3", "UTF-8"),
            Map.entry("ucs2", "UTF-16BE"),
            Map.entry("utf16", "UTF-16BE"),
            Map.entry("utf16le", "UTF-16LE"),
            Map.entry("ascii", "US-ASCII"),
            Map.entry("latin1", "windows-1252"),
            Map.entry("latin2", "ISO-8859-2"),
            Map.entry("latin5", "ISO-8859-9"),
            Map.entry("latin7", "ISO-8859-13"),
            Map.entry("greek", "ISO-8859-7"),
            Map.entry("hebrew", "ISO-8859-8"),
            Map.entry("tis620", "x-iso-8859-11"),
            Map.entry("cp850", "IBM850"),
            Map.entry("cp852", "IBM852"),
            Map.entry("cp866", "IBM866"),
            Map.entry("cp1250", "windows-1250"),
            Map.entry("cp1251", "windows-1251"),
            Map.entry("cp1256", "windows-1256"),
            Map.entry("cp1257", "windows-1257"),
            Map.entry("koi8r", "KOI8-R"),
            Map.entry("koi8u", "KOI8-U"),
            Map.entry("macroman", "x-MacRoman"),
            Map.entry("macce", "x-MacCentralEurope"),
            Map.entry("gbk", "GBK"),
            Map.entry("gb2312", "GB2312"),
            Map.entry("big5", "x-Big5-Solaris"),
            Map.entry("euckr", "x-windows-949"),
            Map.entry("sjis", "Shift_JIS"),
            Map.entry("cp932", "windows-31j"));

    /** Where the two disagree: pairs of the character that Java reads and the one that the server does. */
    private static final Map<String, String> CORRECTIONS = Map.of(
            "sjis",
            "\u2014\u2015" + "\uFF3C\\",
            "greek",
            "\u2018\u02BD" + "\u2019\u02BC",
            "cp866",
            "\u2116\u207F" + "\u00A4\u00B2",
            "gbk",
            "\u2641\u2295",
            "hebrew",
            "\u00AF\u203E",
            "koi8u",
            "\u2219\u2022");

    private Encodings() {}

    public static Set<String> supported() {
        return JAVA_NAMES.keySet();
    }

    public static Optional<Charset> charset(String name) {
        return Optional.ofNullable(JAVA_NAMES.get(name)).map(Charset::forName);
    }

    /** A reader that fails on bytes which stand for no character. */
    public static Function<byte[], String> reader(String name) {
        Charset charset = charset(name).orElseThrow(() -> new IllegalArgumentException("the character set " + name));
        String corrections = CORRECTIONS.getOrDefault(name, "");
        return bytes -> {
            String text = new String(bytes, charset);
            if (text.indexOf(REPLACEMENT) >= 0) {
                text = reread(name, charset, bytes, text);
            }
            for (int i = 0; i < corrections.length(); i += 2) {
                text = text.replace(corrections.charAt(i), corrections.charAt(i + 1));
            }
            return text;
        };
    }

    private static String reread(String name, Charset charset, byte[] bytes, String text) {
        if (name.equals("latin1")) {
            // The server gives the five bytes that Windows leaves out the code points of the same number.
            char[] characters = text.toCharArray();
            for (int i = 0; i < characters.length; i++) {
                characters[i] = characters[i] == REPLACEMENT ? (char) (bytes[i] & 0xFF) : characters[i];
            }
            return new String(characters);
        }
        try {
            return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException e) {
            throw new IllegalArgumentException("bytes that are not " + name + " text", e);
        }
    }
}
