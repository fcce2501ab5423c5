package io.penstock.source.mysql.state;

import io.penstock.spi.event.Event;
import java.util.List;

/** Events for the targets, which may be none, and the position after them. */
public record Advance(List<Event> events, MySqlPosition position) {
    public static Advance to(MySqlPosition position) {
        return new Advance(List.of(), position);
    }

    public static Advance by(Event event, MySqlPosition position) {
        return new Advance(List.of(event), position);
    }
}
