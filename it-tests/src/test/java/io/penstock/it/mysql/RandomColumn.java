package io.penstock.it.mysql;

import static java.util.stream.Collectors.joining;

import io.penstock.it.fixture.MySqlBuild;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * A nullable column of any type, and random values for it.
 *
 * @param constant a DEFAULT that Penstock can work out; empty if the type has none
 */
record RandomColumn(String type, String constant, Function<Random, String> values) {
    private static final String LABELS =
            IntStream.range(0, 300).mapToObj(i -> "'l" + i + "'").collect(joining(","));

    /** Every type, in each of the widths in which the log stores it. */
    static List<RandomColumn> all(MySqlBuild build, Random random) {
        List<RandomColumn> all = new ArrayList<>();
        Map.of("TINYINT", 8, "SMALLINT", 16, "MEDIUMINT", 24, "INT", 32, "BIGINT", 64).entrySet().stream()
                .sorted(Map.Entry.comparingByValue())
                .forEach(type -> {
                    int bits = type.getValue();
                    BigInteger half = BigInteger.TWO.pow(bits - 1);
                    all.add(new RandomColumn(
                            type.getKey(),
                            "-7",
                            r -> bits(r, bits).subtract(half).toString()));
                    all.add(new RandomColumn(
                            type.getKey() + " UNSIGNED",
                            "200",
                            r -> bits(r, bits).toString()));
                });
        for (int bits : new int[] {1, 8, 13, 64}) {
            all.add(new RandomColumn(
                    "BIT(" + bits + ")", "b'1'", r -> bits(r, bits).toString()));
        }
        all.addAll(List.of(decimal(12, 2), decimal(18, 0), decimal(19, 9), decimal(9, 9), decimal(65, 30)));
        for (int i = 0; i < 4; i++) {
            int precision = 1 + random.nextInt(65);
            all.add(decimal(precision, random.nextInt(1 + Math.min(30, precision))));
        }
        IntStream.rangeClosed(0, 6).forEach(scale -> all.addAll(temporals(scale)));
        all.addAll(strings());
        all.addAll(others());
        if (build == MySqlBuild.MARIA_DB) {
            all.add(new RandomColumn(
                    "UUID", "", r -> "'" + UUID.nameUUIDFromBytes(bits(r, 64).toByteArray()) + "'"));
            all.add(new RandomColumn("INET4", "", r -> "'10." + r.nextInt(256) + ".0.0'"));
            all.add(new RandomColumn("INET6", "", r -> "'" + Integer.toHexString(r.nextInt(65536)) + "::'"));
        }
        return all;
    }

    private static RandomColumn decimal(int precision, int scale) {
        return new RandomColumn("DECIMAL(" + precision + "," + scale + ")", scale > 0 ? "-0.5" : "3", r -> {
            BigInteger limit = BigInteger.TEN.pow(r.nextBoolean() ? precision : r.nextInt(precision + 1));
            BigInteger digits = bits(r, 256).mod(limit);
            return new BigDecimal(r.nextBoolean() ? digits : digits.negate(), scale).toPlainString();
        });
    }

    private static List<RandomColumn> temporals(int scale) {
        Function<Random, String> clock = r -> ":%02d:%02d%s'"
                .formatted(r.nextInt(60), r.nextInt(60), scale == 0 ? "" : "." + text(r, "0189", scale, scale));
        return List.of(
                new RandomColumn(
                        "TIME(" + scale + ")",
                        "'-12:00:01'",
                        r -> (r.nextBoolean() ? "'-" : "'") + r.nextInt(r.nextBoolean() ? 838 : 1) + clock.apply(r)),
                new RandomColumn(
                        "DATETIME(" + scale + ")",
                        "'2001-02-03 04:05:06'",
                        r -> "'" + date(r, 1000, 9999) + " " + r.nextInt(24) + clock.apply(r)),
                new RandomColumn(
                        "TIMESTAMP(" + scale + ")",
                        "",
                        r -> "'" + date(r, 1971, 2037) + " " + r.nextInt(24) + clock.apply(r)));
    }

