package io.penstock.core.status;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.JsonDeserializer;
import com.google.gson.JsonPrimitive;
import com.google.gson.JsonSerializer;
import io.penstock.spi.option.Option;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;

/** Records as JSON, with keys and constants spelt as a pipeline file spells its own, and times in ISO 8601. */
public final class Json {
    private static final Gson GSON = new GsonBuilder()
            .setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_DASHES)
            .serializeNulls()
            .disableHtmlEscaping()
            .registerTypeAdapter(Instant.class, (JsonSerializer<Instant>) (time, type, context) ->
                    new JsonPrimitive(time.truncatedTo(ChronoUnit.MILLIS).toString()))
            .registerTypeAdapter(Instant.class, (JsonDeserializer<Instant>)
                    (text, type, context) -> Instant.parse(text.getAsString()))
            .registerTypeHierarchyAdapter(Enum.class, (JsonSerializer<Enum<?>>)
                    (constant, type, context) -> new JsonPrimitive(Option.spell(constant)))
            .registerTypeHierarchyAdapter(Enum.class, (JsonDeserializer<Object>) (text, type, context) -> Arrays.stream(
                            ((Class<?>) type).getEnumConstants())
                    .filter(constant -> Option.spell((Enum<?>) constant).equals(text.getAsString()))
                    .findFirst()
                    .orElseThrow())
            .create();

    private Json() {}

    /** On one line. */
    public static String write(Object value) {
        return GSON.toJson(value);
    }

    static <T> T read(String text, Class<T> type) {
        return GSON.fromJson(text, type);
    }
}
