package io.penstock.it.salesforce;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.penstock.source.salesforce.SalesforceSourceFactory;
import io.penstock.spi.PenstockException;
import io.penstock.spi.SavedState;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.ChangeBatch;
import io.penstock.spi.event.Event;
import io.penstock.spi.event.SchemaChange;
import io.penstock.spi.event.SnapshotBoundary;
import io.penstock.spi.option.Settings;
import io.penstock.spi.source.Poll;
import io.penstock.spi.source.Position;
import io.penstock.spi.source.Source;
import io.penstock.spi.source.SourceContext;
import io.penstock.spi.source.SourceFactory;
import io.penstock.spi.type.TableSchema;
import io.penstock.testkit.Conformance;
import io.penstock.testkit.TestContext;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Runs the source as the runtime would, from saved state each time, into tables that are kept by Id. Like a real target, those take an
 * update or delete of a record that they lack.
 */
final class Follower {
    static final SourceFactory FACTORY = new SalesforceSourceFactory();

    /** The events of the last run. */
    final List<Event> events = new ArrayList<>();

    final TestContext context = new TestContext();

    private final Map<String, Object> keys;
    private final Map<String, Map<String, Map<String, Object>>> tables = new HashMap<>();
    private SavedState state;

    /** The arguments are keys and values, in turn. */
    Follower(FakeOrg org, Object... more) {
        this(Map.of(
                "url",
                org.url(),
                "client-id",
                FakeLogin.CLIENT_ID,
                "client-secret",
                FakeLogin.CLIENT_SECRET,
                "objects",
                List.of("Account")));
        set(more);
    }

    Follower(Map<String, Object> keys) {
        this.keys = new HashMap<>(keys);
    }

    /** A null removes a key. */
    Follower set(Object... more) {
        for (int i = 0; i < more.length; i += 2) {
            keys.put((String) more[i], more[i + 1]);
        }
        keys.values().removeIf(Objects::isNull);
        return this;
    }

    Settings settings() {
        return Settings.of(keys);
    }

    SavedState state() {
        return state;
    }

    Follower catchUp() {
        return runUntil(poll -> false);
    }

    Follower resync() {
        context.reloading(table -> true);
        return catchUp();
    }

    /** Runs until the source has caught up, or stops dead after a poll that meets the condition. */
    Follower runUntil(Predicate<Poll> crash) {
        events.clear();
        Position last = null;
        try (Source source = FACTORY.open(settings(), retrying(context.resumingFrom(state)))) {
            context.reloading(table -> false);
            Poll poll;
            do {
                poll = source.poll();
                poll.events().forEach(this::apply);
                last = poll.position().orElse(last);
            } while (!crash.test(poll) && poll.progress() == Poll.Progress.BEHIND);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        } finally {
            state = last == null ? state : last.save();
        }
        return this;
    }

    Follower runUntilFirstBatch() {
        return runUntil(poll -> poll.events().stream().anyMatch(ChangeBatch.class::isInstance));
    }

    PenstockException failure() {
        return catchThrowableOfType(PenstockException.class, this::catchUp);
    }

    private void apply(Event event) {
        events.add(event);
        Map<String, Map<String, Object>> rows =
                tables.computeIfAbsent(event.schema().name().name(), name -> new HashMap<>());
        if (event instanceof ChangeBatch batch) {
            Conformance.assertConforms(batch);
            batch.changes().forEach(change -> apply(change, batch.schema(), rows));
        } else if (event instanceof SchemaChange change) {
            rows.values().forEach(row -> row.putAll(change.backfills()));
        } else if (((SnapshotBoundary) event).phase() != SnapshotBoundary.Phase.FINISHED) {
            rows.clear();
        }
    }

    private static void apply(Change change, TableSchema schema, Map<String, Map<String, Object>> rows) {
        String id = (String) change.row().get(0);
        assertThat(rows.remove(id) == null || change.hasBefore())
                .as("%s is new", id)
                .isTrue();
        if (change.hasAfter()) {
            Map<String, Object> row = new HashMap<>();
            IntStream.range(0, change.after().size())
                    .forEach(i -> row.put(
                            schema.columns().get(i).name(), change.after().get(i)));
            rows.put(id, row);
        }
    }

    Map<String, Object> row(String object, String id) {
        return tables.get(object).get(id);
    }

    List<Change> changes() {
        return events.stream()
                .filter(ChangeBatch.class::isInstance)
                .flatMap(event -> ((ChangeBatch) event).changes().stream())
                .toList();
    }

    /** The last run's changes, each as its operation and Id. */
    List<String> sent() {
        return changes().stream()
                .map(change -> change.operation() + " " + change.row().get(0))
                .toList();
    }

    /** The last run's boundaries, each as its scope and phase. */
    List<String> boundaries() {
        return events.stream()
                .filter(SnapshotBoundary.class::isInstance)
                .map(SnapshotBoundary.class::cast)
                .map(boundary -> boundary.scope() + " " + boundary.phase())
                .toList();
    }

    Follower assertEqual(FakeObject object, String... fields) {
        for (String field : fields) {
            Map<String, String> held = tables.get(object.name).entrySet().stream()
                    .collect(toMap(
                            Map.Entry::getKey,
                            row -> String.valueOf(row.getValue().get(field))));
            assertThat(held).as("%s.%s", object.name, field).isEqualTo(object.column(field));
        }
        return this;
    }

    /** The context, with up to five attempts at each call. */
    private static SourceContext retrying(TestContext context) {
        return (SourceContext) Proxy.newProxyInstance(
                Follower.class.getClassLoader(), new Class<?>[] {SourceContext.class}, (proxy, method, arguments) -> {
                    try {
                        return method.getName().equals("retry")
                                ? retry((Supplier<?>) arguments[0], 5)
                                : method.invoke(context, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }

    private static Object retry(Supplier<?> call, int attempts) {
        try {
            return call.get();
        } catch (PenstockException e) {
            if (attempts == 1 || e.kind() != PenstockException.Kind.TRANSIENT) {
                throw e;
            }
            return retry(call, attempts - 1);
        }
    }
}