    private static List<RandomColumn> strings() {
        return List.of(
                string("CHAR(4)", "'ab '", "ab é", 4),
                string("CHAR(200)", "'é'", "ab 日😀", 200),
                string("VARCHAR(20)", "''", "ab é\uFFFD", 20),
                string("VARCHAR(300)", "'it''s'", "ab 日😀\n", 300),
                string("VARCHAR(255) CHARSET latin1", "'ß'", "aé€ ", 255),
                string("VARCHAR(9) CHARSET utf16", "", "a日😀", 9),
                string("VARCHAR(9) CHARSET sjis", "", "a日本", 9),
                string("TINYTEXT", "", "aé", 100),
                string("TEXT CHARSET utf8mb3", "", "a日", 600),
                string("MEDIUMTEXT", "", "a😀", 40),
                string("LONGTEXT CHARSET cp1251", "", "aж", 40),
                binary("BINARY(5)", "'ab'", 5),
                binary("VARBINARY(400)", "x'0061'", 400),
                binary("BLOB", "", 300),
                binary("LONGBLOB", "", 20));
    }

    private static List<RandomColumn> others() {
        return List.of(
                new RandomColumn("FLOAT", "0", r -> Double.toString((float) r.nextGaussian() * 1e10f)),
                new RandomColumn(
                        "DOUBLE", "0.1", r -> Double.toString(Math.scalb(r.nextGaussian(), r.nextInt(200) - 100))),
                new RandomColumn("DOUBLE", "0", r -> Double.toString(r.nextInt() / 100.0)),
                new RandomColumn("YEAR", "1999", r -> r.nextInt(9) == 0 ? "0" : "" + (1901 + r.nextInt(255))),
                new RandomColumn(
                        "DATE",
                        "'2020-02-29'",
                        r -> r.nextInt(9) == 0 ? "'0000-00-00'" : "'" + date(r, 1000, 9999) + "'"),
                new RandomColumn("ENUM('a','é')", "'é'", r -> "" + (1 + r.nextInt(2))),
                new RandomColumn("ENUM(" + LABELS + ")", "'l299'", r -> "" + (1 + r.nextInt(300))),
                new RandomColumn("SET('a','b','c')", "'c,a'", r -> "" + r.nextInt(8)),
                new RandomColumn(
                        "SET(" + LABELS.substring(0, LABELS.indexOf(",'l40'")) + ")",
                        "''",
                        r -> bits(r, 40).toString()),
                new RandomColumn(
                        "JSON",
                        "",
                        r -> "JSON_OBJECT('n', %s, 'list', JSON_ARRAY('%s', NULL, 1.50))"
                                .formatted(r.nextLong(), text(r, "aé\"", 0, 9))),
                new RandomColumn("POINT", "", r -> "POINT(" + r.nextInt(90) + ", " + r.nextDouble() + ")"));
    }

    private static RandomColumn string(String type, String constant, String alphabet, int longest) {
        return new RandomColumn(type, constant, r -> "'" + text(r, alphabet, 0, longest) + "'");
    }

    private static RandomColumn binary(String type, String constant, int longest) {
        return new RandomColumn(
                type,
                constant,
                r -> "x'" + text(r, "0f", 0, longest).replace("0", "00").replace("f", "fe") + "'");
    }

    private static String text(Random random, String alphabet, int shortest, int longest) {
        int[] letters = alphabet.codePoints().toArray();
        return random.ints(random.nextInt(shortest, longest + 1), 0, letters.length)
                .mapToObj(i -> Character.toString(letters[i]))
                .collect(joining());
    }

    private static LocalDate date(Random random, int firstYear, int lastYear) {
        return LocalDate.ofYearDay(random.nextInt(firstYear, lastYear + 1), random.nextInt(1, 366));
    }

    /** The ends of the range come up often. */
    private static BigInteger bits(Random random, int count) {
        return switch (random.nextInt(8)) {
            case 0 -> BigInteger.ZERO;
            case 1 -> BigInteger.TWO.pow(count).subtract(BigInteger.ONE);
            default -> new BigInteger(count, random);
        };
    }

    /** Its type, with its DEFAULT half of the time. */
    String definition(Random random) {
        return type + " NULL" + (constant.isEmpty() || random.nextBoolean() ? "" : " DEFAULT " + constant);
    }

    String value(Random random) {
        return random.nextInt(6) == 0 ? "NULL" : values.apply(random);
    }
}
