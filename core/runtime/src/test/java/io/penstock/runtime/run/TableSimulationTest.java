package io.penstock.runtime.run;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import io.penstock.runtime.table.TableState;
import io.penstock.spi.PenstockException;
import io.penstock.spi.source.TableTracking;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Takes tables through every transition between their states, and kills the process at every step on the way. */
@Timeout(300)
class TableSimulationTest extends ModelPipeline {
    /** The state of a table before and after a step. */
    private final Set<String> transitions = ConcurrentHashMap.newKeySet();

    private int homes;

    /**
     * Each story gives what is special about the source, the log's entries as a table and then a value or an action, and the transitions that
     * the table must make. Between them they make all that there are.
     */
    @ParameterizedTest(name = "{0}: {1}")
    @CsvSource(delimiter = '|', textBlock = """
            new        | a 1                           | WAITING COPYING STREAMING
            waiting    | a DROP                        | WAITING DROPPED
            unreadable | a 1, ok 2                     | WAITING SUSPENDED REPAIRING
            copying    | a -1, ok 2                    | COPYING SUSPENDED REPAIRING
            copying    | a -2, ok 2                    | COPYING SUSPENDED REPAIRING
            copying    | a REWRITE, a 1                | COPYING REPAIRING STREAMING
            copying    | a DROP                        | COPYING DROPPED
            loaded     | a REWRITE, a 1, ok 2          | STREAMING REPAIRING STREAMING
            loaded     | a DROP, a CREATE, a 1         | STREAMING DROPPED STREAMING
            loaded     | a -1, ok 1, a DROP            | STREAMING SUSPENDED DROPPED
            loaded     | a -2, a 1, ok 2               | STREAMING SUSPENDED REPAIRING STREAMING
            repairing  | a HIDE, a -1, ok 2            | REPAIRING SUSPENDED
            repairing  | a HIDE, a 1, a DROP           | REPAIRING DROPPED
            loaded     | log 1, log -1, ok 2, log 3    | STREAMING SUSPENDED STREAMING
            loaded     | log 1, log -2, ok 2, log 3    | STREAMING SUSPENDED STREAMING
            polled     | a REWRITE, a 1                | POLLING REPAIRING POLLING
            polled     | a -2, ok 1                    | POLLING SUSPENDED
            polled     | a DROP, a CREATE, a 1         | POLLING DROPPED POLLING
            """)
    void aTableEndsEqualAfterACrashAtAnyStep(String setting, String entries, String states) throws Exception {
        int step = 0;
        while (playUntil(setting, entries, step)) {
            step++;
        }

        List<String> path = Splitter.on(' ').splitToList(states);
        assertThat(transitions)
                .containsAll(IntStream.range(1, path.size())
                        .mapToObj(index -> path.get(index - 1) + " to " + path.get(index))
                        .toList());
    }

    /** Returns whether the process came as far as the fatal step, be it before the cause of a suspension is put right or after. */
    private boolean playUntil(String setting, String entries, int fatalStep) throws Exception {
        begin();
        prepare(setting);
        addAll(entries);
        AtomicInteger steps = new AtomicInteger();
        try {
            runUntil(steps, fatalStep);
            putRight();
            runUntil(steps, fatalStep);
            assertRecovers();
        } catch (Exception | AssertionError e) {
            throw new AssertionError("Killed at step " + fatalStep, e);
        }
        return steps.get() > fatalStep;
    }

    private void prepare(String setting) throws IOException, InterruptedException {
        source.unreadable = setting.equals("unreadable") ? "a" : "";
        source.tracking = setting.equals("polled") ? TableTracking.POLLED : TableTracking.SHARED_POSITION;
        switch (setting) {
            case "waiting" -> source.overtaken = ModelDatabase.Next.FIRST_COPY;
            case "copying" -> source.overtaken = ModelDatabase.Next.FIRST_ROWS;
            case "repairing" -> source.overtaken = ModelDatabase.Next.NEW_ROWS;
            default -> {}
        }
        if (Set.of("loaded", "polled", "repairing").contains(setting)) {
            catchUp("");
        }
    }

