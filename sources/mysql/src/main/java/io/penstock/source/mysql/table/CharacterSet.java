package io.penstock.source.mysql.table;

import java.util.Locale;
import java.util.Set;

/** Facts about MySQL's character sets, which go by their lower-case names. */
public final class CharacterSet {
    private CharacterSet() {}

    /** The character set that a name, or the name of one of its collations, stands for. */
    public static String named(String nameOrCollation) {
        String name = nameOrCollation.toLowerCase(Locale.ROOT).split("_", 2)[0];
        return name.equals("utf8") ? "utf8mb3" : name;
    }

    /** Whether a collation names no character set, and goes with whichever is in force, as some of MariaDB's do. */
    public static boolean suitsAny(String collation) {
        return Set.of("default", "uca1400").contains(named(collation));
    }

    /** The most bytes that one character takes. */
    public static int widestCharacter(String charset) {
        return switch (charset) {
            case "utf8mb4", "utf16", "utf16le", "utf32", "gb18030" -> 4;
            case "utf8mb3", "ujis", "eucjpms" -> 3;
            case "ucs2", "big5", "sjis", "cp932", "euckr", "gb2312", "gbk" -> 2;
            default -> 1;
        };
    }
}
