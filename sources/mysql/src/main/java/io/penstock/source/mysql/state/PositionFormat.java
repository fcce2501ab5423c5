package io.penstock.source.mysql.state;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.MutableConfigOverride;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.penstock.source.mysql.log.Bookmark;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.type.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Saves a position as JSON, with a key for each component of its records. Zeros and what is empty are left out. */
final class PositionFormat {
    private static final int VERSION = 1;
    private static final ObjectMapper JSON = JsonMapper.builder()
            .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
            .defaultPropertyInclusion(JsonInclude.Value.construct(Include.NON_DEFAULT, Include.ALWAYS))
            .withConfigOverride(String.class, PositionFormat::emptyIfMissing)
            .withConfigOverride(List.class, PositionFormat::emptyIfMissing)
            .withConfigOverride(Map.class, PositionFormat::emptyIfMissing)
            .build();

    record Saved(
            String server,
            @Nullable Bookmark bookmark,
            List<String> included,
            List<String> excluded,
            Map<String, String> databases,
            List<TableState> tables) {}

    private PositionFormat() {}

    private static void emptyIfMissing(MutableConfigOverride type) {
        type.setSetterInfo(JsonSetter.Value.forValueNulls(Nulls.AS_EMPTY));
    }

    static SavedState write(MySqlPosition position) {
        Inventory inventory = position.inventory();
        Saved saved = new Saved(
                position.server(),
                position.bookmark(),
                inventory.selection().included().stream().map(Object::toString).toList(),
                inventory.selection().excluded().stream().map(Object::toString).toList(),
                new TreeMap<>(inventory.databases()),
                List.copyOf(inventory.tables()));
        try {
            return new SavedState(VERSION, Bytes.wrap(JSON.writeValueAsBytes(saved)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static MySqlPosition read(SavedState state) {
        try {
            Saved saved = JSON.readValue(state.readableUpTo(VERSION).asStream(), Saved.class);
            Selection selection = new Selection(saved.included(), saved.excluded());
            return new MySqlPosition(
                    saved.server(), saved.bookmark(), Inventory.of(selection, saved.databases(), saved.tables()));
        } catch (IOException e) {
            throw PenstockException.external("The state folder holds no position of a MySQL source")
                    .remedy("Give this pipeline a state-dir of its own, or run penstock reset.")
                    .because(e);
        }
    }
}
