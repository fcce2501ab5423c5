package io.penstock.it.campaign;

import io.penstock.it.fixture.Slow;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class SqlCampaignIT {
    private static final Set<ShopTable> ALL = EnumSet.allOf(ShopTable.class);

    @Test
    void mySqlEndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new SqlShop.MySql(ALL), folder);
    }

    @Slow
    @Test
    void postgresEndsEqualOnEveryEngine(@TempDir Path folder) throws Exception {
        Campaign.run(new SqlShop.Postgres(ALL), folder);
    }

    @Test
    void postgresEndsEqualWithAStandbyAndNoDisk(@TempDir Path folder) throws Exception {
        Campaign.run(new SqlShop.Postgres(ALL), folder, Deployment.STANDBY);
    }

    @Slow
    @ParameterizedTest
    @EnumSource(names = {"NO_DISK", "STANDBY"})
    void mySqlEndsEqualWithItsStateInClickHouse(Deployment deployment, @TempDir Path folder) throws Exception {
        Campaign.run(new SqlShop.MySql(ALL), folder, deployment);
    }
}
