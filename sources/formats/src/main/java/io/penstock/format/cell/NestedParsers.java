package io.penstock.format.cell;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The parsers of arrays, maps and JSON, whose cells hold JSON text. */
final class NestedParsers {
    /** ClickHouse and Python write the strings of an array or map in single quotes. */
    private static final JsonFactory LITERALS =
            JsonCells.JSON.rebuild().enable(JsonReadFeature.ALLOW_SINGLE_QUOTES).build();

    private interface Body {
        @Nullable
        Object read(JsonParser parser) throws IOException;
    }

    private NestedParsers() {}

    static ValueParser json() {
        return cell -> {
            if (cell.token == CellSyntax.STRING) {
                return JsonCells.quoted(cell.text());
            }
            return cell.token.isUntyped()
                    ? whole(JsonCells.JSON, cell, "is not valid JSON", parser -> {
                        JsonCells.read(parser, new Cell());
                        return cell.text();
                    })
                    : cell.text();
        };
    }

    static ValueParser array(ValueParser elements) {
        Cell part = new Cell();
        return structure(JsonToken.START_ARRAY, "is not an array such as [1,2]", parser -> {
            List<@Nullable Object> list = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                JsonCells.checkCount(list.size());
                list.add(parsePart(elements, JsonCells.read(parser, part)));
            }
            return Collections.unmodifiableList(list);
        });
    }

    static ValueParser map(ValueParser keys, ValueParser values) {
        Cell part = new Cell();
        return structure(JsonToken.START_OBJECT, "is not a map such as {\"a\":1}", parser -> {
            Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                JsonCells.checkCount(map.size());
                Object key = parsePart(keys, JsonCells.read(parser, part));
                if (map.containsKey(key)) {
                    throw new UnparsableCellException("has the key " + part + " twice");
                }
                parser.nextToken();
                map.put(key, parsePart(values, JsonCells.read(parser, part)));
            }
            return Collections.unmodifiableMap(map);
        });
    }

    private static @Nullable Object parsePart(ValueParser parser, Cell part) {
        try {
            return part.token == CellSyntax.NULL ? null : parser.parse(part);
        } catch (UnparsableCellException unparsable) {
            throw new UnparsableCellException(
                    "holds " + part + ", which " + unparsable.getMessage(), unparsable.hint());
        }
    }

    private static ValueParser structure(JsonToken opening, String problem, Body body) {
        // ClickHouse escapes such strings once, not again for TSV. Undoing their escapes a second time would change
        // them.
        return cell -> whole(cell.token == CellSyntax.ESCAPED ? JsonCells.JSON : LITERALS, cell, problem, parser -> {
            if (parser.currentToken() != opening) {
                throw new UnparsableCellException(problem);
            }
            return body.read(parser);
        });
    }

    /** Reads the one JSON value that the cell must hold. */
    private static Object whole(JsonFactory json, Cell cell, String problem, Body body) {
        try (JsonParser parser = json.createParser(cell.text())) {
            Object value = parser.nextToken() == null ? null : body.read(parser);
            if (value == null || parser.nextToken() != null) {
                throw new UnparsableCellException(problem);
            }
            return value;
        } catch (StreamConstraintsException e) {
            throw new UnparsableCellException(
                    "is past a limit: " + e.getOriginalMessage().replaceFirst(", from `.*", ")"));
        } catch (IOException malformed) {
            throw new UnparsableCellException(problem);
        }
    }
}
