package io.penstock.runtime.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.penstock.spi.option.Settings;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CopyRequestTest {
    private static final Path ROOT = Path.of("/state");

    private static Path stateOf(String from, String to, String into, String... tables) {
        return new CopyRequest(from, List.of(tables), to, into, null, List.of(), null, CopyRequest.Interval.ALL)
                .plan(Installed.CATALOG, ROOT, ConfigOverrides.NONE)
                .state()
                .folder();
    }

    @Test
    void flagsBecomeTheKeysOfSourceAndTarget() {
        PipelineConfig config = new CopyRequest(
                        "db://a",
                        List.of("t", "u"),
                        "http://b",
                        "d.${t}",
                        "merge",
                        List.of("id"),
                        null,
                        CopyRequest.Interval.ALL)
                .plan(Installed.CATALOG, ROOT, ConfigOverrides.NONE);
        Settings target = config.targets().get(0).writer().settings();

        assertThat(config.source().settings().get(Installed.TABLES)).containsExactly("t", "u");
        assertThat(target.get(Installed.URL)).isEqualTo("http://b");
        assertThat(target.get(Installed.STRATEGY)).isEqualTo("merge");
        assertThat(target.get(Installed.KEY)).containsExactly("id");
        assertThat(target.get(Installed.ROUTES).get(0).get(Installed.TO)).isEqualTo("d.${t}");
    }

    @Test
    void reportsEveryProblemUnderItsFlag() {
        CopyRequest request = new CopyRequest(
                "db:me:hunter2@a", List.of(""), "hunter2", null, "upsert", List.of(), null, CopyRequest.Interval.ALL);

        assertThat(catchThrowableOfType(
                                InvalidConfigException.class,
                                () -> request.plan(Installed.CATALOG, ROOT, ConfigOverrides.NONE))
                        .problems())
                .map(problem -> CommandLineConfig.nameFlagInstead(problem).getMessage())
                .containsExactlyInAnyOrder(
                        "--from must be a URL",
                        "--table cannot be empty",
                        "--to must be a URL",
                        "--strategy must be known (found \"upsert\")");
    }

    @Test
    void anIntervalNeedsAnIncrementalKeyAndASourceThatCanReadOne() {
        Function<String, CopyRequest> request = key -> new CopyRequest(
                "db://a", List.of("t"), "http://b", null, null, List.of(), key, new CopyRequest.Interval("1", null));

        assertThatThrownBy(() -> request.apply(null).plan(Installed.CATALOG, ROOT, ConfigOverrides.NONE))
                .hasMessageContaining("need an --incremental-key");
        assertThatThrownBy(() -> request.apply("id").plan(Installed.CATALOG, ROOT, ConfigOverrides.NONE))
                .hasMessageContaining("cannot read an interval");
    }

    @Test
    void refusesALocationThatNoSourceClaimsWithoutRepeatingIt() {
        assertThatThrownBy(() -> stateOf("ftp://me:hunter2@a", "http://b", null))
                .hasMessage("--from is not a path or URL that an installed source reads");
    }

    @Test
    void theStateFolderDoesNotDependOnPasswords() {
        assertThat(stateOf("db://me:p@s/s w:rd@a/shop", "http://b/?password=x@y&user=me", null))
                .isEqualTo(stateOf("db://me:other@a/shop", "http://b/?password=z&user=me", null));
    }

    @Test
    void theStateFolderDependsOnAllElse() {
        assertThat(List.of(
                        stateOf("db://me:pw@a", "http://b", null),
                        stateOf("db://you:pw@a", "http://b", null),
                        stateOf("db://me:pw@c", "http://b", null),
                        stateOf("db://me:pw@a", "http://b:1/x?user=me@corp", null),
                        stateOf("db://me:pw@a", "http://b:1/y?user=me@corp", null),
                        stateOf("db://me:pw@a", "http://b", "d.t"),
                        stateOf("db://me:pw@a", "http://b", null, "t")))
                .doesNotHaveDuplicates();
    }

    @Test
    void theStateFolderKeepsItsNameInEveryRelease() {
        assertThat(stateOf("db://me:pw@a", "http://b", "d.t", "t"))
                .isEqualTo(ROOT.resolve("copy-77a9d2c456d864654dcc8dca"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "no file /home/db:/me:hunter2@host/x | no file /home/db:/me:***@host/x",
                        "at 'db://me:a@b@host' | at 'db://me:***@host'",
                "http://host:1?password=x&a=b | http://host:1?password=***&a=b",
                        "a.conf:3: http://me@host:8123 costs $1 | a.conf:3: http://me@host:8123 costs $1"
            })
    void aMessageLosesItsPasswordsAndNothingElse(String message, String shown) {
        assertThat(PasswordMasking.hiddenInText(message)).isEqualTo(shown);
    }
}
