package io.penstock.format.cell;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.CharArrayWriter;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** Shows JSON values as cells. Numbers stay as they were written, so that none is rounded on the way. */
public final class JsonCells {
    /** How deep objects and arrays may nest, the record and any array of records included. */
    public static final int MOST_DEPTH = 100;

    /** The size of a value is bounded by that of its record. Python and others write NaN and Infinity bare. */
    public static final JsonFactory JSON = JsonFactory.builder()
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNestingDepth(MOST_DEPTH)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(StreamReadFeature.AUTO_CLOSE_SOURCE)
            .build();

    private JsonCells() {}

    /** Text as a JSON string, which a pipeline file takes too. */
    public static String quoted(String text) {
        return '"' + String.valueOf(JsonStringEncoder.getInstance().quoteAsString(text)) + '"';
    }

    /** Points the cell at the value that starts at the parser's current token, and moves to that value's last token. */
    public static Cell read(JsonParser parser, Cell cell) throws IOException {
        JsonToken token = parser.currentToken();
        if (token.isStructStart()) {
            char[] text = copy(parser);
            return set(cell, text, 0, text.length, CellSyntax.NESTED, parser);
        }
        return set(
                cell,
                parser.getTextCharacters(),
                parser.getTextOffset(),
                parser.getTextLength(),
                scalar(token),
                parser);
    }

    private static Cell set(Cell cell, char[] chars, int offset, int length, CellSyntax token, JsonParser parser)
            throws JsonParseException {
        if (cell.setIfAscii(chars, offset, length, token)) {
            return cell;
        }
        if (hasHalfACharacter(chars, offset, offset + length)) {
            throw new JsonParseException(parser, "A \\u escape gives half of a surrogate pair, which is no character");
        }
        byte[] utf8 = new String(chars, offset, length).getBytes(UTF_8);
        return cell.set(utf8, 0, utf8.length, token);
    }

    /**
     * The members of an object, in their order, or the elements of an array under their indexes.
     *
     * @throws UnparsableCellException if the cell holds neither, or has a key twice
     */
    public static Map<String, Cell> parts(Cell cell) {
        Map<String, Cell> parts = new LinkedHashMap<>();
        try (JsonParser parser = JSON.createParser(cell.text())) {
            if (cell.token != CellSyntax.NESTED
                    || parser.nextToken() == null
                    || !parser.currentToken().isStructStart()) {
                throw new UnparsableCellException("is not a JSON object or array");
            }
            while (!parser.nextToken().isStructEnd()) {
                checkCount(parts.size());
                String name = String.valueOf(parts.size());
                if (parser.hasToken(JsonToken.FIELD_NAME)) {
                    name = parser.currentName();
                    parser.nextToken();
                }
                if (parts.put(name, read(parser, new Cell()).copy()) != null) {
                    throw new UnparsableCellException("has the key " + Cell.show(name) + " twice");
                }
            }
            return parts;
        } catch (IOException malformed) {
            throw new UnparsableCellException("is not valid JSON");
        }
    }

    /** Fails unless an array or object that has so many values may have another. */
    static void checkCount(int values) {
        if (values >= HeapLimit.MOST_VALUES) {
            throw new UnparsableCellException("is past " + HeapLimit.VALUES);
        }
    }

    private static CellSyntax scalar(JsonToken token) {
        return switch (token) {
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> CellSyntax.NUMBER;
            case VALUE_TRUE, VALUE_FALSE -> CellSyntax.BOOLEAN;
            case VALUE_NULL -> CellSyntax.NULL;
            default -> CellSyntax.STRING;
        };
    }

    private static char[] copy(JsonParser parser) throws IOException {
        CharArrayWriter text = new CharArrayWriter();
        try (JsonGenerator generator = JSON.createGenerator(text)) {
            int depth = 0;
            do {
                JsonToken token = parser.currentToken();
                if ((long) text.size() + parser.getTextLength() > HeapLimit.NESTED_VALUE.bytes()) {
                    throw new StreamConstraintsException(HeapLimit.NESTED_VALUE.problem("an object or array"));
                }
                if (token.isNumeric()) {
                    generator.writeNumber(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
                } else {
                    generator.copyCurrentEvent(parser);
                }
                depth += token.isStructStart() ? 1 : 0;
                depth -= token.isStructEnd() ? 1 : 0;
            } while (depth > 0 && parser.nextToken() != null);
        }
        return text.toCharArray();
    }

    private static boolean hasHalfACharacter(char[] chars, int start, int end) {
        for (int i = start; i < end; i++) {
            if (Character.isSurrogate(chars[i])) {
                if (i + 1 == end || !Character.isSurrogatePair(chars[i], chars[i + 1])) {
                    return true;
                }
                i++;
            }
        }
        return false;
    }
}
