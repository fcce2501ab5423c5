package io.penstock.source.salesforce.state;

import io.penstock.source.salesforce.object.Field;
import io.penstock.source.salesforce.object.FieldKind;
import io.penstock.source.salesforce.object.Shape;
import io.penstock.testkit.Frozen;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class FrozenPositionTest {
    @Test
    void whatEachReleaseSavedIsRestored() {
        Instant time = Instant.parse("2025-01-31T09:30:00.123Z");
        Field field = new Field("Stage", FieldKind.PICKLIST, true, true, "digest", Map.of("won", "Won"));
        Frozen.assertRestores(
                new SalesforcePosition(List.of(new ObjectProgress(
                        "00D",
                        new Shape("Account", List.of(field), "SystemModstamp", true, true),
                        new Shape("Account", List.of(), "", false, false),
                        Stage.TOPPING_UP,
                        new Bookmark("001A", "750", "page", 500, 7),
                        List.of("Stage"),
                        new Window(time, "001B", Map.of("001C", new Window.Sent(time.plusSeconds(1), -9))),
                        Window.from(time.minusSeconds(60))))),
                SalesforcePosition::restore);
    }
}