    private void putRight() {
        target.fixed = true;
        source.unreadable = "";
    }

    @Test
    void everyTableEndsEqualWhateverFailsAndWhereverTheProcessDies() throws Exception {
        for (long seed = 0;
                seed < Integer.getInteger("penstock.schedules", Boolean.getBoolean("penstock.full") ? 150 : 50);
                seed++) {
            begin();
            try {
                play(new Random(seed));
            } catch (Exception | AssertionError e) {
                throw new AssertionError("The schedule of seed " + seed + " failed on " + source.log, e);
            }
        }
    }

    private void begin() throws IOException {
        create(folder.resolve(Integer.toString(homes++)));
    }

    private void play(Random random) throws IOException, InterruptedException {
        source.hasControl = random.nextInt(3) > 0;
        fillLog(random);
        for (int runs = 2 + random.nextInt(4); runs > 0; runs--) {
            target.fixed |= random.nextInt(4) == 0;
            runUntil(new AtomicInteger(), random.nextInt(120));
        }
        assertRecovers();
    }

    private void fillLog(Random random) {
        for (long turn = 1; turn <= 16; turn++) {
            String table = List.of("a", "b", "log", "ok").get(random.nextInt(4));
            int kind = table.equals("ok") ? -1 : random.nextInt(10);
            if (table.length() == 1 && (kind == 0 || kind == 1)) {
                log(table, kind == 0 ? ModelDatabase.Action.REWRITE : ModelDatabase.Action.HIDE);
            } else {
                set(
                        table,
                        random.nextInt(3),
                        kind == 2 ? ModelWarehouse.UNWRITABLE : kind == 3 ? ModelWarehouse.UNCOMMITTABLE : turn);
            }
        }
        if (random.nextInt(3) == 0) {
            log("b", ModelDatabase.Action.DROP);
        }
    }

    /** Runs until caught up, unless the process dies first. It dies only once. */
    private void runUntil(AtomicInteger steps, int fatalStep) throws IOException, InterruptedException {
        rig.onStep = dyingAt(steps, steps.get() > fatalStep ? Integer.MAX_VALUE : fatalStep);
        try {
            catchUp("");
        } catch (PenstockException e) {
            assertThat(e).hasMessageFindingMatch("killed|is suspended");
            if (e.getMessage().contains("killed")) {
                return;
            }
        }
        assertEqual("ok");
    }

    /** Kills the process at a step, and until then notes how the first table of the log moves. */
    private Consumer<String> dyingAt(AtomicInteger steps, int fatalStep) {
        Map<String, TableState> last = new HashMap<>(savedStates());
        return step -> {
            synchronized (last) {
                rig.monitor.status().tables().stream()
                        .filter(table -> table.name().equals(watched()))
                        .forEach(table ->
                                transitions.add(last.put(table.name(), table.state()) + " to " + table.state()));
            }
            // An idle source is polled without end.
            if ((step.equals("poll") ? steps.get() - 1 : steps.getAndIncrement()) >= fatalStep) {
                throw PenstockException.bug("killed");
            }
        };
    }

    private String watched() {
        return source.log.get(0).table();
    }

    private void assertRecovers() throws IOException, InterruptedException {
        putRight();
        rig.onStep = dyingAt(new AtomicInteger(), Integer.MAX_VALUE);
        catchUp("");
        savedStates().forEach((table, state) -> {
            boolean isDropped = !source.has(table, source.log.size());
            assertThat(state)
                    .as(table)
                    .isIn(isDropped ? Set.of(TableState.DROPPED) : Set.of(TableState.STREAMING, TableState.POLLING));
            if (!isDropped) {
                assertEqual(table);
            }
        });
        assertThat(savedStates()).hasSize(4);
        assertThat(target.histories.get("log"))
                .isEqualTo(Stream.concat(
                                Stream.of(0L),
                                source.log.stream()
                                        .filter(entry -> entry.table().equals("log"))
                                        .map(ModelDatabase.Entry::value))
                        .toList());
        assertThat(target.repairs).doesNotContain("log", "ok");
    }
}
