package io.penstock.it.campaign;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.penstock.it.fixture.ClickHouseServer;
import io.penstock.it.fixture.FaultProxy;
import io.penstock.it.fixture.FirstRelease;
import io.penstock.it.fixture.Penstock;
import io.penstock.it.fixture.Slow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Release 0.1.0 is killed under writes with an insert unanswered, during its first copy or later. This release goes on from there. */
@Slow
class UpgradeIT {
    private static final Set<ShopTable> TABLES = EnumSet.of(ShopTable.ITEMS, ShopTable.EVENTS);
    private static final List<String> ENGINES =
            List.of("ReplacingMergeTree", "CollapsingMergeTree", "MergeTree, mode = merge");

    private final ClickHouseServer server = ClickHouseServer.shared();

    @TempDir
    private Path folder;

    @Test
    void mySqlGoesOn() throws Exception {
        upgradeTwice(new SqlShop.MySql(TABLES));
    }

    @Test
    void postgresGoesOn() throws Exception {
        upgradeTwice(new SqlShop.Postgres(TABLES));
    }

    @Test
    void mongoDbGoesOn() throws Exception {
        upgradeTwice(new MongoShop());
    }

    @Test
    void kafkaGoesOn() throws Exception {
        upgradeTwice(new KafkaShop());
    }

    private void upgradeTwice(Shop shop) throws Exception {
        try (shop) {
            upgrade(shop, false);
            upgrade(shop, true);
        }
    }

    private void upgrade(Shop shop, boolean afterTheCopy) throws Exception {
        Map<String, String> databases = Maps.toMap(ENGINES, engine -> server.newDatabase());
        try (FaultProxy proxy = new FaultProxy(server.port())) {
            Path file = pipeline(afterTheCopy ? "streamed" : "copied", shop, proxy, databases);
            if (afterTheCopy) {
                FirstRelease.installed().run("run", file, "--until-caught-up").assertSucceeded();
            }
            try (Workload workload = new Workload(shop, Long.getLong("penstock.seed", 1));
                    Penstock.Running old = FirstRelease.installed().start("run", file)) {
                int before = proxy.inserts();
                old.awaitThat(() -> proxy.inserts() > before + 2 * ENGINES.size());
                workload.hurry();
                proxy.arm(FaultProxy.Fault.LOSE_RESPONSE, FaultProxy.INSERT);
                old.awaitThat(() -> proxy.unspent() == 0);
            }

            assertThat(Penstock.installed()
                            .run("run", file, "--until-caught-up")
                            .assertSucceeded()
                            .err())
                    .contains("Resuming")
                    .doesNotContain("by a new copy");
        }
        for (ShopTable table : shop.tables()) {
            new IndependentComparison(server)
                    .assertEqual(
                            shop.rows(table),
                            databases.values().stream()
                                    .map(database -> database + "." + table)
                                    .toList());
        }
    }

    /** Small flushes spread the copy over many checkpoints, and the long delay leaves the insert unanswered until the kill. */
    private Path pipeline(String name, Shop shop, FaultProxy proxy, Map<String, String> databases) throws IOException {
        return Files.writeString(
                folder.resolve(name + ".conf"),
                databases.entrySet().stream()
                        .map(target ->
                                "targets.%s { url = \"%s/%1$s\", engine = %s, flush.rows = 1000, retry.initial-delay = 5s }\n"
                                        .formatted(target.getValue(), proxy.url(), target.getKey()))
                        .collect(joining("", "source { " + shop.source() + " }\n", "")));
    }
}
