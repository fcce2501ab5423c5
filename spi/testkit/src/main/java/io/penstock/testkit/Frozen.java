package io.penstock.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import io.penstock.spi.SavedState;
import io.penstock.spi.source.Position;
import io.penstock.spi.type.Bytes;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.ThrowingConsumer;

/**
 * What earlier releases saved, which every later one must read. Each fixture has a folder for each release, {@code
 * src/test/frozen/FIXTURE/RELEASE}. With the system property {@code penstock.freeze} set to a release, the tests first write the folders
 * of that release which are missing. No folder is ever overwritten.
 */
public final class Frozen {
    private static final String STATE = "state.bin";

    private Frozen() {}

    /** The folders of a fixture, of which there is at least one. The writer fills an empty folder as this release would. */
    public static List<Path> folders(String fixture, ThrowingConsumer<Path> writer) {
        return assertDoesNotThrow(() -> {
            Path root = Path.of("src", "test", "frozen", fixture).toAbsolutePath();
            String release = System.getProperty("penstock.freeze", "");
            if (!release.isEmpty() && Files.notExists(root.resolve(release))) {
                Path draft = Files.createTempDirectory(
                        Files.createDirectories(Path.of("target").toAbsolutePath()), "frozen");
                writer.accept(draft);
                Files.move(draft, Files.createDirectories(root).resolve(release));
            }
            assertThat(root)
                    .as("the fixture that -Dpenstock.freeze=RELEASE writes")
                    .isNotEmptyDirectory();
            try (Stream<Path> releases = Files.list(root)) {
                return releases.sorted().toList();
            }
        });
    }

    /** The states that each release saved for the same values. It fails if the current state has a version that none of them has. */
    public static List<SavedState> states(String fixture, SavedState current) {
        byte[] file = ByteBuffer.allocate(Integer.BYTES + current.bytes().length())
                .putInt(current.version())
                .put(current.bytes().asBuffer())
                .array();
        List<SavedState> states = folders(fixture, folder -> Files.write(folder.resolve(STATE), file)).stream()
                .map(folder -> assertDoesNotThrow(() -> Files.readAllBytes(folder.resolve(STATE))))
                .map(saved -> new SavedState(
                        ByteBuffer.wrap(saved).getInt(),
                        Bytes.wrap(Arrays.copyOfRange(saved, Integer.BYTES, saved.length))))
                .toList();
        assertThat(states)
                .map(SavedState::version)
                .as("the frozen versions, to which -Dpenstock.freeze=RELEASE adds")
                .contains(current.version());
        return states;
    }

    /** Checks that a position comes back field for field from what each release saved for it, this one included. */
    public static void assertRestores(Position position, Function<SavedState, Position> restore) {
        assertThat(Stream.concat(states("position", position.save()).stream(), Stream.of(position.save())))
                .allSatisfy(state -> assertThat(restore.apply(state))
                        .usingRecursiveComparison()
                        .withEqualsForType((one, other) -> one.pattern().equals(other.pattern()), Pattern.class)
                        .isEqualTo(position));
    }
}
