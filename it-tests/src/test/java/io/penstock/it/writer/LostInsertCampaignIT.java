package io.penstock.it.writer;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.io.MoreFiles;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.Scratch;
import io.penstock.spi.PenstockException;
import io.penstock.spi.event.Change;
import io.penstock.spi.event.Row;
import io.penstock.spi.type.TableSchema;
import io.penstock.spi.writer.Commit;
import io.penstock.spi.writer.UncertainOutcomeException;
import io.penstock.spi.writer.UncertainOutcomeException.Decision;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/**
 * Stages what a crash of ClickHouse can leave of an insert: its token recorded, and any of its parts missing. Each target has a twin
 * that gets the same rows with no fault, and must end equal to it.
 */
class LostInsertCampaignIT {
    private static final long SEED = Long.getLong("penstock.seed", 1);
    private static final int CRASHES = Scratch.size(60, 2);

    private final ClickHouseServer server = ClickHouseServer.dedicated();
    private final Random random = new Random(SEED);
    private final Map<String, Integer> outcomes = new TreeMap<>();

    @AfterEach
    void stopServer() {
        server.kill();
    }

    @Test
    void everyRowLandsOnceOrThePipelineStopsBesideASecondWriter() throws IOException {
        for (int crash = 0; crash < CRASHES; crash++) {
            boolean hasSecondWriter = crash % 2 == 1;
            List<Trial> trials = TableDesign.ALL.stream()
                    .map(design -> new Trial(design, hasSecondWriter))
                    .toList();
            List<Path> lost = trials.stream()
                    .flatMap(trial -> trial.insertWithNoAnswer().stream())
                    .toList();
            server.kill();
            for (Path part : lost) {
                MoreFiles.deleteRecursively(part);
            }
            server.start();
            trials.forEach(Trial::recover);
        }
        System.out.println("Inserts with an unknown outcome, after " + CRASHES + " crashes: " + outcomes);
    }

    /** One target, from its creation to its comparison. */
    private final class Trial {
        private final TableDesign design;
        private final boolean hasSecondWriter;
        private final boolean hasWindow = random.nextBoolean();
        private final boolean hasEqualRows = random.nextBoolean();
        private final int rows = List.of(1, 6, 300).get(random.nextInt(3));
        private final String database = server.newDatabase();
        private final String twin = server.newDatabase();
        private final Map<Long, Row> live = new HashMap<>();
        private final Writing writing;
        private List<Commit> unanswered = List.of();
        private boolean landed;
        private boolean landedInPart;
        private long count;

        Trial(TableDesign design, boolean hasSecondWriter) {
            this.design = design;
            this.hasSecondWriter = hasSecondWriter && !design.takesChanges();
            design.create(server, database, hasWindow);
            design.create(server, twin, false);
            writing = new Writing(server.url(), database, 1 + random.nextInt(2));
        }

        /** Returns the folders of the parts that the crash is to lose. */
        List<Path> insertWithNoAnswer() {
            TableSchema schema = design.takesChanges() ? WriterCase.ITEMS : WriterCase.FILE;
            try (Writing faultless = new Writing(server.url(), twin, 1)) {
                for (int earlier = random.nextInt(3); earlier >= 0; earlier--) {
                    Change[] changes = nextChanges();
                    faultless.land(schema, changes);
                    writing.flush().write(schema, changes);
                }
            }
            List<List<Commit>> stages = writing.prepare();
            stages.subList(0, stages.size() - 1).forEach(stage -> writing.commit(writing.begin(stage), false));
            unanswered = writing.begin(stages.get(stages.size() - 1));
            design.stored().forEach(table -> server.execute("SYSTEM STOP MERGES " + database + "." + table));
            Set<Path> before = Set.copyOf(parts());
            if (random.nextInt(design.stored().isEmpty() ? 2 : 6) == 0) {
                return List.of();
            }
            writing.commit(unanswered, false);
            int fate = random.nextInt(3);
            List<Path> added =
                    parts().stream().filter(part -> !before.contains(part)).toList();
            List<Path> lost = added.stream()
                    .filter(part -> fate == 0 || (fate == 1 && random.nextBoolean()))
                    .toList();
            landed = lost.isEmpty();
            landedInPart = !landed && lost.size() < added.size();
            return lost;
        }

        private List<Path> parts() {
            return server
                    .lines("SELECT path FROM system.parts WHERE active AND database = '" + database
                            + "' ORDER BY table, name")
                    .stream()
                    .map(Path::of)
                    .toList();
        }

        private Change[] nextChanges() {
            return LongStream.range(0, rows).mapToObj(this::nextChange).toArray(Change[]::new);
        }

        private Change nextChange(long index) {
            count++;
            if (!design.takesChanges()) {
                return hasEqualRows
                        ? WriterCase.insert(index % 3, "same", 7)
                        : WriterCase.insert(count % 50, "n" + count, (int) count);
            }
            Row after = WriterCase.item(index, "n", hasEqualRows ? 1 + random.nextInt(2) : (int) count);
            Row before = live.put(index, after);
            if (before == null) {
                return Change.insert(after);
            }
            if (index > 0 && random.nextInt(4) == 0) {
                live.remove(index);
                return Change.delete(before);
            }
            return Change.update(before, after);
        }

        void recover() {
            if (hasSecondWriter) {
                // As many rows as the insert has, or one more; like its own, or not.
                String values = "SELECT number % 3, " + (random.nextBoolean() ? "'other', 5" : "'same', 7")
                        + " FROM numbers(" + (rows + random.nextInt(2)) + ")";
                boolean isIdentical = hasEqualRows && values.contains("same");
                Stream.of(database, twin)
                        .forEach(each -> server.execute("INSERT INTO " + each + ".items (id, name, qty) "
                                + (isIdentical ? values.replace("numbers(", "numbers(3 + ") : values)));
            }
            boolean merges = random.nextBoolean();
            design.stored().stream()
                    .filter(table -> merges)
                    .forEach(table -> server.execute("OPTIMIZE TABLE " + database + "." + table + " FINAL"));
            String description =
                    "%s, seed %d: %d rows, window %s, equal rows %s, landed %s, in part %s, merged %s, second writer %s"
                            .formatted(
                                    design.name(),
                                    SEED,
                                    rows,
                                    hasWindow,
                                    hasEqualRows,
                                    landed,
                                    landedInPart,
                                    merges,
                                    hasSecondWriter);
            boolean stopped = !finishes(description);
            if (stopped && !landedInPart) {
                writing.settle(unanswered.get(0), landed ? Decision.SKIP : Decision.RESEND);
            }
            if (!stopped || !landedInPart) {
                assertThat(design.read(server, database)).as(description).isEqualTo(design.read(server, twin));
            }
            assertThat(server.lines("SHOW TABLES FROM " + database + " LIKE '%scratch%'"))
                    .isEmpty();
            outcomes.merge(
                    (hasSecondWriter ? "beside a second writer" : "alone") + (stopped ? ", stopped" : ", landed once"),
                    1,
                    Integer::sum);
            writing.close();
            server.execute("DROP DATABASE " + database, "DROP DATABASE " + twin);
        }

        /** It recovers twice, as if the first had no answer either. */
        private boolean finishes(String description) {
            try {
                writing.restart().commit(unanswered, true);
                landed = true;
                landedInPart = false;
                writing.commit(unanswered, true);
                return true;
            } catch (PenstockException e) {
                assertThat(hasSecondWriter && e.getCause() instanceof UncertainOutcomeException)
                        .as("%s: %s", description, e.getMessage())
                        .isTrue();
                return false;
            }
        }
    }
}
