package io.penstock.it.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import io.penstock.it.fixture.Loading;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Slow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Slow
@Timeout(900)
class SalesforceUpgradeIT extends OrgCase {
    private static final int ROWS = 3000;
    private static final int FIRST_PAGE = 2000;

    @ParameterizedTest
    @ValueSource(ints = {FIRST_PAGE, ROWS})
    void aPipelineThatTheFirstReleaseLeftGoesOn(int rowsBeforeTheKill, @TempDir Path folder) throws IOException {
        List<String> ids = oldAccounts(ROWS);
        Loading loading = new Loading(folder, """
                source { type = salesforce, url = "%s", client-id = "%s", client-secret = "%s", objects = [Account], snapshot.api = bulk }
                target { engine = CollapsingMergeTree, flush.interval = 50ms }
                """.formatted(org.url(), FakeLogin.CLIENT_ID, FakeLogin.CLIENT_SECRET));
        Phaser killed = new Phaser(1);
        if (rowsBeforeTheKill == FIRST_PAGE) {
            account.suitsBulk = false;
            org.before("queryMore", () -> killed.awaitAdvance(0));
        }
        try (Penstock.Running old = loading.startFirstRelease()) {
            old.awaitThat(() -> loading.count("Account") == rowsBeforeTheKill);
        } finally {
            killed.arrive();
        }
        account.update(ids.get(0), "Name", "changed");
        account.delete(ids.get(1));
        account.fill(10);
        org.advance(HOUR);

        assertThat(loading.catchUp().err()).contains("Resuming");

        assertThat(loading.lines("SELECT Id, Name FROM $target.Account FINAL"))
                .containsExactlyInAnyOrderElementsOf(account.live().stream()
                        .map(record -> account.text(record, account.fields.get("Id")) + "|"
                                + account.text(record, account.fields.get("Name")))
                        .toList());
    }
}
