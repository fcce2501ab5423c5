package io.penstock.format.json;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.penstock.format.cell.Cell;
import io.penstock.format.cell.CellSyntax;
import io.penstock.format.cell.JsonCells;
import io.penstock.spi.PenstockException;
import io.penstock.spi.option.Option;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Leads a parser to the array of records in each document, past all else that the document holds. */
final class RecordsPath {
    static final Option<String> RECORDS_AT = Option.text(
                    "records-at",
                    "The path of the array that holds a document's records, such as data or result.items.")
            .check(path -> !path.isEmpty(), "must name a key");

    private final String path;

    /** The path of each object that is open, with a point at its end, except for the document's. */
    private final Deque<String> open = new ArrayDeque<>();

    private boolean inArray;
    private boolean found;

    RecordsPath(String path) {
        this.path = path;
    }

    /** Moves to the first token of the next record, and gives it. Null at the end of the input. A failure has no place yet. */
    @Nullable
    JsonToken next(JsonParser parser) throws IOException {
        for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
            if (inArray && token != JsonToken.END_ARRAY) {
                return token;
            }
            if (inArray) {
                inArray = false;
            } else if (open.isEmpty()) {
                startDocument(token);
            } else if (token == JsonToken.FIELD_NAME) {
                follow(open.getLast() + parser.currentName(), parser);
            } else if (open.removeLast().isEmpty() && !found) {
                throw missing();
            }
        }
        return null;
    }

    private void startDocument(JsonToken token) {
        if (token != JsonToken.START_OBJECT) {
            throw missing();
        }
        open.add("");
        found = false;
    }

    private void follow(String member, JsonParser parser) throws IOException {
        JsonToken value = parser.nextToken();
        if (value == JsonToken.START_ARRAY && member.equals(path)) {
            inArray = true;
            found = true;
        } else if (value == JsonToken.START_OBJECT && path.startsWith(member + ".")) {
            open.add(member + ".");
        } else {
            parser.skipChildren();
        }
    }

    private PenstockException missing() {
        return PenstockException.data("The document has no array at " + Cell.show(path))
                .remedy("Correct records-at, with a point between the keys that lead to the array.");
    }

    /** The advice for a member of a document, if it is an array of objects or has one among its objects. */
    static Optional<String> adviceFor(String name, Cell value) throws IOException {
        if (value.token() != CellSyntax.NESTED) {
            return Optional.empty();
        }
        try (JsonParser parser = JsonCells.JSON.createParser(value.text())) {
            parser.nextToken();
            return find(name, parser).map(path -> "set records-at = " + JsonCells.quoted(path));
        }
    }

    private static Optional<String> find(String path, JsonParser parser) throws IOException {
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            if (parser.nextToken() == JsonToken.START_OBJECT) {
                return Optional.of(path);
            }
            while (!parser.hasToken(JsonToken.END_ARRAY)) {
                parser.skipChildren().nextToken();
            }
        } else if (parser.hasToken(JsonToken.START_OBJECT)) {
            for (String key = parser.nextFieldName(); key != null; key = parser.nextFieldName()) {
                parser.nextToken();
                Optional<String> inner = find(path + "." + key, parser);
                if (inner.isPresent()) {
                    return inner;
                }
            }
        }
        return Optional.empty();
    }
}
